"""What a recogniser tells the gate."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:  # the protocol names modalities, and a client loads no numpy
    from solegate.arrays import Floats

Modality = Literal["mat", "sole"]
MODALITIES: tuple[Modality, ...] = ("mat", "sole")


@dataclass(frozen=True)
class Evidence:
    """One capture, or several scored jointly, against each guest of a gallery.

    `rarity` is the calibrated form of `score`: an impostor scores this high once in 10**rarity comparisons.
    It is 0 for a guest who was not compared.
    """

    score: "Floats"
    rarity: "Floats"
