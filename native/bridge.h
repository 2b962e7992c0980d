/* The Pi's end of the link to the ADC bridge. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "block.h"

/* Read until `wanted` bytes have come or the device falls quiet, with more patience for the first `due` of them.
   Returns how many came, or -errno. */
long sg_gather(int fd, uint8_t *out, size_t due, size_t wanted);

/* The first `channels` (an even number) of every scan, in counts about zero. */
void sg_unpack(const struct sg_block *blocks, size_t count, size_t channels, int16_t *counts);
