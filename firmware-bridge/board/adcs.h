/* PIO and DMA scan the ADCs on the crystal's time, whatever the processor is doing. */
#pragma once
#include <stdbool.h>

#include "ads7953.h"

enum { ADC_BACKLOG_SCANS = 48, ADC_BACKLOG_MS = ADC_BACKLOG_SCANS * 1000 / SG_SCAN_HZ };

void adcs_start(void);

/* The oldest scan not yet taken, or NULL. It is overwritten ADC_BACKLOG_MS after it began. */
const struct wire_scan *adcs_take(void);
bool adcs_caught_up(void);
