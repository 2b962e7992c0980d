#pragma once

/* The least sum of squared differences along a warping path from a[0], b[0] to a[n-1], b[m-1], where n >= m >= 1.
   The path stays within `reach` samples of b from the straight line. Returns -1 if memory runs out. */
double sg_dtw(const float *a, int n, const float *b, int m, int reach);
