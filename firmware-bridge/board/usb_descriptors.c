/* With these names and no serial number, udev calls the port /dev/serial/by-id/usb-Solegate_Bridge-if00. */
#include "tusb.h"

enum { LANGUAGES, MANUFACTURER, PRODUCT };
enum { NOTIFY_ENDPOINT = 0x81, OUT_ENDPOINT = 0x02, IN_ENDPOINT = 0x82, CURRENT_MA = 100 };

const uint8_t *tud_descriptor_device_cb(void) {
    static const tusb_desc_device_t device = {
        .bLength = sizeof device,
        .bDescriptorType = TUSB_DESC_DEVICE,
        .bcdUSB = 0x0200,
        .bDeviceClass = TUSB_CLASS_MISC,
        .bDeviceSubClass = MISC_SUBCLASS_COMMON,
        .bDeviceProtocol = MISC_PROTOCOL_IAD,
        .bMaxPacketSize0 = CFG_TUD_ENDPOINT0_SIZE,
        .idVendor = 0x2e8a, /* the Pico SDK's own pair for a serial port */
        .idProduct = 0x000a,
        .bcdDevice = 0x0100,
        .iManufacturer = MANUFACTURER,
        .iProduct = PRODUCT,
        .bNumConfigurations = 1,
    };
    return (const uint8_t *)&device;
}

const uint8_t *tud_descriptor_configuration_cb(uint8_t index) {
    (void)index;
    static const uint8_t configuration[] = {
        TUD_CONFIG_DESCRIPTOR(1, 2, 0, TUD_CONFIG_DESC_LEN + TUD_CDC_DESC_LEN, 0, CURRENT_MA),
        TUD_CDC_DESCRIPTOR(0, 0, NOTIFY_ENDPOINT, 8, OUT_ENDPOINT, IN_ENDPOINT, 64),
    };
    return configuration;
}

const uint16_t *tud_descriptor_string_cb(uint8_t index, uint16_t language) {
    (void)language;
    static const uint16_t *const texts[] = {
        [LANGUAGES] = u"\u0409" /* English */, [MANUFACTURER] = u"Solegate", [PRODUCT] = u"Bridge"};
    static uint16_t descriptor[16];
    if (index >= TU_ARRAY_SIZE(texts)) return NULL;
    unsigned words = 1;
    for (const uint16_t *letter = texts[index]; *letter; letter++) descriptor[words++] = *letter;
    descriptor[0] = TUSB_DESC_STRING << 8 | 2 * words;
    return descriptor;
}
