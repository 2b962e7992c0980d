#include "kernel.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "simd.h"

enum {
    LONGEST_READ = 4096, /* spidev refuses more, and a tty gives no more */
    QUIET_MS = 2,        /* USB brings data each 1 ms frame, and rests over 3 ms between blocks */
    PATIENCE_MS = 20,    /* a tty holds little, and a busy kernel is slow to refill it */
};

/* In Python each read would have to win the GIL back, and a busy unit would fall behind the bridge. */
long sg_gather(int fd, uint8_t *out, size_t due, size_t wanted) {
    size_t got = 0;
    while (got < wanted) {
        ssize_t count = read(fd, out + got, wanted - got < LONGEST_READ ? wanted - got : LONGEST_READ);
        if (count > 0) {
            got += count;
            continue;
        }
        if (count < 0 && errno != EAGAIN && errno != EINTR) return -errno;
        struct pollfd device = {.fd = fd, .events = POLLIN};
        if (poll(&device, 1, got < due ? PATIENCE_MS : QUIET_MS) <= 0) break;
        if (device.revents != POLLIN) return -ENODEV; /* an unplugged tty hangs up */
    }
    return got;
}

VECTORISED void sg_unpack(const struct sg_block *blocks, size_t count, size_t channels, int16_t *restrict counts) {
    for (size_t scan = 0; scan < count * SG_BLOCK_SCANS; scan++, counts += channels) {
        const uint8_t *bytes = blocks[scan / SG_BLOCK_SCANS].scans[scan % SG_BLOCK_SCANS];
        for (size_t pair = 0; pair < channels / 2; pair++) {
            const uint8_t *three = bytes + 3 * pair;
            counts[2 * pair] = (three[0] | (three[1] & 15) << 8) - SG_MID_SCALE;
            counts[2 * pair + 1] = (three[1] >> 4 | three[2] << 4) - SG_MID_SCALE;
        }
    }
}
