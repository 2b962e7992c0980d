/* Stands in for firmware-bridge/board: modelled ADCs on one side of the firmware's logic, and a byte pump on the other. */
#include "board.h"

#include <string.h>
#include <unistd.h>

size_t board_size(void) { return sizeof(struct board); }

/* One frame of every ADC. They all hear the same command, so one pipeline serves. */
static void exchange(struct board *board, uint16_t command, const int16_t *counts, unsigned absent, uint16_t *levels) {
    unsigned input = board->selected[0];
    for (unsigned adc = 0; adc < SG_ADCS; adc++) {
        unsigned reply = absent >> adc & 1 ? 0 : input << 12 | (counts[adc * SG_ADC_INPUTS + input] + SG_MID_SCALE);
        for (unsigned clock = 0; clock < FRAME_BITS; clock++) levels[clock] |= (reply >> (15 - clock) & 1) << adc;
    }
    board->selected[0] = board->selected[1];
    if (command >> 12 == 1) board->selected[1] = command >> 7 & 15;
}

static struct wire_scan scan_once(struct board *board, const int16_t *counts, unsigned absent) {
    struct wire_scan scan = {0};
    for (unsigned frame = 0; frame < SG_ADC_INPUTS; frame++)
        exchange(board, ads7953_command(frame), counts, absent, scan.levels[frame]);
    return scan;
}

void board_start(struct board *board, const char *firmware, uint32_t boot, uint32_t sequence) {
    static const int16_t rest[SG_CHANNELS];
    outbox_start(&board->box, firmware, boot, 0);
    board->box.sequence = sequence;
    scan_once(board, rest, 0);
}

void board_scan(struct board *board, const int16_t *counts, size_t scans, unsigned absent) {
    for (; scans--; counts += SG_CHANNELS) {
        struct wire_scan scan = scan_once(board, counts, absent);
        outbox_add(&board->box, &scan);
    }
}

size_t board_waiting(const struct board *board) {
    return (board->box.filling + sizeof board->box.slots - board->box.sending) % sizeof board->box.slots;
}

void board_skip(struct board *board) { board->box.sequence++; }

void board_clear(struct board *board) { outbox_clear(&board->box); }

size_t board_take(struct board *board, uint8_t *out, size_t wanted) {
    const uint8_t *bytes;
    size_t count = outbox_peek(&board->box, &bytes);
    if (count > wanted) count = wanted;
    if (!count) return 0;
    memcpy(out, bytes, count);
    outbox_sent(&board->box, count);
    return count + board_take(board, out + count, wanted - count);
}

/* Write as much as the port will take. */
void board_send(struct board *board, int fd) {
    const uint8_t *bytes;
    ssize_t count;
    while ((count = outbox_peek(&board->box, &bytes)) && (count = write(fd, bytes, count)) > 0)
        outbox_sent(&board->box, count);
}
