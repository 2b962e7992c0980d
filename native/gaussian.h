#pragma once

/* Smooth a row-major image that is zero beyond its edges. `sigma` is at least 2 pixels.
 * Returns 0, or -1 if there is no memory. */
int sg_gaussian(const float *image, float *smooth, int rows, int columns, float sigma);
