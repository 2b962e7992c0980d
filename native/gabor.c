/* A convolution whose kernel changes from pixel to pixel, so that it can follow ridges. */
#include "kernel.h"

#include <stddef.h>

#include "simd.h"

enum { SIDE = 24, STEP = 2, LANES = 8 };
typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));

INLINE float total(const lanes *sums) {
    const lanes v = sums[0] + sums[1] + sums[2];
    return ((v[0] + v[4]) + (v[1] + v[5])) + ((v[2] + v[6]) + (v[3] + v[7]));
}

VECTORISED void sg_steered_filter(const float *image, const float *kernels, const int32_t *choices, int rows,
                                  int columns, float *out) {
    const size_t width = (size_t)STEP * (columns - 1) + SIDE;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            const float *patch = image + STEP * (row * width + column);
            const float *even = kernels + (size_t)*choices++ * 2 * SIDE * SIDE, *odd = even + SIDE * SIDE;
            lanes real[SIDE / LANES] = {0}, imaginary[SIDE / LANES] = {0};
            for (int y = 0; y < SIDE; y++, patch += width, even += SIDE, odd += SIDE) {
                for (int part = 0; part < SIDE / LANES; part++) {
                    const lanes pixels = ((const lanes *)patch)[part];
                    real[part] += pixels * ((const lanes *)even)[part];
                    imaginary[part] += pixels * ((const lanes *)odd)[part];
                }
            }
            *out++ = total(real);
            *out++ = total(imaginary);
        }
    }
}
