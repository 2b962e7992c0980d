"""A small picture of the sole on the principal components of a cohort's, compared by Manhattan distance."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solegate.arrays import Floats
from solegate.sole.imaging import blur
from solegate.sole.matchers.matcher import as_bytes, as_vector, likeness
from solegate.sole.sole import PX_PER_MM, Sole

SHAPE = (256, 128)
PICTURE_PX_PER_MM = 0.75
OUTLINE_MM = 3  # blurred this much, two outlines differ in proportion to the distance between them
FINE_MM, COARSE_MM = 2, 8
SHADING = 0.3  # against 1 for the outline; more does worse on wet glass


def picture(sole: Sole) -> Floats:
    """A small, flattened picture of the sole: its outline, plus the shading of its pads and hollows.

    Every foot is drawn at one scale, and exposure is taken out.
    """
    skin, light = (
        sole.centred(blur(image, 0.5 * PX_PER_MM), SHAPE, PICTURE_PX_PER_MM)
        for image in (sole.mask, np.log1p(sole.pixels, dtype=np.float32))
    )

    def smooth(image: Floats, mm: float) -> Floats:
        return blur(image, mm * PICTURE_PX_PER_MM)

    fine, coarse = smooth(skin, FINE_MM) + 1e-3, smooth(skin, COARSE_MM) + 1e-3  # so that the bed is not averaged in
    shading = skin * (smooth(light, FINE_MM) / fine - smooth(light, COARSE_MM) / coarse)
    shading /= np.sqrt(smooth(shading**2, COARSE_MM) / coarse + 1e-5)
    return (smooth(skin, OUTLINE_MM) + SHADING * smooth(shading, FINE_MM)).ravel()


@dataclass(frozen=True)
class Eigenfeet:
    project: Callable[[Floats], Floats]  # the ONNX graph: (soles, pixels) to (soles, components)

    def describe(self, sole: Sole) -> bytes:
        return as_bytes(self.project(picture(sole)[None]))

    @staticmethod
    def compare(probe: bytes, enrolled: bytes) -> float:
        return likeness(np.abs(as_vector(probe) - as_vector(enrolled)).sum())
