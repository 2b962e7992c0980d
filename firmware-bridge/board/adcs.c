#include "adcs.h"

#include "adcs.pio.h"
#include "hardware/dma.h"
#include "pins.h"

#define ADC_PIO pio0
enum { MACHINE = 0, MACHINE_HZ = adcs_CYCLES * SG_ADC_INPUTS * SG_SCAN_HZ };
_Static_assert(SYS_CLK_HZ % MACHINE_HZ == 0, "a fractional divider would make the sample clock jitter");

static uint32_t commands[SG_ADC_INPUTS];
static struct wire_scan backlog[ADC_BACKLOG_SCANS] __attribute__((aligned(4)));
static unsigned receiver, oldest;

/* Move a buffer to or from the state machine for ever: at each end, a second channel starts the first again. */
static unsigned start_endless_dma(void *const *buffer, size_t size, bool is_tx) {
    unsigned mover = dma_claim_unused_channel(true), restarter = dma_claim_unused_channel(true);
    dma_channel_hw_t *registers = dma_channel_hw_addr(mover);

    dma_channel_config config = dma_channel_get_default_config(mover);
    channel_config_set_read_increment(&config, is_tx);
    channel_config_set_write_increment(&config, !is_tx);
    channel_config_set_dreq(&config, pio_get_dreq(ADC_PIO, MACHINE, is_tx));
    channel_config_set_chain_to(&config, restarter);
    /* The restarter replaces one of these two addresses with the buffer's. */
    dma_channel_configure(mover, &config, &ADC_PIO->txf[MACHINE], &ADC_PIO->rxf[MACHINE], size / 4, false);

    config = dma_channel_get_default_config(restarter);
    channel_config_set_read_increment(&config, false);
    io_rw_32 *trigger = is_tx ? &registers->al3_read_addr_trig : &registers->al2_write_addr_trig;
    dma_channel_configure(restarter, &config, trigger, buffer, 1, true);
    return mover;
}

static void set_up_machine(void) {
    unsigned origin = pio_add_program(ADC_PIO, &adcs_program);
    pio_sm_config config = adcs_program_get_default_config(origin);
    sm_config_set_clkdiv_int_frac8(&config, SYS_CLK_HZ / MACHINE_HZ, 0);
    sm_config_set_sideset_pins(&config, PIN_ADC_SCLK);
    sm_config_set_out_pins(&config, PIN_ADC_SDI, 1);
    sm_config_set_out_shift(&config, false, true, FRAME_BITS);
    sm_config_set_in_pins(&config, PIN_ADC_SDO);
    sm_config_set_in_shift(&config, true, true, 32); /* rightwards, so the earlier clock lands at the lower address */
    pio_sm_init(ADC_PIO, MACHINE, origin, &config);

    uint32_t outputs = 1 << PIN_ADC_SDI | 1 << PIN_ADC_SCLK | 1 << PIN_ADC_CS;
    pio_sm_set_pins_with_mask(ADC_PIO, MACHINE, 1 << PIN_ADC_CS, outputs);
    pio_sm_set_pindirs_with_mask(ADC_PIO, MACHINE, outputs, outputs);
    /* The pads keep their pull-downs, so an absent ADC reads as zeros. */
    for (unsigned pin = PIN_ADC_SDO; pin <= PIN_ADC_CS; pin++) pio_gpio_init(ADC_PIO, pin);
}

void adcs_start(void) {
    /* In RAM, because a DMA read that missed the flash cache would hold up every other channel. */
    static void *const __not_in_flash("adcs") buffers[] = {commands, backlog};
    for (unsigned frame = 0; frame < SG_ADC_INPUTS; frame++) commands[frame] = ads7953_command(frame) << FRAME_BITS;
    set_up_machine();
    start_endless_dma(&buffers[0], sizeof commands, true);
    receiver = start_endless_dma(&buffers[1], sizeof backlog, false);
    pio_sm_set_enabled(ADC_PIO, MACHINE, true);
    while (!adcs_take()) tight_loop_contents(); /* the first scan only fills the ADCs' pipelines */
}

bool adcs_caught_up(void) {
    /* The count falls as each write completes. The address may run ahead of that (erratum RP2040-E12). */
    size_t written = sizeof backlog - 4 * dma_channel_hw_addr(receiver)->transfer_count;
    return written / sizeof *backlog % ADC_BACKLOG_SCANS == oldest;
}

const struct wire_scan *adcs_take(void) {
    if (adcs_caught_up()) return NULL;
    const struct wire_scan *scan = &backlog[oldest];
    oldest = (oldest + 1) % ADC_BACKLOG_SCANS;
    return scan;
}
