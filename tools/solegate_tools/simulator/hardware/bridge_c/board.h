/* The bridge's memory. It is a mapped file, so the process that scans and the one that reads SPI can share it. */
#pragma once
#include "outbox.h"

struct board {
    struct outbox box;
    uint8_t selected[2]; /* the ADCs' pipeline: the input being converted, and the one after it */
};
