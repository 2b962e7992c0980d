"""Minutiae against NIST's NBIS: speed on simulated prints, and accuracy on a folder of real ones.

    python -m solegate_tools.bench.minutiae FOLDER

FOLDER holds a database of the Fingerprint Verification Competition: images at 500 dpi, named FINGER_IMPRESSION.tif.
"""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from solegate.arrays import Pixels
from solegate.sole.ball import SIDE_MM
from solegate.sole.matchers.minutiae import compare, read_ball
from solegate.sole.ridges.extract import find_minutiae
from solegate.sole.ridges.match import match_minutiae
from solegate_tools.bench.figures import Figure, speedup
from solegate_tools.evaluation.metrics import Comparisons, equal_error_rate
from solegate_tools.simulator.sole import ball_of

DPI = 500  # what NBIS is made for


@dataclass(frozen=True)
class System:
    name: str
    extract: Callable[[Pixels], Any]
    match: Callable[[Any, Any], float]


def systems() -> list[System]:
    """The systems to compare: ours, and NBIS if it is installed. It has no build for a Pi."""
    ours = System("Solegate", partial(find_minutiae, dpi=DPI), match_minutiae)
    if not find_spec("nbis"):
        return [ours]
    import nbis

    bare = {"min_quality": 0, "get_center": False, "check_fingerprint": False, "compute_nfiq2": False, "ppi": DPI}
    extractor = nbis.new_nbis_extractor(nbis.NbisExtractorSettings(**bare))

    def extract(pixels: Pixels) -> Any:
        return extractor.extract_minutiae(cv2.imencode(".pgm", pixels)[1].tobytes())  # it reads only files

    return [ours, System("NBIS", extract, lambda a, b: a.compare(b))]


def run() -> Iterator[Figure]:
    """Time what a door does with a ball. NBIS gets the same image, and none of our limits on turn and shift."""
    rng = np.random.default_rng(0)
    # NBIS finds nothing in a flatbed's faint ridges until their contrast is stretched.
    balls = [np.asarray(cv2.equalizeHist(ball_of(seed, rng, DPI, SIDE_MM)), np.uint8) for seed in (1, 1, 2)]
    ours = System("Solegate", partial(read_ball, dpi=DPI, mask=np.ones(balls[0].shape, np.bool_)), compare)
    for peer in systems()[1:]:
        extractions = [partial(system.extract, balls[0]) for system in (ours, peer)]
        yield speedup(f"Minutiae of a ball, against {peer.name}", extractions[0], extractions[1])
        for whose, other in (("its own", balls[1]), ("a stranger's", balls[2])):
            matches = [partial(each.match, each.extract(balls[0]), each.extract(other)) for each in (ours, peer)]
            yield speedup(f"Matching a ball with {whose}, against {peer.name}", matches[0], matches[1])


def measure(system: System, paths: list[Path]) -> str:
    """Match every pair of images once, and return a line with the system's equal error rate and speed."""
    images = [np.asarray(Image.open(path).convert("L")) for path in paths]
    _, fingers = np.unique([path.stem.rpartition("_")[0] for path in paths], return_inverse=True)
    first, second = np.triu_indices(len(paths), 1)
    started = time.process_time()
    prints = [system.extract(image) for image in images]
    extracted = time.process_time()
    scores = np.array([system.match(prints[a], prints[b]) for a, b in zip(first, second, strict=True)], np.float32)
    match_ms = 1000 * (time.process_time() - extracted) / len(scores)
    speed = f"{1000 * (extracted - started) / len(paths):.1f} ms to extract, {match_ms:.2f} ms to match"
    error = equal_error_rate(Comparisons(scores, fingers[first], fingers[second]))
    return f"{system.name}: EER {error} over {len(scores)} pairs, {speed}"


if __name__ == "__main__":
    found = sorted(Path(sys.argv[1]).glob("*_*.tif")) if len(sys.argv) == 2 else []
    if not found:
        sys.exit(__doc__)
    cv2.setNumThreads(1)
    for each in systems():
        print(measure(each, found))
