/* The ADC bridge: scan the mats on a hardware clock, and serve the blocks over SPI, or over USB while it is open. */
#include "adcs.h"
#include "hardware/gpio.h"
#include "hardware/structs/rosc.h"
#include "hardware/timer.h"
#include "hardware/watchdog.h"
#include "links.h"
#include "pins.h"

/* It bites before the DMA can lap us, so a stall is always a restart that the Pi sees, never a silent loss. */
enum { WATCHDOG_MS = ADC_BACKLOG_MS * 2 / 3 };

/* `solegate bridge flash` finds the version in an image by the label. */
#define LABEL "solegate-bridge "
static const char *volatile const version = LABEL FIRMWARE_VERSION;

static struct outbox box;

static uint32_t random_word(void) {
    uint32_t word = 0;
    for (unsigned bit = 0; bit < 32; bit++) {
        busy_wait_us_32(10);
        word = word << 1 | (rosc_hw->randombit & 1);
    }
    return word;
}

static uint32_t count_watchdog_resets(void) {
    return watchdog_hw->scratch[0] = watchdog_enable_caused_reboot() ? watchdog_hw->scratch[0] + 1 : 0;
}

static void serve(void) {
    static bool was_on_usb;
    bool on_usb = usb_link_poll();
    if (on_usb != was_on_usb) {
        spi_link_pause();
        outbox_clear(&box);
        was_on_usb = on_usb;
    }
    (on_usb ? usb_link_serve : spi_link_serve)(&box);
}

int main(void) {
    outbox_start(&box, version + sizeof LABEL - 1, random_word(), count_watchdog_resets());
    gpio_init(PIN_LED);
    gpio_set_dir(PIN_LED, GPIO_OUT);
    usb_link_start();
    spi_link_start();
    watchdog_enable(WATCHDOG_MS, true);
    adcs_start();

    for (;;) {
        const struct wire_scan *scan = adcs_take();
        if (scan) {
            outbox_add(&box, scan);
            gpio_put(PIN_LED, box.sequence & 0x40); /* a blink each 0.8 s */
            if (adcs_caught_up()) watchdog_update();
        }
        serve();
    }
}
