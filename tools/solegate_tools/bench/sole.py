"""From an A4 scan at 600 dpi to a verdict, and the crease matcher against SIFT."""

import multiprocessing
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from solegate.access.matching import first_look
from solegate.access.risk import Risks
from solegate.models.folder import read_model, write_model
from solegate.models.sole import MAX_SCANS_PER_FOOT, SoleModel
from solegate.recognition.gallery import Snapshot
from solegate.recognition.looks import search_soles
from solegate.sole.matchers import creases
from solegate.sole.scan import read_scan
from solegate.sole.sole import Sole
from solegate.sole.soles import find_soles
from solegate_tools.bench import sift
from solegate_tools.bench.figures import Figure, best_ms, speedup
from solegate_tools.simulator.sole import scan_of, write_scan

PEOPLE = 7
GUESTS = 1000
DPI = 600


def run() -> Iterator[Figure]:
    from solegate_tools.training.sole import train_sole  # not for the process whose memory is measured

    rng = np.random.default_rng(0)
    scans = [[find_soles(scan_of(seed, rng, 300)) for _ in range(MAX_SCANS_PER_FOOT)] for seed in range(PEOPLE)]
    yield from _against_sift([sole for person in scans for scan in person for sole in scan if sole.side == "right"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_model(folder, {"sole": train_sole({str(seed): scans[seed] for seed in range(1, PEOPLE)}, simulated=True)})
        model = SoleModel(read_model(folder))
        templates = [model.template([sole for scan in person for sole in scan]) for person in scans]
        scan = scan_of(0, rng, DPI)
        files = [write_scan(folder / f"scan{suffix}", scan) for suffix in (".pgm", ".jpg")]
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            yield from fresh.submit(_at_the_door, folder, files, templates).result()


def _against_sift(soles: Sequence[Sole]) -> Iterator[Figure]:
    """Time the crease matcher and SIFT on one sole, against its own second scan and against other people's."""
    ours, theirs = [creases.describe(sole) for sole in soles], [sift.describe(sole) for sole in soles]
    for name, peer, at_least in (("OpenCV's", sift.compare, 5), ("our tuned", sift.compare_tuned, 1)):
        yield speedup(
            f"Creases, {len(soles) - 1} pairs, against {name} SIFT and RANSAC",
            lambda: [creases.compare(ours[0], other) for other in ours[1:]],
            partial(_each, peer, theirs),
            at_least,
        )


def _each(compare: Callable[[sift.Keypoints, sift.Keypoints], float], soles: Sequence[sift.Keypoints]) -> list[float]:
    return [compare(soles[0], other) for other in soles[1:]]


def _at_the_door(folder: Path, files: Sequence[Path], templates: Sequence[bytes]) -> list[Figure]:
    """Measure the time from a scan of guest 0 to a verdict, and the peak memory.

    The other guests are copies of the other people, each with two scans of both feet.
    """
    model = SoleModel(read_model(folder))
    guests = [templates[0], *(bytes(bytearray(templates[1 + n % (PEOPLE - 1)])) for n in range(GUESTS - 1))]
    gallery, valid = Snapshot([str(n) for n in range(GUESTS)], np.array(guests, object)), np.ones(GUESTS, np.bool_)

    def decide(file: Path, claims: list[str]) -> None:
        evidence = search_soles(model, model.describe(find_soles(read_scan(file, DPI))), gallery, valid, claims)
        verify, identify = first_look(evidence, Risks())
        if np.flatnonzero(verify if claims else identify).tolist() != [0]:
            raise RuntimeError("the guest was not recognised, so the time means nothing")

    figures = []
    for file in files:
        title = f"Both soles, 600 dpi A4 {file.suffix[1:].upper()} to verdict"
        claim_ms, search_ms = best_ms(partial(decide, file, ["0"]), partial(decide, file, []), rounds=5)
        figures.append(Figure(f"{title}, on a claim", claim_ms, "ms", at_most=250))
        figures.append(Figure(f"{title}, {GUESTS:,} guests", search_ms, "ms", at_most=500))
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return [*figures, Figure(f"Soles, peak memory with {GUESTS:,} guests", int(peak_kb) / 1024, "MB", at_most=400)]
