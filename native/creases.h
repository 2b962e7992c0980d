#pragma once

#include <stdint.h>

enum { SG_CREASE_COLUMNS = 6, SG_CREASE_ROWS = 15 }; /* of patches, each 32 pixels square */

/* A binary image, dealt into its four phases by the parity of y and x. A word holds the 16 pixels that one phase has
   in one line of a patch, with bit 0 on the left. `skin` says which squares of 2 x 2 pixels count. */
typedef struct {
    uint16_t dark[2][2][SG_CREASE_COLUMNS][16 * SG_CREASE_ROWS];
    uint16_t skin[SG_CREASE_COLUMNS][16 * SG_CREASE_ROWS];
} sg_creases;

/* The most that the probe's agreeing pixels can outnumber its others, as a share of the two skins' geometric mean.
   Each patch moves by -16 to 15 pixels, and pays `stiffness` (0 to 64) times the square of each difference from its
   neighbour's move. `barred` and `moves` are NULL, or hold (x, y) for each patch, row by row: a move that earns
   nothing, nor do those within a pixel of it; and room for the moves that were made. */
double sg_match_creases(const sg_creases *probe, const sg_creases *enrolled, int stiffness, const int32_t *barred,
                        int32_t *moves);
