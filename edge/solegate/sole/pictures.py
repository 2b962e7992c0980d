"""What each matcher sees, drawn for `solegate explain`."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from solegate.arrays import Floats, Pixels
from solegate.kernel.creases import PATCH, SHAPE
from solegate.sole.imaging import blur
from solegate.sole.matchers import creases, eigenfeet, shape, silhouette, soleprint, toelength
from solegate.sole.sole import PX_PER_MM, Sole
from solegate.sole.toes import find_toes

ORANGE, BLUE = (255, 150, 30), (60, 170, 255)  # told apart by the colour-blind too


def matcher_pictures(sole: Sole) -> dict[str, Pixels]:
    """Draw what the matchers read in a sole. Returns grey or RGB pictures, by title."""
    toes = find_toes(sole)
    kind = f": {toelength.foot_type(toes).capitalize()} foot" if len(toes.tips) == 5 else ""
    contour = silhouette.contour_mm(sole) * PX_PER_MM + sole.centre
    heights = (np.arange(shape.TOE_BANDS, shape.BANDS) + 0.5) * len(sole.mask) / shape.BANDS
    edges = shape.edges_mm(sole) * PX_PER_MM + sole.centre[0]
    dark, skin = creases.crease_map(sole)
    return {
        "Silhouette": _drawn(sole, [contour], [sole.centre]),
        "Shape": _drawn(sole, [[(left, y), (right, y)] for (left, right), y in zip(edges, heights, strict=True)], []),
        f"Toes{kind}": _drawn(sole, [[toelength.hub(sole), tip] for tip in toes.tips], list(toes.valleys)),
        "Soleprint": _stretched(np.sqrt(soleprint.edges(sole))),
        "Eigenfeet": _stretched(eigenfeet.picture(sole).reshape(eigenfeet.SHAPE)),
        "Creases": _stretched((skin * (1 - 0.7 * dark)).astype(np.float32)),
    }


def match_picture(probe: Sole, enrolled: Sole) -> Pixels:
    """The probe in RGB, orange where its creases agree with the enrolled sole's, with each patch's move in blue."""
    (dark, skin), (enrolled_dark, _) = creases.crease_map(probe), creases.crease_map(enrolled)
    moves = creases.moves(creases.describe(probe), creases.describe(enrolled))
    y, x = np.indices(SHAPE)
    move = moves[y // PATCH, x // PATCH]
    moved = np.pad(enrolled_dark, PATCH)[y + move[..., 1] + PATCH, x + move[..., 0] + PATCH]
    agreement = blur(np.where(dark == moved, 1, -1).astype(np.float32) * skin, PATCH / 5).clip(0, 0.5)[..., None] * 1.4
    grey = probe.centred(probe.pixels.astype(np.float32), SHAPE, creases.MAP_PX_PER_MM)[..., None]
    picture: Pixels = (grey + agreement * (np.array(ORANGE) - grey)).astype(np.uint8)
    for row, column in np.argwhere(skin[PATCH // 2 :: PATCH, PATCH // 2 :: PATCH]):
        start = PATCH * np.array([column, row]) + PATCH // 2
        cv2.arrowedLine(picture, start.tolist(), (start + moves[row, column]).tolist(), BLUE, 1, cv2.LINE_AA, 0, 0.3)
    return picture


def _drawn(sole: Sole, lines: list[ArrayLike], dots: list[Floats]) -> Pixels:
    picture = np.dstack([sole.pixels] * 3)
    cv2.polylines(
        picture, [np.round(line).astype(np.int32) for line in map(np.asarray, lines)], True, ORANGE, 2, cv2.LINE_AA
    )
    for x, y in dots:
        cv2.circle(picture, (round(x), round(y)), 5, BLUE, cv2.FILLED, cv2.LINE_AA)
    return picture


def _stretched(image: Floats) -> Pixels:
    return np.asarray(255 * (image - image.min()) / (np.ptp(image) + 1e-6), np.uint8)
