"""From a scan to its soles. It needs no model."""

from collections.abc import Sequence

import numpy as np

from solegate.sole import segment
from solegate.sole.align import align
from solegate.sole.ball import ball_outline_mm, with_ridges
from solegate.sole.imaging import Sink, discard, shrink
from solegate.sole.refusal import flaw, refusal
from solegate.sole.scan import MM_PER_INCH, Scan
from solegate.sole.settings import Area
from solegate.sole.sole import Sole
from solegate.sole.threads import for_each_foot

WORKING_PX_PER_MM = 4


def find_soles(scan: Scan, sink: Sink = discard) -> list[Sole]:
    """Find one sole or a pair in a scan, the larger first. Raises PoorCapture if there is no whole bare sole."""
    bed_mm = scan.pixels.shape[1] / scan.px_per_mm, scan.pixels.shape[0] / scan.px_per_mm
    if min(bed_mm) < 10:
        raise refusal("empty_bed")
    scan = scan.coarsened()
    small = Scan(shrink(scan.pixels, WORKING_PX_PER_MM / scan.px_per_mm), WORKING_PX_PER_MM * MM_PER_INCH)
    sink("Scan", small.pixels)
    masks = segment.segment(shrink(small.pixels, segment.PX_PER_MM / WORKING_PX_PER_MM), sink)
    if not masks:
        raise refusal("empty_bed")
    sink("Mask", np.any(masks, axis=0))
    found = for_each_foot(lambda mask: with_ridges(align(small, mask, segment.PX_PER_MM), scan), masks)
    for sole in found:
        sink(f"Aligned as a {sole.side} foot", sole.pixels)
    return _bare_and_whole(found, bed_mm)


def ball_area(soles: Sequence[Sole]) -> Area:
    """The part of the glass to scan again, finely, for the ridges."""
    points_mm = np.concatenate([ball_outline_mm(sole) for sole in soles]).clip(min=0)
    return Area(*points_mm.min(axis=0).tolist(), *np.ptp(points_mm, axis=0).tolist())


def with_ball(soles: Sequence[Sole], ball_scan: Scan, area: Area) -> list[Sole]:
    """The soles of a quick scan, with the ridges from a fine scan of `ball_area`."""
    scan = ball_scan.coarsened()
    return for_each_foot(lambda sole: with_ridges(sole, scan, (area.left_mm, area.top_mm)), soles)


def _bare_and_whole(found: Sequence[Sole], bed_mm: tuple[float, float]) -> list[Sole]:
    """Keep the whole, bare soles, whatever lies beside them. Raises PoorCapture for none, or for two of one side."""
    flaws = for_each_foot(lambda sole: flaw(sole, bed_mm), found)
    soles = [sole for sole, reason in zip(found, flaws, strict=True) if reason is None]
    if flaws[0] and not soles:
        raise refusal(flaws[0])
    if len({sole.side for sole in soles}) < len(soles):
        raise refusal("two_people")
    return soles
