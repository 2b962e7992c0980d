"""The `[door]` and `[wristband]` sections of a unit's settings. The default pins are those of docs/hardware.md."""

from typing import Self

from pydantic import Field, model_validator

from solegate.gpio import Pin
from solegate.schema import SettingsPath, Strict

SPI_PINS = range(7, 12)
PULLED_UP_AT_BOOT = range(9)


class DoorSettings(Strict):
    open_s: float = Field(3, gt=0, le=60)
    longer_open_s: float = Field(10, gt=0, le=120)  # for a guest who needs more time
    held_s: float = Field(20, gt=0, le=3600)  # how long the door may stand open once the lock is back on

    relay_pin: Pin = 17  # high releases the lock
    heartbeat_pin: Pin = 27  # toggles while the relay is on, for the monostable that drops it if we hang
    green_pin: Pin = 22
    amber_pin: Pin = 26
    red_pin: Pin = 16
    buzzer_pin: Pin = 12
    exit_pin: Pin = 5  # a button, to ground while pressed
    scan_pin: Pin = 6
    # These two are loops that open on alarm. An unwired one would be an alarm, so they have no default.
    contact_pin: Pin | None = None
    fire_pin: Pin | None = None

    @property
    def pins(self) -> dict[str, int]:
        return {name: pin for name, pin in self if name.endswith("_pin") and pin is not None}

    @model_validator(mode="after")
    def _is_safe_to_wire(self) -> Self:
        users: dict[int, str] = {}
        for name, pin in self.pins.items():
            if pin in SPI_PINS:
                raise ValueError(f"has {name} on GPIO {pin}, which belongs to SPI. Choose another pin")
            if users.setdefault(pin, name) != name:
                raise ValueError(f"has both {users[pin]} and {name} on GPIO {pin}. Move one of them")
        if self.relay_pin in PULLED_UP_AT_BOOT:
            raise ValueError(f"has relay_pin on GPIO {self.relay_pin}, which is high at boot. Use one from 12 to 27")
        if self.longer_open_s < self.open_s:
            raise ValueError("has a longer_open_s that is shorter than open_s. Raise it")
        return self


class WristbandSettings(Strict):
    path: SettingsPath  # best a name under /dev/serial/by-id, which survives a replug
    baud: int = Field(9600, ge=300, le=1_000_000)
