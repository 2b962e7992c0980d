"""The `[mat]` section of a unit's settings."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from solegate.mat.bridge.settings import BridgeSettings
from solegate.mat.geometry import Geometry
from solegate.schema import ANY_CASE, SettingsPath, Strict


class MatSettings(Strict):
    source: Annotated[Literal["replay", "spi", "serial"], ANY_CASE]
    path: SettingsPath | None = None  # the recording, or the device if it is not the usual one
    speed: float = Field(1, ge=0)  # of a replay; 0 is as fast as possible
    geometry: Geometry = Field(default_factory=Geometry)
    bridge: BridgeSettings = Field(default_factory=BridgeSettings)

    @model_validator(mode="after")
    def _replay_has_a_recording(self) -> Self:
        if self.source == "replay" and self.path is None:
            raise ValueError("needs a path, because its source is a replay")
        return self
