#include "hardware/dma.h"
#include "links.h"
#include "pins.h"
#include "spi_link.pio.h"

#define LINK_PIO pio1
enum { MACHINE = 0 };

static unsigned sender;
static size_t lent; /* bytes that the DMA has been given, and that the outbox has not got back */

static void start_machine(void) {
    unsigned origin = pio_add_program(LINK_PIO, &spi_link_program);
    pio_sm_config config = spi_link_program_get_default_config(origin);
    sm_config_set_in_pins(&config, PIN_PI_SCLK);
    sm_config_set_jmp_pin(&config, PIN_PI_SCLK);
    sm_config_set_out_pins(&config, PIN_PI_MISO, 1);
    sm_config_set_out_shift(&config, false, false, 8); /* the bus copies a written byte to all four lanes */
    pio_sm_init(LINK_PIO, MACHINE, origin, &config);
    pio_sm_exec(LINK_PIO, MACHINE, pio_encode_set(pio_x, 0));
    pio_sm_set_consecutive_pindirs(LINK_PIO, MACHINE, PIN_PI_MISO, 1, true);
    pio_gpio_init(LINK_PIO, PIN_PI_MISO);
    pio_gpio_init(LINK_PIO, PIN_PI_SCLK);
    gpio_pull_up(PIN_PI_SCLK); /* where mode 3 rests */
    pio_sm_set_enabled(LINK_PIO, MACHINE, true);
}

void spi_link_start(void) {
    start_machine();
    gpio_init(PIN_PI_READY);
    gpio_set_dir(PIN_PI_READY, GPIO_OUT);

    sender = dma_claim_unused_channel(true);
    dma_channel_config config = dma_channel_get_default_config(sender);
    channel_config_set_transfer_data_size(&config, DMA_SIZE_8);
    channel_config_set_dreq(&config, pio_get_dreq(LINK_PIO, MACHINE, true));
    dma_channel_configure(sender, &config, &LINK_PIO->txf[MACHINE], NULL, 0, false);
}

/* The DMA is only ever given whole blocks, so the FIFO cannot run dry inside one. */
void spi_link_serve(struct outbox *box) {
    if (lent) {
        size_t left = dma_channel_hw_addr(sender)->transfer_count;
        outbox_sent(box, lent - left);
        lent = left;
    }
    if (!lent && !dma_channel_is_busy(sender)) {
        const uint8_t *bytes;
        lent = outbox_peek(box, &bytes);
        if (lent) dma_channel_transfer_from_buffer_now(sender, bytes, lent);
    }
    gpio_put(PIN_PI_READY, lent);
}

void spi_link_pause(void) {
    dma_channel_abort(sender);
    lent = 0;
    gpio_put(PIN_PI_READY, false);
}
