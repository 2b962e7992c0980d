#include "kernel.h"

#include <string.h>

#include "simd.h"

VECTORISED void sg_running_sums(const int16_t *restrict counts, size_t scans, size_t channels, size_t every,
                                int32_t *restrict first, int64_t *restrict second) {
    int32_t once[channels];
    int64_t twice[channels];
    memset(once, 0, sizeof once);
    memset(twice, 0, sizeof twice);
    for (size_t row = 0; row < scans / every; row++, first += channels, second += channels) {
        for (size_t scan = 1; scan < every; scan++, counts += channels)
            for (size_t c = 0; c < channels; c++) twice[c] += once[c] += counts[c];
        for (size_t c = 0; c < channels; c++) second[c] = twice[c] += first[c] = once[c] += counts[c];
        counts += channels;
    }
}
