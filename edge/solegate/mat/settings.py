"""The `[mat]` section of a unit's settings."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from solegate.gpio import Pin
from solegate.mat.bridge.settings import USB_PORT, BridgeSettings
from solegate.mat.geometry import Geometry
from solegate.schema import ANY_CASE, SettingsPath, Strict


class SecondPair(Strict):
    """The pair of mats that makes a lane. Its bridge is on USB, because a bridge cannot share an SPI bus."""

    usb_port: SettingsPath = USB_PORT  # a replay needs none
    run_pin: Pin = 20
    bootsel_pin: Pin = 21


class MatSettings(Strict):
    source: Annotated[Literal["replay", "spi", "serial"], ANY_CASE]
    path: SettingsPath | None = None  # the recording, or the device if it is not the usual one
    speed: float = Field(1, ge=0)  # of a replay; 0 is as fast as possible
    geometry: Geometry = Field(default_factory=Geometry)  # of each pair
    bridge: BridgeSettings = Field(default_factory=BridgeSettings)
    second_pair: SecondPair | None = None

    @property
    def pairs(self) -> int:
        return 2 if self.second_pair else 1

    @property
    def usb_port(self) -> Path:
        return self.path if self.path and self.source == "serial" else self.bridge.usb_port

    @property
    def pins(self) -> list[int]:
        """The Pi's pins that go to the bridges."""
        second = [self.second_pair.run_pin, self.second_pair.bootsel_pin] if self.second_pair else []
        return [*self.bridge.pins.values(), *second]

    def by_bridge(self) -> list["MatSettings"]:
        """For each pair, the settings that it would have by itself."""
        first = self.model_copy(update={"second_pair": None})
        if self.second_pair is None:
            return [first]
        bridge = self.bridge.model_copy(update=dict(self.second_pair))
        return [first, first.model_copy(update={"source": "serial", "path": None, "bridge": bridge})]

    @model_validator(mode="after")
    def _replay_has_a_recording(self) -> Self:
        if self.source == "replay" and self.path is None:
            raise ValueError("needs a path, because its source is a replay")
        return self

    @model_validator(mode="after")
    def _bridges_can_be_told_apart(self) -> Self:
        if self.second_pair is None or self.source == "replay":
            return self
        if len({self.usb_port, self.second_pair.usb_port} - {USB_PORT}) < 2:
            raise ValueError(
                "has two bridges, and USB gives them one name. Set bridge.usb_port and second_pair.usb_port to "
                "their own ports in /dev/serial/by-path"
            )
        if twice := [pin for pin in self.pins if self.pins.count(pin) > 1]:
            raise ValueError(f"uses GPIO {twice[0]} twice. Give each bridge its own pins")
        return self
