"""Scans of invented soles, for tests and the demo. A seed is a person; `rng` is how they stand this time."""

from pathlib import Path
from typing import Literal

import numpy as np
from numpy.random import Generator
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from solegate.arrays import Pixels
from solegate.sole.scan import Scan
from solegate_tools.simulator.mark import MARK
from solegate_tools.simulator.sole_bed import BED_MM, Placed, scan_bed
from solegate_tools.simulator.sole_others import invent_hand, invent_shoe, invent_sock
from solegate_tools.simulator.sole_skin import invent_sole

Feet = Literal["both", "left", "right"]
NotASole = Literal["empty_bed", "hand", "shoe", "sock", "half_foot"]


def scan_of(seed: int, rng: Generator, dpi: float = 150, feet: Feet = "both", turn_deg: float | None = None) -> Scan:
    """A scan of a person's soles, toes up. It is seen from below, so the right foot is on the left.

    Ridges show from 200 dpi.
    """
    leeway_deg, leeway_mm, apart_mm = (1.5, 1, 106) if feet == "both" else (10, 12, 0)
    placed = [
        Placed(
            invent_sole(seed, left),
            right_mm=(left - 0.5) * apart_mm + rng.uniform(-leeway_mm, leeway_mm),
            down_mm=rng.uniform(-4, 4),
            turn_deg=rng.uniform(-leeway_deg, leeway_deg) if turn_deg is None else turn_deg,
            mirrored=left,
        )
        for left in {"both": (False, True), "left": (True,), "right": (False,)}[feet]
    ]
    return scan_bed(placed, rng, dpi)


def scan_of_other(what: NotASole, rng: Generator, dpi: float = 150) -> Scan:
    """A scan of something that must be refused. `what` is the reason that the refusal should give."""
    if what == "empty_bed":
        return scan_bed([], rng, dpi)
    if what == "half_foot":
        surface, down_mm = invent_sole(int(rng.integers(1 << 30)), False), rng.choice([-0.48, 0.48]) * BED_MM[1]
    else:
        surface, down_mm = {"hand": invent_hand, "shoe": invent_shoe, "sock": invent_sock}[what](rng), 0
    return scan_bed([Placed(surface, rng.uniform(-10, 10), down_mm, rng.uniform(-8, 8), rng.random() < 0.5)], rng, dpi)


def write_scan(path: Path, scan: Scan) -> Path:
    """Save a scan in the format of the path's suffix.

    SANE's `pnm` back end reads .pgm, the only one that holds no resolution.
    """
    (comments := PngInfo()).add_text("Comment", MARK)
    Image.fromarray(scan.pixels).save(path, dpi=(scan.dpi, scan.dpi), compress_level=1, pnginfo=comments)
    return path


def ball_of(seed: int, rng: Generator, dpi: float = 300, side_mm: float = 55, turn_deg: float = 0) -> Pixels:
    """A square of ridges from the ball of a right foot."""
    scan = scan_bed([Placed(invent_sole(seed, False), rng.uniform(-2, 2), rng.uniform(-2, 2), turn_deg)], rng, dpi)
    left, top = ((BED_MM - side_mm) / 2 + np.array([8, -42])) * scan.px_per_mm
    side = round(side_mm * scan.px_per_mm)
    return scan.pixels[round(top) :, round(left) :][:side, :side].copy()
