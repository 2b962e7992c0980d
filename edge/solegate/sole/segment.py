"""Where on the bed something lies, and which pixels belong to which foot."""

from itertools import product

import cv2
import numpy as np

from solegate.arrays import Floats, Indices, Mask, Pixels
from solegate.sole.imaging import Sink, depth, disc, opened, regions

PX_PER_MM = 2
MIN_CONTRAST = 20  # grey levels between skin and bed
NARROWEST_BED_MM = 200  # A4 is 210
MIN_BODY_MM2 = 2000  # a heel alone
MIN_TOE_MM2 = 40
TOE_REACH_MM = 30  # a toe whose neck is in shadow stands this far from the ball at most
WIDEST_FOOT = 0.54  # width over length; real feet reach 0.45


def segment(pixels: Pixels, sink: Sink) -> list[Mask]:
    """A mask for each foot, or whatever else is that large."""
    contrast = _against_bed(pixels)
    sink("Contrast with the bed", contrast)
    level, _ = cv2.threshold(contrast, 0, 1, cv2.THRESH_OTSU)
    skin = float(np.median(contrast[contrast >= level]))
    if skin < MIN_CONTRAST:
        return []
    lit = _without_strips(_binarise(contrast, skin))
    parts = regions(lit, MIN_TOE_MM2 * PX_PER_MM**2)
    bodies = [part for part in parts if _is_body(part)]
    toes = [part for part in parts[len(bodies) :] if _is_toe(part)]
    return [foot for body in _join(bodies, toes) for foot in _separate(body, contrast, skin)]


def _against_bed(pixels: Pixels) -> Pixels:
    """Each pixel's contrast with the bed, without dust and glints.

    The bed becomes 0, whether it was dark, a white lid or streaked with room light.
    """
    rim = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]))
    darkest, brightest = np.percentile(pixels[::4, ::4], [3, 97])
    if rim > 128 and rim - darkest > brightest - rim:
        pixels = ~pixels
    clean = np.asarray(cv2.morphologyEx(pixels, cv2.MORPH_OPEN, disc(1.5 * PX_PER_MM)), np.uint8)
    if min(clean.shape) < NARROWEST_BED_MM * PX_PER_MM:  # cropped to the foot, which may fill a row from end to end
        return _above(clean, np.percentile(clean, 10).astype(np.uint8))
    for _ in ("columns", "rows"):
        clean = _above(clean, _bed_by_column(clean)).T
    return np.ascontiguousarray(clean)


def _bed_by_column(pixels: Pixels) -> Pixels:
    """Estimate the bed's grey level in each column, from its darkest pixels.

    Feet may cover nearly all of a column, but not at the rim, which is where room light gets in.
    """
    ranked, rim = np.sort(pixels, axis=0, kind="stable"), 20 * PX_PER_MM
    anywhere, at_rim = ranked[len(ranked) // 100], ranked[len(ranked) // 10]
    return np.concatenate([at_rim[:rim], anywhere[rim:-rim], at_rim[-rim:]])


def _above(pixels: Pixels, bed: Pixels | np.uint8) -> Pixels:
    return np.asarray(np.maximum(pixels, bed) - bed)


def _binarise(contrast: Pixels, skin: float) -> Mask:
    """Mark the skin. Thresholds find what is surely skin or bed, and between them edges decide, not exposure."""
    sure_skin, sure_bed = opened(contrast > 0.45 * skin, 2 * PX_PER_MM), contrast < 0.15 * skin
    return np.equal(_flood(contrast, sure_skin + 2 * sure_bed), 1)


def _flood(contrast: Pixels, seeds: Indices) -> Indices:
    """Grow numbered seeds until they meet at edges. OpenCV's watershed gives up the rim, hence the padding."""
    colour = cv2.cvtColor(np.pad(contrast, 1), cv2.COLOR_GRAY2BGR)
    return np.asarray(cv2.watershed(colour, np.pad(seeds, 1).astype(np.int32)), np.intp)[1:-1, 1:-1]


def _without_strips(lit: Mask) -> Mask:
    """Remove strips of room light and trouser hems, which are thinner than a toe's pad and longer than its neck."""
    thin = opened(lit & ~opened(np.pad(lit, 1), 6 * PX_PER_MM)[1:-1, 1:-1], PX_PER_MM)
    for part in regions(thin, MIN_TOE_MM2 * PX_PER_MM**2):
        if _sides_mm(part)[1] > 40:
            lit = lit & ~part
    return opened(lit, 3 * PX_PER_MM)


def _is_body(part: Mask) -> bool:
    return int(np.count_nonzero(part)) >= MIN_BODY_MM2 * PX_PER_MM**2


def _is_toe(part: Mask) -> bool:
    return _sides_mm(part)[1] < 70


def _sides_mm(mask: Mask) -> tuple[float, float]:
    """The width and length of the smallest rectangle round the mask."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    sides = cv2.minAreaRect(np.concatenate(contours))[1]
    return min(sides) / PX_PER_MM, max(sides) / PX_PER_MM


def _join(bodies: list[Mask], toes: list[Mask]) -> list[Mask]:
    """Give each loose toe a neck to the nearest body."""
    if not bodies or not toes:
        return bodies
    distances = [depth(~body) for body in bodies]
    for toe in toes:
        nearest = int(np.argmin([distance[toe].mean() for distance in distances]))
        gap = distances[nearest][toe].min()
        if gap < TOE_REACH_MM * PX_PER_MM:
            neck = distances[nearest] + depth(~toe) <= gap + PX_PER_MM
            bodies[nearest] = bodies[nearest] | toe | neck
    return [regions(body, 0)[0] for body in bodies]


def _separate(body: Mask, contrast: Pixels, skin: float) -> list[Mask]:
    """Split a region that is too wide for one foot into two feet, if it can be split.

    Feet that touch curve away from the glass where they meet, and a rising threshold finds that dark line. The cut then
    follows the strongest edge near the line midway between their axes.
    """
    width_mm, length_mm = _sides_mm(body)
    if width_mm < WIDEST_FOOT * length_mm:
        return [body]
    for contact_mm, share in product((16, 44), (0.4, 0.55, 0.7, 0.85)):
        bright = opened(body & (contrast > share * skin), contact_mm / 2 * PX_PER_MM)
        cores = regions(bright, np.count_nonzero(body) / 6)
        if len(cores) == 2:
            off_midline_mm = (_from_axis(cores[1]) - _from_axis(cores[0])) / 2 / PX_PER_MM
            owner = _flood(contrast, (off_midline_mm > 8) + 2 * (off_midline_mm < -8))
            return [foot for n in (1, 2) for foot in regions(opened(body & (owner == n), 2 * PX_PER_MM), 100)[:1]]
    return [body]


def _from_axis(mask: Mask) -> Floats:
    """How far each pixel of the image lies from the mask's long axis."""
    along_y, along_x, centre_y, centre_x = cv2.fitLine(np.argwhere(mask)[::10], cv2.DIST_L2, 0, 0.01, 0.01).ravel()
    y, x = np.indices(mask.shape, np.float32, sparse=True)
    return np.asarray(np.abs((x - centre_x) * along_y - (y - centre_y) * along_x))
