/* A wide Gaussian leaves no fine detail, so it is applied on a coarse grid. Cubic B-splines lead down to that grid
 * and back up. They blur a little themselves, and the Gaussian in between is narrower by just that variance.
 * The cost is eight multiply-adds a pixel, whatever sigma is. */
#include "kernel.h"

#include <math.h>
#include <stdlib.h>

#include "simd.h"

#define SIGMA_IN_STEPS 2 /* on a grid this fine, the error stays under 0.3% of the peak */
#define REACH_IN_SIGMAS 4
#define BLOCK 32 /* four vectors, to hide the latency of a multiply-add */

typedef float Vector __attribute__((vector_size(32), aligned(4), may_alias));

/* Row `n` of a plane lies at pixel `first + n * step`. */
typedef struct {
    int rows, first, step;
} Grid;

/* The weight at a distance of `d` pixels is at[d], for d from -reach to reach. */
typedef struct {
    float *at;
    int reach;
} Taps;

INLINE int smaller(int a, int b) { return a < b ? a : b; }

/* out = the weighted sum of `count` consecutive rows. */
INLINE void mix_rows(float *out, const float *in, long width, const float *weights, int weight_step, int count) {
    if (width < BLOCK) {
        for (long x = 0; x < width; x++) {
            out[x] = 0;
            for (int n = 0; n < count; n++) out[x] += weights[n * weight_step] * in[n * width + x];
        }
        return;
    }
    for (long next = 0; next < width; next += BLOCK) {
        long x = smaller(next, width - BLOCK); /* the last block overlaps the one before */
        Vector a = {0}, b = {0}, c = {0}, d = {0};
        for (int n = 0; n < count; n++) {
            const Vector *row = (const Vector *)(in + n * width + x);
            float weight = weights[n * weight_step];
            a += weight * row[0], b += weight * row[1], c += weight * row[2], d += weight * row[3];
        }
        Vector *sums = (Vector *)(out + x);
        sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
    }
}

/* Filter down the columns, from one grid of rows to another. */
VECTORISED static void filter(const float *in, Grid from, float *out, Grid to, long width, Taps taps) {
    for (int row = 0; row < to.rows; row++) {
        int centre = to.first + row * to.step - from.first;
        int low = centre > taps.reach ? (centre - taps.reach + from.step - 1) / from.step : 0;
        int high = smaller((centre + taps.reach) / from.step, from.rows - 1);
        const float *weights = taps.at + (low * from.step - centre);
        mix_rows(out + row * width, in + low * width, width, weights, from.step, high - low + 1);
    }
}

static void transpose(const float *in, float *out, long rows, long columns) {
    for (long column = 0; column < columns; column++)
        for (long row = 0; row < rows; row++) out[column * rows + row] = in[row * columns + column];
}

static Taps spline_taps(float *room, int step) {
    Taps taps = {room + 2 * step - 1, 2 * step - 1};
    for (int d = 0; d <= taps.reach; d++) {
        float outer = 2 - (float)d / step, inner = fmaxf(outer - 1, 0);
        taps.at[d] = taps.at[-d] = (outer * outer * outer - 4 * inner * inner * inner) / 6;
    }
    return taps;
}

static Taps bell_taps(float *room, int reach, float variance) {
    Taps taps = {room + reach, reach};
    for (int d = 0; d <= reach; d++)
        taps.at[d] = taps.at[-d] = expf(-0.5f * d * d / variance) / sqrtf(2 * (float)M_PI * variance);
    return taps;
}

/* Every node whose spline touches a pixel. */
static Grid coarse_grid(int pixels, int step) { return (Grid){(pixels - 1) / step + 4, -step, step}; }

int sg_gaussian(const float *image, float *smooth, int rows, int columns, float sigma) {
    int step = sigma / SIGMA_IN_STEPS, reach = ceilf(REACH_IN_SIGMAS * sigma);
    Grid fine_y = {rows, 0, 1}, coarse_y = coarse_grid(rows, step);
    Grid fine_x = {columns, 0, 1}, coarse_x = coarse_grid(columns, step);
    size_t plane = (size_t)coarse_y.rows * (columns + 3);
    float *a = malloc((2 * plane + 4 * step + 2 * reach) * sizeof(float));
    if (!a) return -1;
    float *b = a + plane;
    Taps spline = spline_taps(b + plane, step);
    Taps bell = bell_taps(spline.at + spline.reach + 1, reach, sigma * sigma - 2 * step * step / 3.0f);

    filter(image, fine_y, a, coarse_y, columns, spline);
    filter(a, coarse_y, b, coarse_y, columns, bell);
    transpose(b, a, coarse_y.rows, columns);
    filter(a, fine_x, b, coarse_x, coarse_y.rows, spline);
    filter(b, coarse_x, a, coarse_x, coarse_y.rows, bell);
    filter(a, coarse_x, b, fine_x, coarse_y.rows, spline);
    transpose(b, a, columns, coarse_y.rows);
    filter(a, coarse_y, smooth, fine_y, columns, spline);
    free(a);
    return 0;
}
