/* The patches form a comb: a spine down the middle of the foot, and a tooth along each row. On a tree, dynamic
 * programming finds the best moves of all patches together, exactly. */
#include "creases.h"

#include <stdlib.h>
#include <string.h>

#include "simd.h"

enum {
    PATCH = 32,
    REACH = 16, /* a patch moves by -16 to 15 pixels */
    MOVES = 2 * REACH,
    STRETCH = 3, /* and by this much at most against its neighbour */
};
/* Off the map lies a chequerboard, which agrees with nothing. */
static const uint32_t BLANK[2] = {0x55555555, 0xAAAAAAAA};

typedef struct {
    int32_t at[MOVES][MOVES]; /* [x][y] */
} Scores;

INLINE uint64_t two_lines(const uint32_t *lines) {
    uint64_t both;
    memcpy(&both, lines, sizeof both);
    return both;
}

INLINE int count_clear(const uint32_t *clear) {
    int count = 0;
    for (int y = 0; y < PATCH; y += 2) count += __builtin_popcountll(two_lines(clear + y));
    return count;
}

/* The strip that starts at pixel `x`, with REACH blank lines above and below. */
INLINE void cut_strip(const uint32_t *map, int columns, int height, int x, uint32_t *strip) {
    int column = (x + PATCH) / PATCH - 1, bit = (x + PATCH) % PATCH;
    for (int y = 0; y < REACH; y++) strip[y] = strip[REACH + height + y] = BLANK[y & 1];
    for (int y = 0; y < height; y++) {
        uint32_t left = column >= 0 ? map[column * height + y] : BLANK[y & 1];
        uint32_t right = column + 1 < columns ? map[(column + 1) * height + y] : BLANK[y & 1];
        strip[REACH + y] = left >> bit | right << 1 << (31 - bit);
    }
}

/* Agreeing less differing pixels, as one patch slides down a strip. */
INLINE void slide(const uint32_t *patch, const uint32_t *clear, const uint32_t *strip, int32_t *scores) {
    int count = count_clear(clear);
    if (!count) return;
    for (int move = 0; move < MOVES; move++) {
        int differing = 0;
        for (int y = 0; y < PATCH; y += 2)
            differing += __builtin_popcountll((two_lines(patch + y) ^ two_lines(strip + move + y)) & two_lines(clear + y));
        scores[move] = count - 2 * differing;
    }
}

/* For each move, the best of those near it along one axis, less the cost of stretching. Rows are padded. */
INLINE void relax(const int32_t *from, int step, int32_t stiffness, int32_t *best) {
    for (int y = 0; y < MOVES; y++) {
        int32_t most = from[y];
        for (int by = 1; by <= STRETCH; by++) {
            int32_t before = from[y - by * step], after = from[y + by * step];
            int32_t moved = (before > after ? before : after) - stiffness * by * by;
            most = moved > most ? moved : most;
        }
        best[y] = most;
    }
}

/* Add to each move of `parent` the best that `child`, and all that hangs on it, can then do. */
INLINE void pass_on(const Scores *child, int32_t stiffness, Scores *parent) {
    int32_t line[MOVES + 2 * STRETCH], down[(MOVES + 2 * STRETCH) * MOVES], best[MOVES];
    for (int i = 0; i < STRETCH; i++) line[i] = line[STRETCH + MOVES + i] = INT32_MIN / 2;
    for (int i = 0; i < STRETCH * MOVES; i++) down[i] = down[(STRETCH + MOVES) * MOVES + i] = INT32_MIN / 2;
    for (int x = 0; x < MOVES; x++) {
        memcpy(line + STRETCH, child->at[x], sizeof child->at[x]);
        relax(line + STRETCH, 1, stiffness, down + (STRETCH + x) * MOVES);
    }
    for (int x = 0; x < MOVES; x++) {
        relax(down + (STRETCH + x) * MOVES, MOVES, stiffness, best);
        for (int y = 0; y < MOVES; y++) parent->at[x][y] += best[y];
    }
}

/* The best move within `reach` of `near`. */
INLINE int32_t choose(const Scores *scores, const int32_t *near, int reach, int32_t stiffness, int32_t *move) {
    int32_t best = INT32_MIN;
    for (int dx = -reach; dx <= reach; dx++)
        for (int dy = -reach; dy <= reach; dy++) {
            int x = near[0] + dx, y = near[1] + dy;
            if (x < -REACH || x >= REACH || y < -REACH || y >= REACH) continue;
            int32_t score = scores->at[x + REACH][y + REACH] - stiffness * (dx * dx + dy * dy);
            if (score > best) best = score, move[0] = x, move[1] = y;
        }
    return best;
}

/* The patch that comes `rank`th, counting outwards from the root at the top of the spine, and the one it hangs on. */
INLINE int patch_at(int rank, int columns, int *parent) {
    int spine = columns / 2, place = rank % columns, start = rank - place;
    int column = place <= spine ? spine - place : place;
    *parent = start + (column == spine ? spine - columns : column < spine ? column + 1 : column - 1);
    return start + column;
}

VECTORISED int32_t sg_match_creases(const uint32_t *probe, const uint32_t *clear, const uint32_t *enrolled, int columns,
                                    int rows, int32_t stiffness, int32_t *moves) {
    int height = rows * PATCH, patches = rows * columns, parent;
    Scores *scores = calloc(patches, sizeof *scores);
    if (!scores) return INT32_MIN;
    uint32_t strip[height + 2 * REACH];
    for (int column = 0; column < columns; column++)
        for (int x = 0; x < MOVES; x++) {
            cut_strip(enrolled, columns, height, column * PATCH + x - REACH, strip);
            for (int row = 0; row < rows; row++) {
                int start = column * height + row * PATCH;
                slide(probe + start, clear + start, strip + row * PATCH, scores[row * columns + column].at[x]);
            }
        }
    for (int rank = patches - 1; rank > 0; rank--) {
        int patch = patch_at(rank, columns, &parent);
        pass_on(&scores[patch], stiffness, &scores[parent]);
    }
    int root = patch_at(0, columns, &parent);
    int32_t total = choose(&scores[root], (int32_t[]){0, 0}, REACH, 0, moves + 2 * root);
    for (int rank = 1; rank < patches; rank++) {
        int patch = patch_at(rank, columns, &parent);
        choose(&scores[patch], moves + 2 * parent, STRETCH, stiffness, moves + 2 * patch);
    }
    free(scores);
    return total;
}
