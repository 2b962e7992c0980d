"""The ADC bridge as the Pi sees it: its blocks, its two links and its bootloader."""
