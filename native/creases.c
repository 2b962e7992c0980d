/* Laying one map of creases over another, patch by patch, while the skin stretches.

   Neighbouring pixels say much the same, so two phases of the probe are enough, against all four of the other map.
   The patches form a comb: a spine down the middle of the foot, and a tooth along each row. On a tree, dynamic
   programming finds the best moves of all patches together, exactly. */
#include "kernel.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "simd.h"

enum {
    COLUMNS = SG_CREASE_COLUMNS,
    PATCHES = COLUMNS * SG_CREASE_ROWS,
    SIDE = 16, /* of a patch, in one phase */
    LINES = SIDE * SG_CREASE_ROWS,
    REACH = 16,
    MOVES = 2 * REACH,
    STRETCH = 3,    /* a patch moves at most this far against its neighbour */
    NEVER = -30000, /* below any total, and above overflow */
};

typedef struct {
    int16_t at[MOVES][MOVES]; /* [x][y] */
} Scores;

/* One phase with a margin all round. Off the map lies a chequerboard, which agrees with nothing. */
typedef uint16_t Padded[COLUMNS + 2][LINES + REACH];
typedef uint16_t Strips[2][LINES + REACH];

INLINE void pad(const uint16_t phase[COLUMNS][LINES], Padded padded) {
    for (int column = 0; column < COLUMNS + 2; column++)
        for (int y = 0; y < LINES + REACH; y++) padded[column][y] = y & 1 ? 0xAAAA : 0x5555;
    for (int column = 0; column < COLUMNS; column++)
        memcpy(padded[column + 1] + REACH / 2, phase[column], sizeof phase[column]);
}

INLINE int count_pixels(const uint16_t *lines) {
    uint64_t words[SIDE / 4];
    memcpy(words, lines, sizeof words);
    int count = 0;
    for (int i = 0; i < SIDE / 4; i++) count += __builtin_popcountll(words[i]);
    return count;
}

/* Harley and Seal's bit count needs only logic, so it runs on as many moves at once as a vector holds. */
INLINE uint16_t add_and_carry(uint16_t *sum, uint16_t a, uint16_t b) {
    uint16_t either = a ^ b, carry = (a & b) | (either & *sum);
    *sum ^= either;
    return carry;
}

INLINE uint16_t count_by_byte(uint16_t bits) {
    bits -= bits >> 1 & 0x5555;
    bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
    return (bits + (bits >> 4)) & 0x0F0F;
}

INLINE uint16_t count_differing(const uint16_t *patch, const uint16_t *skin, const uint16_t *under) {
    uint16_t ones = 0, twos = 0, fours = 0;
#define DIFFERING(y) ((patch[y] ^ under[y]) & skin[y])
#define TWO(y) add_and_carry(&ones, DIFFERING(y), DIFFERING(y + 1))
#define FOUR(y) add_and_carry(&twos, TWO(y), TWO(y + 2))
#define EIGHT(y) add_and_carry(&fours, FOUR(y), FOUR(y + 4))
    uint16_t eights = count_by_byte(EIGHT(0));
    eights += count_by_byte(EIGHT(8));
    uint16_t bytes = count_by_byte(ones) + 2 * count_by_byte(twos) + 4 * count_by_byte(fours) + 8 * eights;
    return (bytes & 0xFF) + (bytes >> 8);
}

/* The even and the odd lines that lie under a column of patches when it moves by `x` - REACH. */
INLINE void cut_strips(Padded enrolled[2][2], int column, int x, Strips strips) {
    int start = SIDE * (column + 1) + x / 2 - REACH / 2, word = start / SIDE;
    for (int odd = 0; odd < 2; odd++) {
        const uint16_t *left = enrolled[odd][x & 1][word], *right = enrolled[odd][x & 1][word + 1];
        for (int y = 0; y < LINES + REACH; y++)
            strips[odd][y] = (left[y] >> (start & 15)) | (uint16_t)(2 * right[y]) << (~start & 15);
    }
}

/* Half of agreeing less differing pixels, for every move of every patch in one column that holds skin. */
INLINE void slide(const sg_creases *probe, Padded enrolled[2][2], int column, const int *area, Scores *scores) {
    Strips strips[2];
    cut_strips(enrolled, column, 0, strips[0]);
    for (int x = 0; x < MOVES; x++) {
        cut_strips(enrolled, column, x + 1, strips[~x & 1]); /* phase [1][1] lies a pixel further right, and down */
        for (int patch = column, top = 0; patch < PATCHES; patch += COLUMNS, top += SIDE) {
            if (!area[patch]) continue;
            const uint16_t *first = probe->dark[0][0][column] + top, *second = probe->dark[1][1][column] + top;
            const uint16_t *skin = probe->skin[column] + top;
            int16_t by_parity[2][REACH];
            for (int odd = 0; odd < 2; odd++) {
                const uint16_t *under = strips[x & 1][odd] + top, *next = strips[~x & 1][!odd] + top + odd;
#pragma omp simd
                for (int y = 0; y < REACH; y++)
                    by_parity[odd][y] =
                        area[patch] - count_differing(first, skin, under + y) - count_differing(second, skin, next + y);
            }
#pragma omp simd
            for (int y = 0; y < REACH; y++)
                scores[patch].at[x][2 * y] = by_parity[0][y], scores[patch].at[x][2 * y + 1] = by_parity[1][y];
        }
    }
}

INLINE void bar(Scores *scores, const int32_t *move) {
    for (int64_t x = (int64_t)move[0] + REACH - 1; x <= (int64_t)move[0] + REACH + 1; x++)
        for (int64_t y = (int64_t)move[1] + REACH - 1; y <= (int64_t)move[1] + REACH + 1; y++)
            if (x >= 0 && x < MOVES && y >= 0 && y < MOVES) scores->at[x][y] = 0;
}

/* The best of the moves near one along an axis, less the cost of stretching. */
INLINE int16_t relaxed(const int16_t *score, int step, int16_t stiffness) {
    int16_t best = *score;
    for (int by = 1; by <= STRETCH; by++) {
        int16_t before = score[-by * step], after = score[by * step];
        int16_t moved = (before > after ? before : after) - (int16_t)(stiffness * by * by);
        best = moved > best ? moved : best;
    }
    return best;
}

/* Add to each move of `parent` the best that `child`, and all that hangs on it, can then do. */
INLINE void pass_on(const Scores *child, int16_t stiffness, Scores *parent) {
    enum { WIDE = MOVES + 2 * STRETCH };
    int16_t down[MOVES][WIDE], across[WIDE][MOVES];
    for (int x = 0; x < MOVES; x++) {
        for (int i = 0; i < STRETCH; i++) down[x][i] = down[x][WIDE - 1 - i] = NEVER;
        memcpy(down[x] + STRETCH, child->at[x], sizeof child->at[x]);
    }
    for (int i = 0; i < STRETCH; i++)
        for (int y = 0; y < MOVES; y++) across[i][y] = across[WIDE - 1 - i][y] = NEVER;
    for (int x = 0; x < MOVES; x++)
#pragma omp simd
        for (int y = 0; y < MOVES; y++) across[STRETCH + x][y] = relaxed(down[x] + STRETCH + y, 1, stiffness);
    for (int x = 0; x < MOVES; x++)
#pragma omp simd
        for (int y = 0; y < MOVES; y++)
            parent->at[x][y] += relaxed((const int16_t *)across + (STRETCH + x) * MOVES + y, MOVES, stiffness);
}

/* The best move within `reach` of `near`. */
INLINE int choose(const Scores *scores, const int32_t *near, int reach, int stiffness, int32_t *move) {
    int best = NEVER;
    for (int x = -REACH; x < REACH; x++)
        for (int y = -REACH; y < REACH; y++) {
            int dx = x - near[0], dy = y - near[1];
            int score = scores->at[x + REACH][y + REACH] - stiffness * (dx * dx + dy * dy);
            if (score > best && dx * dx <= reach * reach && dy * dy <= reach * reach)
                best = score, move[0] = x, move[1] = y;
        }
    return best;
}

/* The patch that comes `rank`th, counting outwards from the root at the top of the spine, and the one it hangs on. */
INLINE int patch_at(int rank, int *parent) {
    int spine = COLUMNS / 2, place = rank % COLUMNS, start = rank - place;
    int column = place <= spine ? spine - place : place;
    *parent = start + (column == spine ? spine - COLUMNS : column < spine ? column + 1 : column - 1);
    return start + column;
}

VECTORISED double sg_match_creases(const sg_creases *probe, const sg_creases *enrolled, int stiffness,
                                   const int32_t *barred, int32_t *moves) {
    _Alignas(32) Scores scores[PATCHES];
    _Alignas(32) Padded padded[2][2];
    int area[PATCHES], probe_area = 0, enrolled_area = 0, parent;
    bool matters[PATCHES];
    for (int patch = 0; patch < PATCHES; patch++) {
        int column = patch % COLUMNS, top = patch / COLUMNS * SIDE;
        probe_area += area[patch] = count_pixels(probe->skin[column] + top);
        enrolled_area += count_pixels(enrolled->skin[column] + top);
        if (!(matters[patch] = area[patch])) memset(&scores[patch], 0, sizeof *scores);
    }
    for (int phase = 0; phase < 4; phase++) pad(enrolled->dark[phase / 2][phase % 2], padded[phase / 2][phase % 2]);
    for (int column = 0; column < COLUMNS; column++) slide(probe, padded, column, area, scores);
    for (int patch = 0; barred && patch < PATCHES; patch++) bar(&scores[patch], barred + 2 * patch);
    for (int rank = PATCHES - 1; rank > 0; rank--) {
        int patch = patch_at(rank, &parent);
        if (matters[patch]) pass_on(&scores[patch], stiffness, &scores[parent]), matters[parent] = true;
    }
    int32_t root = patch_at(0, &parent), spare[2];
    int total = choose(&scores[root], (int32_t[]){0, 0}, REACH, 0, moves ? moves + 2 * root : spare);
    for (int rank = 1; moves && rank < PATCHES; rank++) {
        int patch = patch_at(rank, &parent);
        choose(&scores[patch], moves + 2 * parent, STRETCH, stiffness, moves + 2 * patch);
    }
    return probe_area && enrolled_area ? total / sqrt((double)probe_area * enrolled_area) : 0;
}
