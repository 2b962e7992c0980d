#include "ads7953.h"

enum {
    MANUAL_MODE = 0x1000,
    APPLY_SETTINGS = 0x0800, /* every word restates them, so an ADC heals by itself after a brown-out */
    INPUT_SHIFT = 7,
    PIPELINE_FRAMES = 2, /* the input asked for in frame n comes back in frame n + 2 */
    RESULT_BITS = 12,
};

uint16_t ads7953_command(unsigned frame) {
    return MANUAL_MODE | APPLY_SETTINGS | (frame + PIPELINE_FRAMES) % SG_ADC_INPUTS << INPUT_SHIFT;
}

/* Mirror 16 x 16 bits about the diagonal, by swapping ever smaller squares. A row starts at its top bit. */
static void transpose(uint16_t rows[FRAME_BITS]) {
    unsigned mask = 0x00ff;
    for (unsigned side = 8; side; side >>= 1, mask ^= mask << side) {
        for (unsigned row = 0; row < FRAME_BITS; row = (row + side + 1) & ~side) {
            unsigned differing = (rows[row] ^ rows[row + side] >> side) & mask;
            rows[row] ^= differing;
            rows[row + side] ^= differing << side;
        }
    }
}

uint16_t ads7953_decode(const struct wire_scan *scan, uint16_t samples[SG_CHANNELS]) {
    struct wire_scan replies = *scan;
    uint16_t failed = 0;
    for (unsigned input = 0; input < SG_ADC_INPUTS; input++) {
        transpose(replies.levels[input]);
        for (unsigned adc = 0; adc < SG_ADCS; adc++) {
            unsigned reply = replies.levels[input][FRAME_BITS - 1 - adc];
            if (reply >> RESULT_BITS != input) failed |= 1 << adc;
            samples[adc * SG_ADC_INPUTS + input] = reply & ((1 << RESULT_BITS) - 1);
        }
    }
    /* A dead wire reads all zeros or all ones, which passes for input 0 or 15: so trust none of that ADC's scan. */
    for (unsigned channel = 0; failed && channel < SG_CHANNELS; channel++) {
        if (failed >> channel / SG_ADC_INPUTS & 1) samples[channel] = SG_MID_SCALE;
    }
    return failed;
}
