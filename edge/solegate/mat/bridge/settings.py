"""The `[mat.bridge]` section of a unit's settings. The defaults suit the wiring in docs/hardware.md."""

from pathlib import Path

from pydantic import Field

from solegate.gpio import Pin
from solegate.schema import SettingsPath, Strict

USB_PORT = Path("/dev/serial/by-id/usb-Solegate_Bridge-if00")  # of any bridge: they have no serial number


class BridgeSettings(Strict):
    # The stream is 3.44 Mbit/s, and the firmware needs 11 of its own cycles for each bit.
    spi_hz: int = Field(8_000_000, ge=5_000_000, le=10_000_000)
    ready_pin: Pin = 25
    # Together these force a bridge whose firmware hangs into its bootloader.
    run_pin: Pin = 23
    bootsel_pin: Pin = 24
    usb_port: SettingsPath = USB_PORT
    boot_drive: SettingsPath = Path("/dev/disk/by-id/usb-RPI_RP2_*-part1")  # the name may be a pattern

    @property
    def pins(self) -> dict[str, int]:
        return {"ready_pin": self.ready_pin, "run_pin": self.run_pin, "bootsel_pin": self.bootsel_pin}
