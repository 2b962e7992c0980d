"""The `[mat]` section of a unit's settings."""

from typing import Literal, Self

from pydantic import Field, model_validator

from solegate.mat.geometry import Geometry
from solegate.schema import SettingsPath, Strict


class MatSettings(Strict):
    source: Literal["replay", "spi", "serial"]
    path: SettingsPath | None = None  # the recording, or the device if it is not the usual one
    speed: float = Field(1, ge=0)  # of a replay; 0 is as fast as possible
    geometry: Geometry = Field(default_factory=Geometry)

    @model_validator(mode="after")
    def _replay_has_a_recording(self) -> Self:
        if self.source == "replay" and self.path is None:
            raise ValueError("needs a path, because its source is a replay")
        return self
