#include "kernel.h"
#include "simd.h"

enum { RUN = 512 }; /* values at a time, so that they stay in the first-level cache */

/* Adding up what each segment contributes takes more arithmetic than searching for the right one, but no branches.
 * Most segments are in the tail of the scores, which few runs reach. */
VECTORISED void sg_polyline(const float *corners_x, const float *corners_y, size_t corners, const float *restrict x,
                            float *restrict y, size_t count) {
    for (size_t start = 0; start < count; start += RUN) {
        size_t end = start + RUN < count ? start + RUN : count;
        float highest = corners_x[0];
#pragma omp simd reduction(max : highest)
        for (size_t i = start; i < end; i++) {
            y[i] = corners_y[0];
            highest = x[i] > highest ? x[i] : highest;
        }
        for (size_t corner = 1; corner < corners && corners_x[corner - 1] < highest; corner++) {
            float left = corners_x[corner - 1], width = corners_x[corner] - left;
            float slope = width > 0 ? (corners_y[corner] - corners_y[corner - 1]) / width : 0;
            for (size_t i = start; i < end; i++) {
                float along = x[i] - left;
                along = along > 0 ? along : 0;
                y[i] += slope * (along < width ? along : width);
            }
        }
    }
}
