/* Lay one map of creases over another, patch by patch, letting the skin stretch. */
#pragma once

#include <stdint.h>

/* A map is `columns` strips, each 32 pixels wide and 32 * `rows` tall, one word a line and bit 0 on the left.
 * Each 32 x 32 patch of `probe` may move 16 pixels over `enrolled`, and only its `clear` pixels count.
 * Returns the most that agreeing pixels can outnumber the others, after paying `stiffness` times the square of
 * each difference between the moves of neighbours, or INT32_MIN if memory runs out.
 * `moves` receives (x, y) for each patch, row by row. */
int32_t sg_match_creases(const uint32_t *probe, const uint32_t *clear, const uint32_t *enrolled, int columns, int rows,
                         int32_t stiffness, int32_t *moves);
