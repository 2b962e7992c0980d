/* Where to start pairing two prints: at minutiae whose nearest neighbours lie alike, however the skin is turned. */
#include <math.h>
#include <stdlib.h>

#include "kernel.h"
#include "simd.h"

enum { NEIGHBOURS = 8, TRIED = 48 }; /* of two large prints, a sample of at least this many holds seeds enough */
static const float SLACK_MM = 0.5f;    /* how far a neighbour may be from its place, */
static const float SLACK_SHARE = 0.15f; /* and this share of its distance besides */
static const float SLACK_TURN = 0.6f;  /* radians */

/* A minutia, and its neighbours as it sees them when it faces along x. */
typedef struct {
    float x[NEIGHBOURS], y[NEIGHBOURS], cos[NEIGHBOURS], sin[NEIGHBOURS], strictness[NEIGHBOURS], weight[NEIGHBOURS];
    float own_cos, own_sin;
} star;

/* Insert into a list that is kept in falling order of merit, and drop its last entry. */
INLINE void rank(float *merits, int *entries, int length, float merit, int entry) {
    int place = length - 1;
    if (!(merit > merits[place])) return;
    for (; place > 0 && merit > merits[place - 1]; place--)
        merits[place] = merits[place - 1], entries[place] = entries[place - 1];
    merits[place] = merit, entries[place] = entry;
}

INLINE void find_stars(const sg_print *print, int stride, star *stars) {
    const float(*points)[4] = (const float(*)[4])print->points;
    for (int i = 0; i < print->count; i++) stars[i].own_cos = cosf(points[i][2]), stars[i].own_sin = sinf(points[i][2]);
    for (int i = 0; i < print->count; i += stride) {
        float nearness[NEIGHBOURS];
        int nearest[NEIGHBOURS] = {0};
        for (int k = 0; k < NEIGHBOURS; k++) nearness[k] = -INFINITY;
        for (int step = -1; step <= 1; step += 2) {
            for (int j = i + step; j >= 0 && j < print->count; j += step) {
                const float dx = points[j][0] - points[i][0], dy = points[j][1] - points[i][1];
                if (-dy * dy < nearness[NEIGHBOURS - 1]) break; /* the rest are further still */
                rank(nearness, nearest, NEIGHBOURS, -(dx * dx + dy * dy), j);
            }
        }
        star *s = stars + i;
        for (int k = 0; k < NEIGHBOURS && k < print->count - 1; k++) {
            const int j = nearest[k];
            const float dx = points[j][0] - points[i][0], dy = points[j][1] - points[i][1];
            const float slack = SLACK_MM + SLACK_SHARE * sqrtf(-nearness[k]);
            s->x[k] = dx * s->own_cos + dy * s->own_sin, s->y[k] = dy * s->own_cos - dx * s->own_sin;
            s->cos[k] = stars[j].own_cos * s->own_cos + stars[j].own_sin * s->own_sin;
            s->sin[k] = stars[j].own_sin * s->own_cos - stars[j].own_cos * s->own_sin;
            s->strictness[k] = 1 / (slack * slack);
            s->weight[k] = sqrtf(points[i][3] * points[j][3]);
        }
    }
}

/* Each neighbour in a earns up to its weight, by how well the closest one in b fits it. */
INLINE float likeness(const star *a, const star *b) {
    float best[NEIGHBOURS] = {0}, sum = 0;
    for (int j = 0; j < NEIGHBOURS; j++) {
#pragma omp simd
        for (int i = 0; i < NEIGHBOURS; i++) {
            const float dx = a->x[i] - b->x[j], dy = a->y[i] - b->y[j];
            const float turn = 2 - 2 * (a->cos[i] * b->cos[j] + a->sin[i] * b->sin[j]);
            const float fit = 1 - (dx * dx + dy * dy) * a->strictness[i] - turn * (1 / (SLACK_TURN * SLACK_TURN));
            best[i] = fit > best[i] ? fit : best[i];
        }
    }
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < NEIGHBOURS; i++) sum += best[i] * a->weight[i];
    return sum;
}

VECTORISED int sg_likely_pairs(const sg_print *a, const sg_print *b, float max_turn, float max_shift_mm, int wanted,
                               int32_t *pairs) {
    star *a_stars = calloc((size_t)a->count + b->count + 1, sizeof(star));
    if (!a_stars) return -1;
    star *b_stars = a_stars + a->count;
    const int fewer = a->count < b->count ? a->count : b->count, stride = fewer > TRIED ? fewer / TRIED : 1;
    find_stars(a, stride, a_stars);
    find_stars(b, 1, b_stars);

    float merits[wanted];
    int entries[wanted], found = 0;
    for (int k = 0; k < wanted; k++) merits[k] = 0, entries[k] = 0;
    const float least_cos = cosf(max_turn);
    for (int i = 0; i < a->count; i += stride) {
        for (int j = 0; j < b->count; j++) {
            const float dx = a->points[4 * i] - b->points[4 * j], dy = a->points[4 * i + 1] - b->points[4 * j + 1];
            const float cos = a_stars[i].own_cos * b_stars[j].own_cos + a_stars[i].own_sin * b_stars[j].own_sin;
            if ((cos >= least_cos) & (dx * dx + dy * dy <= max_shift_mm * max_shift_mm))
                rank(merits, entries, wanted, likeness(a_stars + i, b_stars + j), i * b->count + j);
        }
    }
    for (; found < wanted && merits[found] > 0; found++)
        pairs[2 * found] = entries[found] / b->count, pairs[2 * found + 1] = entries[found] % b->count;
    free(a_stars);
    return found;
}
