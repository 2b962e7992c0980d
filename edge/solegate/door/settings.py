"""The settings of a door, its readers and its controller. The default pins are those of docs/hardware.md."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from solegate.access.cards import CardFormat
from solegate.gpio import Pin
from solegate.schema import ANY_CASE, SettingsPath, Strict

SPI_PINS = range(7, 12)
PULLED_UP_AT_BOOT = range(9)


class TurnstileSettings(Strict):
    passage_pin: Pin = 13  # a dry contact, to ground for a moment at each passage
    pulse_s: float = Field(0.3, ge=0.05, le=2)
    gap_s: float = Field(0.3, ge=0.05, le=2)  # before a pulse: since the last one, and since a passage
    wait_s: float = Field(8, ge=3, le=60)  # how long it stays released, as set on its own board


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
    turnstile: TurnstileSettings | None = None

    @property
    def pins(self) -> dict[str, int]:
        settings = [*self, *(self.turnstile or ())]
        return {name: pin for name, pin in settings if name.endswith("_pin") and pin is not None}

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
        if self.turnstile and self.contact_pin is not None:
            raise ValueError("has both a turnstile and a door's contact_pin. Remove the contact_pin")
        if self.longer_open_s < self.open_s:
            raise ValueError("has a longer_open_s that is shorter than open_s. Raise it")
        return self


class OsdpSettings(Strict):
    """A serial line. Its address and its secure channel matter only if it speaks OSDP."""

    path: SettingsPath  # best a name under /dev/serial/by-id, which survives a replug
    baud: int = Field(9600, ge=300, le=1_000_000)
    address: int = Field(0, ge=0, le=126)
    secure: bool = True


class WristbandSettings(OsdpSettings):
    protocol: Annotated[Literal["serial", "text", "osdp"], ANY_CASE] = "serial"  # "text" looks for no checksum

    @model_validator(mode="after")
    def _speaks_osdp_if_it_has_its_settings(self) -> Self:
        if self.protocol != "osdp" and (of_osdp := sorted(self.model_fields_set & {"address", "secure"})):
            raise ValueError(f'has {of_osdp[0]}, which is only for OSDP. Remove it, or add protocol = "osdp"')
        return self


class ControllerSettings(OsdpSettings):
    format: Annotated[CardFormat, ANY_CASE] = "wiegand26"
    lights_green: bool = True  # when it opens. If not, every card that is reported counts as an entry.
