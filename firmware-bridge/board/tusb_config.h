#pragma once

#define CFG_TUD_ENABLED 1
#define CFG_TUD_CDC 1
#define CFG_TUD_CDC_RX_BUFSIZE 1024
#define CFG_TUD_CDC_TX_BUFSIZE 4096 /* over a block */
#define CFG_TUD_CDC_EP_BUFSIZE 1024 /* the interrupt sends this much without the main loop */
