#pragma once
#include <stdint.h>

/* Filter every second pixel of every second row, each with the complex kernel that `choices` names for it.
   `image` is (2 * rows + 22, 2 * columns + 22), `kernels` is (any, 2, 24, 24) and `out` is (rows, columns, 2). */
void sg_steered_filter(const float *image, const float *kernels, const int32_t *choices, int rows, int columns,
                       float *out);
