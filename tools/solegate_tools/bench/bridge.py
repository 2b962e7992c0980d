"""A whole unit behind the bridge at full rate: how soon it opens, its cost at rest, and what it loses when busy.

SOAK_MINUTES=10 makes the soak that long.
"""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from solegate.door.door import POLL_S
from solegate.errors import SolegateError
from solegate.models.folder import read_model, write_model
from solegate.protocol import commands
from solegate.sole.soles import find_soles
from solegate_tools.bench.crowd import Crowd, await_in_step, crowd, sure_stride, type_command
from solegate_tools.bench.figures import Figure, Floor
from solegate_tools.bench.wired_door import LINKS, RELAY, Link, WiredDoor, wired_door
from solegate_tools.client.local_socket import ask
from solegate_tools.client.unit import UnitClient
from solegate_tools.simulator.sole import scan_of, write_scan
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from solegate_tools.training.sole import train_sole

WALKS = 30  # on each link
IDLE_S = 5
DPI = 300
DOOR = f'join = "site/door-1.toml"\nstate_dir = "door-1"\nmodel = "model"\n{RELAY}'


def run() -> Iterator[Figure]:
    site = crowd()
    with site.broker():
        for number, link in enumerate(LINKS):
            with wired_door(site.folder, link, DOOR) as door:
                await_in_step(door.config)
                yield _opening(door, link, range(number * WALKS, (number + 1) * WALKS))
                yield _idle(door, link)
    yield from _soaks(site, float(os.environ.get("SOAK_MINUTES", 0.15)))


def _opening(door: WiredDoor, link: Link, guests: range) -> Figure:
    """The first guests come while the unit, which has just started, still calibrates."""
    waits_s = door.toe_off_to_relay_s([sure_stride(guest) for guest in guests])
    median_ms, worst_ms = 1000 * np.percentile(waits_s, [50, 99])
    note = f"median {median_ms:.0f} ms; {len(waits_s)} openings among 10,000 guests, at walking pace"
    return Figure(f"Toe-off to the relay on {link}, 99th percentile", worst_ms, "ms", at_most=50, note=note)


def _idle(door: WiredDoor, link: Link) -> Figure:
    """The floor is a thread that wakes as often as the door's switches are read, and does nothing."""
    before_s, own_before_s, until = door.cpu_s(), time.thread_time(), time.monotonic() + IDLE_S
    while time.monotonic() < until:
        time.sleep(POLL_S)
    floor, used_s = Floor("only waking", time.thread_time() - own_before_s), door.cpu_s() - before_s
    note = f"{100 * used_s / IDLE_S:.2f}% of a core"
    return floor.judge(f"CPU time of an idle door with a broker, on {link}", used_s, at_most=20, note=note)


def _soaks(site: Crowd, minutes: float) -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    soles = {str(seed): [find_soles(scan_of(seed, rng)) for _ in range(2)] for seed in range(100, 106)}
    with tempfile.TemporaryDirectory() as name:
        folder, parts = Path(name), read_model(site.folder / "model").parts
        write_model(folder / "model", {**parts, "sole": train_sole(soles, simulated=False)})
        write_scan(folder / "enrol.png", scan_of(0, rng, DPI))
        write_scan(folder / "bed.pgm", scan_of(0, rng, DPI))
        scanner = f'device = "pnm:0"\nquick_dpi = {DPI}\nfine_dpi = {DPI}\noptions.filename = "{folder}/bed.pgm"'
        for link in LINKS:
            settings = f'site = "spa"\nunit = "door"\nstate_dir = "{link}"\nmodel = "model"\n[scanner]\n{scanner}'
            with wired_door(folder, link, settings) as door:
                type_command(["enrol", "guest", folder / "enrol.png", "--until", "never", "--config", door.settings])
                yield from _soak(door, f"{minutes:g} min at full rate on {link}", minutes)


def _soak(door: WiredDoor, title: str, minutes: float) -> Iterator[Figure]:
    """Keep a unit busy with back-to-back strides and sole scans, and count its lost samples and its verdicts."""
    end, walks = time.monotonic() + 60 * minutes, 0
    while time.monotonic() < end:
        if door.bridge.has_played:
            door.bridge.play(door.doorway.walk(Walker(walks % 5)))
            walks += 1
        with suppress(SolegateError):
            ask(door.config, commands.Scan())
        time.sleep(0.1)
    wait_for("the last walker", lambda: door.bridge.has_played)
    time.sleep(1)
    health = ask(door.config, commands.Status()).source
    journal = UnitClient(door.config, door.config.name, partial(ask, door.config)).journal(1)
    methods = Counter(message["method"] for message in journal if "decision" in message)
    scans, note = methods.pop("scan", 0), f"{health['blocks']} blocks"
    yield Figure(f"{title}: scans of the mat lost", int(health["lost_scans"]), "", at_most=0, note=note)
    yield Figure(f"{title}: strides with a verdict", methods.total(), "", at_least=walks)
    yield Figure(f"{title}: sole scans with a verdict", scans, "", at_least=1)
