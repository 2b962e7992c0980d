#include "outbox.h"

#include <string.h>

_Static_assert(sizeof(struct sg_block) == 44 + SG_BLOCK_SCANS * SG_SCAN_BYTES, "a block has no padding");

static uint32_t crc_table[256];

static void make_crc_table(void) {
    for (unsigned byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (unsigned bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        crc_table[byte] = crc;
    }
}

static uint32_t crc32(const uint8_t *bytes, size_t count) {
    uint32_t crc = ~0u;
    while (count--) crc = crc >> 8 ^ crc_table[(crc ^ *bytes++) & 0xff];
    return ~crc;
}

void outbox_start(struct outbox *box, const char *firmware, uint32_t boot, uint32_t watchdog_resets) {
    make_crc_table();
    box->filling = box->sending = box->scans = box->sequence = box->overruns = 0;
    for (struct sg_block *block = box->slots; block <= box->slots + SG_BLOCKS_HELD; block++) {
        block->magic = SG_BLOCK_MAGIC;
        block->format = SG_BLOCK_FORMAT;
        block->boot = boot;
        block->watchdog_resets = watchdog_resets;
        strncpy(block->firmware, firmware, sizeof block->firmware - 1);
    }
}

static void pack(const uint16_t samples[SG_CHANNELS], uint8_t *bytes) {
    for (const uint16_t *pair = samples; pair < samples + SG_CHANNELS; pair += 2) {
        uint32_t both = pair[0] | pair[1] << 12;
        *bytes++ = both;
        *bytes++ = both >> 8;
        *bytes++ = both >> 16;
    }
}

static void seal(struct outbox *box, struct sg_block *block) {
    block->sequence = box->sequence++;
    uint32_t next = (box->filling + sizeof *block) % sizeof box->slots;
    if (box->sending - next < sizeof *block) { /* some of the next slot has yet to go */
        box->overruns++;
        return;
    }
    block->overruns = box->overruns;
    block->crc = crc32((const uint8_t *)block, offsetof(struct sg_block, crc));
    box->filling = next;
}

void outbox_add(struct outbox *box, const struct wire_scan *scan) {
    struct sg_block *block = &box->slots[box->filling / sizeof *block];
    uint16_t samples[SG_CHANNELS];
    block->failed_adcs = ads7953_decode(scan, samples) | (box->scans ? block->failed_adcs : 0);
    pack(samples, block->scans[box->scans]);
    if (++box->scans == SG_BLOCK_SCANS) {
        box->scans = 0;
        seal(box, block);
    }
}

size_t outbox_peek(const struct outbox *box, const uint8_t **bytes) {
    uint32_t from = box->sending, to = box->filling;
    *bytes = (const uint8_t *)box->slots + from;
    return (to >= from ? to : sizeof box->slots) - from;
}

void outbox_sent(struct outbox *box, size_t count) {
    uint32_t next = box->sending + count;
    box->sending = next == sizeof box->slots ? 0 : next;
}

void outbox_clear(struct outbox *box) { box->sending = box->filling; }
