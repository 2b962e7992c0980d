/* A USB serial port, straight on TinyUSB: the SDK's stdio would rewrite line ends and block. */
#include "hardware/watchdog.h"
#include "links.h"
#include "pico/bootrom.h"
#include "tusb.h"

enum { BOOTLOADER_BAUD = 1200 };

void usb_link_start(void) { tud_init(0); }

bool usb_link_poll(void) {
    tud_task();
    return tud_cdc_connected();
}

void usb_link_serve(struct outbox *box) {
    const uint8_t *bytes;
    size_t count = tu_min32(outbox_peek(box, &bytes), tud_cdc_write_available());
    if (count) {
        outbox_sent(box, tud_cdc_write(bytes, count));
        tud_cdc_write_flush();
    }
}

void tud_cdc_line_coding_cb(uint8_t interface, const cdc_line_coding_t *coding) {
    (void)interface;
    if (coding->bit_rate == BOOTLOADER_BAUD) {
        watchdog_disable();
        reset_usb_boot(0, 0);
    }
}
