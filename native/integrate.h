#pragma once
#include <stddef.h>
#include <stdint.h>

/* Both running sums of each channel of `counts` (scans, channels): the first is force and the second accumulated
 * pressure (Vera-Rodriguez 2011, equations 1 and 2). They are written after every `every` scans, so `first` and
 * `second` are (scans / every, channels). Up to 65,536 scans cannot overflow. */
void sg_running_sums(const int16_t *counts, size_t scans, size_t channels, size_t every, int32_t *first,
                     int64_t *second);
