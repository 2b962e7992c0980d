/* Dynamic time warping, swept along anti-diagonals: the cells of one do not depend on each other, so they vectorise. */
#include "kernel.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "simd.h"

enum { LANES = 8 }; /* Sweeps run on to a whole number of vectors, and every array has that much to spare. */

INLINE float least(float a, float b) { return a < b ? a : b; }

INLINE void sweep(float *restrict cells, const float *restrict last, const float *restrict before_last,
                  const float *restrict a, const float *restrict b, int count) {
    for (int start = 0; start < count; start += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            const ptrdiff_t i = (ptrdiff_t)start + lane;
            const float difference = a[i] - b[i];
            cells[i] = difference * difference + least(least(last[i - 1], before_last[i - 1]), last[i]);
        }
    }
}

VECTORISED double sg_dtw(const float *a, int n, const float *b, int m, int reach) {
    const size_t stride = (size_t)n + 2 * LANES;
    float *memory = calloc(5, stride * sizeof *memory);
    if (!memory) return -1;

    /* Cell (i, j) is entry i of diagonal i + j. With b reversed, both series run forwards along a diagonal. */
    float *padded_a = memcpy(memory + 3 * stride, a, n * sizeof *a), *reversed_b = memory + 4 * stride;
    for (int j = 0; j < m; j++) reversed_b[j] = b[m - 1 - j];
    for (size_t i = 0; i < 3 * stride; i++) memory[i] = INFINITY;
    float *cells = memory + LANES, *last = cells + stride, *before_last = last + stride;
    last[0] = (a[0] - b[0]) * (a[0] - b[0]);

    /* Row i holds the columns within `reach` of i * m / n. The first and last row of a diagonal only ever advance. */
    int first = 0, end = 1;
    for (int diagonal = 1; diagonal < n + m - 1; diagonal++) {
        first += diagonal - first >= m || (int64_t)(diagonal - first - reach) * n > (int64_t)first * m;
        end += end < n && (int64_t)(diagonal - end + reach + 1) * n > (int64_t)end * m;
        sweep(cells + first, last + first, before_last + first, padded_a + first,
              reversed_b + m - 1 - diagonal + first, end - first);
        cells[first - 1] = cells[end] = INFINITY;
        float *spare = before_last;
        before_last = last, last = cells, cells = spare;
    }
    const double distance = last[n - 1];
    free(memory);
    return distance;
}
