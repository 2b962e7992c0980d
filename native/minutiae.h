#pragma once
#include <stdint.h>

typedef struct {
    const float *points; /* (count, 4): x and y in mm, direction, clarity; in order of y */
    int count;
    const uint8_t *flow; /* (rows, columns, 2): the ridges' angle and their clarity */
    int rows, columns;
    float cell_mm;
} sg_print;

/* Write up to `wanted` pairs of minutiae whose surroundings agree best, best first, as (index in a, index in b).
   Only pairs within `max_turn` radians and `max_shift_mm` count. Returns how many there are, or -1 without memory. */
int sg_likely_pairs(const sg_print *a, const sg_print *b, float max_turn, float max_shift_mm, int wanted,
                    int32_t *pairs);

/* Grow a pairing from each of `count` seeds that is a pair of indices, and return the best one's log likelihood ratio,
   or NaN without memory. `partners` gets, for each minutia of a, the index of its partner in b, or -1. */
float sg_grow_pairing(const sg_print *a, const sg_print *b, const int32_t *seeds, int count, int32_t *partners);
