/* The block that the bridge sends, over SPI and USB alike. The firmware and the Pi are both built from this file. */
#pragma once
#include <stdint.h>

enum {
    SG_BLOCK_MAGIC = 0x4b4c4253, /* "SBLK" */
    SG_BLOCK_FORMAT = 1,         /* changes with anything below; it and the magic never move */
    SG_ADCS = 11,
    SG_ADC_INPUTS = 16,
    SG_CHANNELS = SG_ADCS * SG_ADC_INPUTS, /* input i of ADC a is channel 16a + i */
    SG_SCAN_HZ = 1600,
    SG_SCAN_BYTES = SG_CHANNELS * 3 / 2,
    SG_BLOCK_SCANS = 10,
    SG_MID_SCALE = 2048,
    SG_BLOCKS_HELD = 80 /* how many wait in the bridge before it drops any: half a second */
};

/* Little-endian, with no padding. */
struct sg_block {
    uint32_t magic;
    uint16_t format;
    uint16_t failed_adcs; /* bit a: ADC a named a wrong input, and that scan of it is mid-scale */
    uint32_t boot;        /* drawn at random at each start */
    uint32_t sequence;    /* counts dropped blocks too, so it is the sample clock */
    uint32_t overruns;    /* blocks dropped since the start because the Pi did not fetch them */
    uint32_t watchdog_resets;
    char firmware[16];                            /* its version, padded with zeros */
    uint8_t scans[SG_BLOCK_SCANS][SG_SCAN_BYTES]; /* 12-bit samples; each pair is the 24-bit number even | odd << 12 */
    uint32_t crc;                                 /* zlib's CRC-32 of everything before it */
};
