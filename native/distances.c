/* A search is as slow as reading the gallery, so each coordinate of a guest is kept in one byte. */
#include "kernel.h"

#include <string.h>

#include "simd.h"

enum { TILE = 64 }; /* points at a time, so that they stay in the first-level cache for every query */

VECTORISED void sg_distances(const int16_t *queries, const sg_point *query_heads, size_t query_count,
                             const int8_t *points, size_t point_count, size_t point_bytes, size_t dimensions,
                             float *restrict distances) {
    for (size_t start = 0; start < point_count; start += TILE)
        for (size_t q = 0; q < query_count; q++) {
            const int16_t *query = queries + q * dimensions;
            const sg_point own = query_heads[q];
            for (size_t p = start; p < start + TILE && p < point_count; p++) {
                sg_point other;
                memcpy(&other, points + p * point_bytes, sizeof other);
                const int8_t *coordinates = points + p * point_bytes + sizeof other;
                int32_t product = 0;
                for (size_t d = 0; d < dimensions; d++) product += query[d] * (int16_t)coordinates[d];
                const float squared = own.square + other.square - 2 * own.step * other.step * product;
                distances[q * point_count + p] = squared * own.weight * other.weight;
            }
        }
}
