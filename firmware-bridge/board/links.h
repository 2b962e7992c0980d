/* The two ways to the Pi. Each `serve` hands on what it can of the outbox, and never waits. */
#pragma once
#include <stdbool.h>

#include "outbox.h"

void spi_link_start(void);
void spi_link_serve(struct outbox *box);
void spi_link_pause(void);

void usb_link_start(void);
bool usb_link_poll(void); /* true while a program has the port open */
void usb_link_serve(struct outbox *box);
