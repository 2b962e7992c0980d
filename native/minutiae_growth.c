/* Pair the minutiae of two prints, outwards from a seed.

   Skin stretches, so no one movement lays a print on another. Instead the pairs found so far predict where the next
   nearest minutia of a should lie in b, the closest pairs counting most. Each prediction is then a small experiment,
   and the score adds up how much likelier its outcome is for the same skin than for another's. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"
#include "simd.h"

/* The same skin, captured again. All constants here were tuned on FVC2004 DB2_B and on eight people's soles. */
static const float REFOUND = 0.85f;   /* the share of clear minutiae that show again */
static const float ACROSS_MM = 0.12f; /* how far one strays across its ridge, */
static const float ALONG_MM = 0.3f;   /* and along it, */
static const float STRETCH = 0.06f;   /* and further by this share of its distance from the nearest pair */
static const float TURN = 0.1f;       /* how far its direction strays, in radians */
static const float FLOW_TURN = 0.3f;  /* and that of the flow around it */
static const float FLOW_TRUST = 0.8f; /* the share of clear flow that is read rightly */

/* Another's skin. */
static const float CHANCE = 0.12f;     /* minutiae for each mm2 and radian, */
static const float CROWDING = 0.05f;   /* and this many more for each other one of like direction */
static const float CROWD_MM = 3.0f;    /* within this distance: a crease or an edge leaves a row of them */
static const float FLOW_CHANCE = 0.6f; /* how often its flow agrees anyway */

static const float NEAR_MM2 = 2.0f;  /* pairs closer than the root of this count about alike in a prediction */
static const float LEVER_MM2 = 4.0f; /* a pair's directions tell the turn as well as its place does from 2 mm away */
static const float GIVE_UP = 10.0f;  /* a pairing is abandoned when its evidence has fallen this far from its peak */
static const float CERTAIN = 100.0f; /* and needs no second look beyond this */

/* For each minutia of a, weighted sums over the pairs so far; p is a pair's place in a, and q its place in b. */
enum { WEIGHT, P_X, P_Y, Q_X, Q_Y, TURN_X, TURN_Y, GAP_MM2, SUMS };
enum { X, Y, COS, SIN, CLARITY, FIELDS };

typedef struct {
    const sg_print *a, *b;
    float **of_a, **of_b, *sums[SUMS], *misfits, *taken;
    int32_t *partners;
} pairing;

typedef struct {
    float x, y, cos, sin, across_mm2, along_mm2;
} prediction;

/* -1 if none is finite. Floats that are not negative sort as their bits do, and a least integer vectorises well. */
INLINE int index_of_least(const float *values, int count) {
    typedef uint32_t __attribute__((may_alias)) bits;
    const bits *keys = (const bits *)values;
    const uint32_t infinity = 0x7F800000;
    uint32_t least = infinity, index = UINT32_MAX;
    for (int i = 0; i < count; i++) least = keys[i] < least ? keys[i] : least;
    for (int i = 0; i < count; i++) {
        const uint32_t candidate = (uint32_t)i | -(uint32_t)(keys[i] != least);
        index = candidate < index ? candidate : index;
    }
    return least < infinity ? (int)index : -1;
}

INLINE void pair_up(pairing *g, int i, int j) {
    float *const *a = g->of_a, *const *b = g->of_b, *const *sums = g->sums;
    const float px = a[X][i], py = a[Y][i], qx = b[X][j], qy = b[Y][j];
    const float turn_x = px * qx + py * qy + LEVER_MM2 * (a[COS][i] * b[COS][j] + a[SIN][i] * b[SIN][j]);
    const float turn_y = px * qy - py * qx + LEVER_MM2 * (a[COS][i] * b[SIN][j] - a[SIN][i] * b[COS][j]);
    const int count = g->a->count;
#pragma omp simd
    for (int k = 0; k < count; k++) {
        const float dx = a[X][k] - px, dy = a[Y][k] - py, gap = dx * dx + dy * dy;
        const float weight = 1 / ((gap + NEAR_MM2) * (gap + NEAR_MM2));
        sums[WEIGHT][k] += weight;
        sums[P_X][k] += weight * px, sums[P_Y][k] += weight * py;
        sums[Q_X][k] += weight * qx, sums[Q_Y][k] += weight * qy;
        sums[TURN_X][k] += weight * turn_x, sums[TURN_Y][k] += weight * turn_y;
        sums[GAP_MM2][k] = (gap < sums[GAP_MM2][k]) & (sums[GAP_MM2][k] < INFINITY) ? gap : sums[GAP_MM2][k];
    }
    g->partners[i] = j;
    g->taken[j] = INFINITY;
}

/* Move minutia i by the shift and turn that best fit the pairs around it. */
INLINE prediction predict(const pairing *g, int i) {
    float mean[SUMS];
    for (int sum = 0; sum < SUMS; sum++) mean[sum] = g->sums[sum][i] / g->sums[WEIGHT][i];
    float cos = mean[TURN_X] - (mean[P_X] * mean[Q_X] + mean[P_Y] * mean[Q_Y]);
    float sin = mean[TURN_Y] - (mean[P_X] * mean[Q_Y] - mean[P_Y] * mean[Q_X]);
    const float length = sqrtf(cos * cos + sin * sin) + 1e-9f;
    cos /= length, sin /= length;
    const float dx = g->of_a[X][i] - mean[P_X], dy = g->of_a[Y][i] - mean[P_Y];
    const float doubt_mm2 = STRETCH * STRETCH * g->sums[GAP_MM2][i];
    return (prediction){
        .x = mean[Q_X] + cos * dx - sin * dy,
        .y = mean[Q_Y] + sin * dx + cos * dy,
        .cos = cos * g->of_a[COS][i] - sin * g->of_a[SIN][i],
        .sin = sin * g->of_a[COS][i] + cos * g->of_a[SIN][i],
        .across_mm2 = ACROSS_MM * ACROSS_MM + doubt_mm2,
        .along_mm2 = ALONG_MM * ALONG_MM + doubt_mm2,
    };
}

/* Fill misfits with each free minutia's squared distance from a prediction, in sigmas. Returns the crowd there. */
INLINE float survey(const pairing *g, prediction p) {
    float *const *b = g->of_b;
    const float per_across = 1 / p.across_mm2, per_along = 1 / p.along_mm2, per_turn = 1 / (TURN * TURN);
    const int count = g->b->count;
    float crowd = 0;
#pragma omp simd reduction(+ : crowd)
    for (int j = 0; j < count; j++) {
        const float dx = b[X][j] - p.x, dy = b[Y][j] - p.y;
        const float along = dx * p.cos + dy * p.sin, across = dy * p.cos - dx * p.sin;
        const float turn = fabsf(2 - 2 * (b[COS][j] * p.cos + b[SIN][j] * p.sin));
        g->misfits[j] = along * along * per_along + across * across * per_across + turn * per_turn + g->taken[j];
        const float nearness = 1 - (dx * dx + dy * dy) * (1 / (CROWD_MM * CROWD_MM)) - 2 * turn;
        crowd += nearness > 0 ? nearness * nearness : 0;
    }
    return crowd;
}

/* Look in b for minutia i of a, pair it if it is there, and return the evidence. */
INLINE float look_for(pairing *g, int i) {
    const prediction p = predict(g, i);
    const float row = p.y / g->b->cell_mm, column = p.x / g->b->cell_mm;
    if (!(row >= 0 && row < g->b->rows && column >= 0 && column < g->b->columns)) return 0;
    const uint8_t *cell = g->b->flow + 2 * ((size_t)row * g->b->columns + (size_t)column);
    if (!cell[1]) return 0;
    const float clarity = sqrtf(g->of_a[CLARITY][i] * cell[1] / 255), angle = cell[0] * (float)(M_PI / 256);

    const float askew = p.cos * sinf(angle) - p.sin * cosf(angle), trust = FLOW_TRUST * sqrtf(clarity);
    const float flow = 1 - trust + trust * expf(-askew * askew / (2 * FLOW_TURN * FLOW_TURN)) / FLOW_CHANCE;

    const float others = survey(g, p) - 1, chance = CHANCE + (others > 0 ? CROWDING * others : 0);
    const int j = index_of_least(g->misfits, g->b->count);
    const float volume = 15.75f * sqrtf(p.across_mm2 * p.along_mm2) * TURN; /* of a Gaussian: (2 pi)^1.5 sigmas */
    const float missed = 1 - REFOUND * clarity;
    const float found = j < 0 ? 0 : REFOUND * clarity * expf(-g->misfits[j] / 2) / (volume * chance);
    if (found > missed) pair_up(g, i, j);
    return logf(flow * (missed + found));
}

INLINE float grow(pairing *g, int i, int j) {
    const int count = g->a->count;
    for (int sum = 0; sum < SUMS; sum++) memset(g->sums[sum], 0, count * sizeof(float));
    memset(g->taken, 0, g->b->count * sizeof(float));
    for (int k = 0; k < count; k++) g->partners[k] = -1, g->sums[GAP_MM2][k] = 1e9f;
    pair_up(g, i, j);
    float evidence = 0, peak = 0;
    while (evidence > peak - GIVE_UP) {
        g->sums[GAP_MM2][i] = INFINITY; /* each is looked for once */
        if ((i = index_of_least(g->sums[GAP_MM2], count)) < 0) break;
        evidence += look_for(g, i);
        peak = evidence > peak ? evidence : peak;
    }
    return evidence;
}

/* Lay a print out field by field, which is what vectorises. Returns the memory that is left. */
INLINE float *lay_out(const sg_print *print, float **fields, float *memory) {
    for (int field = 0; field < FIELDS; field++, memory += print->count) fields[field] = memory;
    for (int i = 0; i < print->count; i++) {
        const float *point = print->points + 4 * i;
        fields[X][i] = point[0], fields[Y][i] = point[1], fields[CLARITY][i] = point[3];
        fields[COS][i] = cosf(point[2]), fields[SIN][i] = sinf(point[2]);
    }
    return memory;
}

INLINE float best_pairing(pairing *g, const int32_t *seeds, int count, int32_t *partners) {
    float best = -INFINITY;
    const int32_t *winner = NULL;
    for (int i = 0; i < g->a->count; i++) partners[i] = -1;
    for (const int32_t *seed = seeds; seed < seeds + 2 * count; seed += 2) {
        if (seed[0] < 0 || seed[0] >= g->a->count || seed[1] < 0 || seed[1] >= g->b->count) continue;
        if (partners[seed[0]] == seed[1]) continue; /* it would grow into much the same pairing */
        const float evidence = grow(g, seed[0], seed[1]);
        if (evidence > best) {
            best = evidence, winner = seed;
            memcpy(partners, g->partners, g->a->count * sizeof *partners);
        }
    }
    if (!winner) return -GIVE_UP;
    if (best > CERTAIN) return best;
    /* A minutia that only b has tells against the pairing only when it is looked for in a. */
    pairing back = *g;
    back.a = g->b, back.b = g->a, back.of_a = g->of_b, back.of_b = g->of_a;
    return (best + grow(&back, winner[1], winner[0])) / 2;
}

VECTORISED float sg_grow_pairing(const sg_print *a, const sg_print *b, const int32_t *seeds, int count,
                                 int32_t *partners) {
    const size_t most = 1 + (a->count > b->count ? a->count : b->count);
    float *memory = malloc((2 * FIELDS + SUMS + 2) * most * sizeof(float));
    float *of_a[FIELDS], *of_b[FIELDS], evidence = NAN;
    pairing g = {.a = a, .b = b, .of_a = of_a, .of_b = of_b, .partners = malloc(most * sizeof(int32_t))};
    if (memory && g.partners) {
        float *rest = lay_out(b, of_b, lay_out(a, of_a, memory));
        for (int sum = 0; sum < SUMS; sum++, rest += most) g.sums[sum] = rest;
        g.misfits = rest, g.taken = rest + most;
        evidence = best_pairing(&g, seeds, count, partners);
    }
    free(memory), free(g.partners);
    return evidence;
}
