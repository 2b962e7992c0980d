/* Eleven ADS7953s in step. They share CS, SCLK and SDI, and each answers on a wire of its own. */
#pragma once
#include "block.h"

enum { FRAME_BITS = 16 };

/* A scan as it comes off the wires: a frame for each input, and for each clock of it the level of ADC a in bit a. */
struct wire_scan {
    uint16_t levels[SG_ADC_INPUTS][FRAME_BITS];
};

/* What to send in that frame of every scan. */
uint16_t ads7953_command(unsigned frame);

/* Sort a scan into channels. Returns a bit for each ADC that named another input than the one asked for. */
uint16_t ads7953_decode(const struct wire_scan *scan, uint16_t samples[SG_CHANNELS]);
