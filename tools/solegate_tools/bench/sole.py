"""From an A4 scan at 600 dpi to a verdict, in a process of its own."""

import multiprocessing
import re
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from solegate.access.matching import first_look
from solegate.access.risk import Risks
from solegate.models.folder import read_model, write_model
from solegate.models.sole import MAX_SCANS_PER_FOOT, SoleModel
from solegate.recognition.gallery import Snapshot
from solegate.recognition.looks import search_soles
from solegate.sole.scan import read_scan
from solegate.sole.soles import find_soles
from solegate_tools.bench.figures import Figure, Floor, best_ms
from solegate_tools.simulator.sole import scan_of, write_scan

PEOPLE = 7
GUESTS = 1000
DPI = 600


def run() -> Iterator[Figure]:
    from solegate_tools.training.sole import train_sole  # not for the process whose memory is measured

    rng = np.random.default_rng(0)
    scans = [[find_soles(scan_of(seed, rng, 300)) for _ in range(MAX_SCANS_PER_FOOT)] for seed in range(PEOPLE)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_model(folder, {"sole": train_sole({str(seed): scans[seed] for seed in range(1, PEOPLE)}, simulated=True)})
        model = SoleModel(read_model(folder))
        templates = [model.template([sole for scan in person for sole in scan]) for person in scans]
        scan = scan_of(0, rng, DPI)
        files = [write_scan(folder / f"scan{suffix}", scan) for suffix in (".pgm", ".jpg")]
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            yield from fresh.submit(_at_the_door, folder, files, templates).result()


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

    cases = [
        (file, case, claims) for file in files for case, claims in (("on a claim", ["0"]), (f"among {GUESTS:,}", []))
    ]
    times_ms = best_ms(*(partial(decide, file, claims) for file, _, claims in cases), rounds=5)
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    floor = Floor.of("Pillow to decode the JPEG", lambda: Image.open(files[-1]).load())
    return [
        *(
            floor.judge(
                f"Both soles, 600 dpi A4 {file.suffix[1:].upper()} to a verdict, {case}",
                ms / 1000,
                4 if claims else 5.5,
            )
            for (file, case, claims), ms in zip(cases, times_ms, strict=True)
        ),
        Figure(f"Soles, peak memory with {GUESTS:,} guests", int(peak_kb) / 1024, "MB", at_most=300),
    ]
