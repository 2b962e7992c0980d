/* Scans go in, and a stream of sealed blocks comes out. When the outbox is full, the newest block is dropped whole. */
#pragma once
#include <stddef.h>

#include "ads7953.h"

struct outbox {
    struct sg_block slots[SG_BLOCKS_HELD + 1]; /* one of them is always being filled */
    _Atomic uint32_t filling;                  /* that one's offset in bytes */
    _Atomic uint32_t sending;                  /* the offset of the next byte to send */
    unsigned scans;                            /* how many are in the slot being filled */
    uint32_t sequence, overruns;
};

void outbox_start(struct outbox *box, const char *firmware, uint32_t boot, uint32_t watchdog_resets);
void outbox_add(struct outbox *box, const struct wire_scan *scan);

/* The bytes that wait, as far as they lie in one piece. They stay in place until they are called sent. */
size_t outbox_peek(const struct outbox *box, const uint8_t **bytes);
void outbox_sent(struct outbox *box, size_t count);
void outbox_clear(struct outbox *box);
