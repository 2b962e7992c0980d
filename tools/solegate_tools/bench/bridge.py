"""A whole unit behind the bridge's firmware logic at full rate: its cost at rest, and what it loses when busy.

SOAK_MINUTES=10 makes the soak that long. The rig is the tests' own, so this runs from the root of a checkout.
"""

import os
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np

from solegate.errors import SolegateError
from solegate.models.folder import write_model
from solegate.protocol import commands
from solegate.sole.soles import find_soles
from solegate_tools.bench.figures import Figure
from solegate_tools.client.local_socket import ask
from solegate_tools.simulator.sole import scan_of, write_scan
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from solegate_tools.training.sole import train_sole
from tests.support.entrance import Entrance, mat_part

IDLE_S = 10
DPI = 300
Link = Literal["spi", "serial"]
LINKS: tuple[Link, ...] = ("spi", "serial")


def run() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    soles = {str(seed): [find_soles(scan_of(seed, rng)) for _ in range(2)] for seed in range(100, 106)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_model(folder / "model", {"mat": mat_part(), "sole": train_sole(soles, simulated=False)})
        write_scan(folder / "enrol.png", scan_of(0, rng, DPI))
        write_scan(folder / "bed.pgm", scan_of(0, rng, DPI))
        for link in LINKS:
            yield _idle(_entrance(folder, link, "[door]"), link)
        for link in LINKS:
            scanner = f'device = "pnm:0"\nquick_dpi = {DPI}\nfine_dpi = {DPI}\noptions.filename = "{folder}/bed.pgm"'
            entrance = _entrance(folder, link, f"[scanner]\n{scanner}")
            entrance.enrol("guest", Walker(0), [folder / "enrol.png"])
            yield from _soak(entrance, link, float(os.environ.get("SOAK_MINUTES", 0.25)))


def _entrance(folder: Path, link: Link, sections: str) -> Entrance:
    return Entrance(Path(tempfile.mkdtemp(dir=folder)), link, f'model = "{folder}/model"', sections, patient=False)


def _idle(entrance: Entrance, link: Link) -> Figure:
    with entrance.bridge, entrance.running() as unit:
        time.sleep(2)
        before_s = _cpu_s(unit)
        time.sleep(IDLE_S)
        percent = 100 * (_cpu_s(unit) - before_s) / IDLE_S
        blocks = entrance.status().source["blocks"]
    return Figure(
        f"Idle unit with a door, on {link}: share of a core", percent, "%", at_most=2, note=f"{blocks} blocks"
    )


def _cpu_s(process: subprocess.Popen[str]) -> float:
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def _soak(entrance: Entrance, link: Link, minutes: float) -> Iterator[Figure]:
    """Keep a unit busy with back-to-back strides and sole scans, and count its lost samples and its verdicts."""
    with entrance.bridge, entrance.running():
        end, walks = time.monotonic() + 60 * minutes, 0
        while time.monotonic() < end:
            if entrance.bridge.has_played:
                entrance.bridge.play(entrance.doorway.walk(Walker(walks % 5)))
                walks += 1
            with suppress(SolegateError):
                ask(entrance.config, commands.Scan())
            time.sleep(0.1)
        wait_for("the last walker", lambda: entrance.bridge.has_played)
        time.sleep(1)
        health, methods = entrance.status().source, Counter(each["method"] for each in entrance.journal("decision"))
    scans, title = methods.pop("scan", 0), f"{minutes:g} min at full rate on {link}"
    yield Figure(
        f"{title}: scans of the mat lost", int(health["lost_scans"]), "", at_most=0, note=f"{health['blocks']} blocks"
    )
    yield Figure(f"{title}: strides with a verdict", methods.total(), "", at_least=walks)
    yield Figure(f"{title}: sole scans with a verdict", scans, "", at_least=1)
