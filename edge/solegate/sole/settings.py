"""The `[scanner]` section of a unit's settings."""

from dataclasses import dataclass
from typing import Self

from pydantic import Field, model_validator

from solegate.schema import Strict

_VIRTUAL_BACKENDS = ("pnm", "test")  # SANE's file reader and its pattern generator
_RELAYING_BACKENDS = ("dll", "net")  # these stand for other back ends, which might be virtual
_OWN_OPTIONS = ("resolution", "depth", "l", "t", "x", "y")


@dataclass(frozen=True)
class Area:
    """A rectangle on the glass, measured from the top left corner of a whole scan."""

    left_mm: float
    top_mm: float
    width_mm: float
    height_mm: float


class ScannerSettings(Strict):
    # A SANE back end ("genesys"), whose one scanner is used, or a device's whole name ("pnm:0").
    device: str = Field("hp3500", pattern=r"^[a-z0-9_]+(:[^\x00-\x1f]+)?$")
    options: dict[str, str | bool | int | float] = Field(default_factory=dict)  # named as in `scanimage -A`
    quick_dpi: int = Field(150, ge=75, le=600)
    fine_dpi: int = Field(600, ge=75, le=1200)
    timeout_s: float = Field(60, gt=0, le=600)  # of one scan, with the lamp's warm-up

    @property
    def backend(self) -> str:
        return self.device.partition(":")[0]

    @property
    def real(self) -> bool:
        """Whether its images come from a foot on glass. Only such a scanner may drive a relay."""
        return self.backend not in _VIRTUAL_BACKENDS

    @model_validator(mode="after")
    def _can_scan(self) -> Self:
        if self.backend in _RELAYING_BACKENDS:
            raise ValueError(f"cannot use SANE's {self.backend} back end: name the scanner's own, such as genesys")
        if taken := [name for name in self.options if name in _OWN_OPTIONS]:
            raise ValueError(f"cannot have {taken[0]} among its options, because the unit sets that for each scan")
        if self.backend == "pnm" and self.quick_dpi != self.fine_dpi:
            raise ValueError("reads a file, so quick_dpi and fine_dpi must both be that file's resolution")
        return self
