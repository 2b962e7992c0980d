/* The Pico's GPIO numbers. docs/hardware.md has the other end of each wire. */
#pragma once

enum {
    PIN_ADC_SDO = 0, /* ADC a answers on GP a, from 0 to 10 */
    PIN_ADC_SDI = 11,
    PIN_ADC_SCLK = 12,
    PIN_ADC_CS = 13, /* must follow SCLK: one side-set drives both */
    PIN_PI_SCLK = 18,
    PIN_PI_MISO = 19,
    PIN_PI_READY = 20,
    PIN_LED = 25,
};
