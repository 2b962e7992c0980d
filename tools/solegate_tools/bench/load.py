"""Decisions at a door with 10,000 guests, while it imports 10,000 more, serves a new door, and is backed up."""

import os
import shutil
import time
import tty
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from threading import Event, Thread

import numpy as np

from solegate.config import Config
from solegate.protocol import commands
from solegate_tools.bench.crowd import GUESTS, Crowd, await_in_step, crowd, record_walks, type_command, unit_process
from solegate_tools.bench.figures import Figure
from solegate_tools.bench.floors import stored_record
from solegate_tools.client import local_socket
from solegate_tools.client.unit import UnitClient

MEMBERS = 10_000
TAPS_PER_S = 10
DEADLINE_MS = 20  # what is left of the 50 ms from toe-off to the relay, once the last samples have been read


def run() -> Iterator[Figure]:
    site = crowd()
    desk = ["--config", site.folder / "site/desk.toml", "--unit", "door-1"]
    members = _write_members(site.folder / "members.csv")
    with site.broker(), ExitStack() as stack:
        door = stack.enter_context(_busy_door(site, "door-1", copy_of="door-1"))
        await_in_step(door)
        floor = stored_record().times(MEMBERS)
        seconds, latencies = _timed(door, lambda: type_command(["guests", "import", members, *desk]))
        yield floor.judge("10,000 members imported from a desk", seconds, at_most=100)
        yield _decisions("an import", latencies)

        joined: list[Config] = []

        def join() -> None:
            joined.append(stack.enter_context(_busy_door(site, "door-2")))
            await_in_step(joined[0], GUESTS + MEMBERS)

        _, latencies = _timed(door, join)
        yield _decisions("a sync, at the old door and the new", latencies + _latencies(joined[0], 1))
        _, latencies = _timed(door, lambda: type_command(["backup", site.folder / "load.backup", *desk]))
        yield _decisions("a backup", latencies)


def _write_members(path: Path) -> Path:
    until = date.today() + timedelta(365)
    rows = (f"C-{number},Member {number},M{number:07},{until},door-1\n" for number in range(MEMBERS))
    path.write_text("customer,name,wristband,until,doors\n" + "".join(rows))
    return path


@contextmanager
def _busy_door(site: Crowd, unit: str, copy_of: str | None = None) -> Iterator[Config]:
    """A door with a store of its own, at which people keep walking and tapping."""
    state, stop = site.folder / f"busy-{unit}", Event()
    if copy_of:
        shutil.copytree(site.folder / copy_of, state)
    reader, port = os.openpty()
    tty.setraw(port)

    def tap() -> None:
        numbers = count()
        while not stop.wait(1 / TAPS_PER_S):
            os.write(reader, f"M{next(numbers) % MEMBERS:07}\r\n".encode())

    more = f'wristband = {{ path = "{os.ttyname(port)}" }}'
    settings = site.settings(unit, record_walks(site.folder).name, more=more, state=state.name)
    tapper = Thread(target=tap)
    tapper.start()
    try:
        with unit_process(settings) as config:
            yield config
    finally:
        stop.set()
        tapper.join()
        os.close(reader)
        os.close(port)


def _timed(door: Config, job: Callable[[], object]) -> tuple[float, list[float]]:
    """How long the job takes, and the latencies of the door's decisions meanwhile."""
    seq, started = local_socket.ask(door, commands.Status()).last_seq, time.perf_counter()
    job()
    seconds = time.perf_counter() - started
    return seconds, _latencies(door, seq + 1)


def _latencies(door: Config, from_seq: int) -> list[float]:
    last_seq, latencies = local_socket.ask(door, commands.Status()).last_seq, []
    for message in UnitClient(door, door.name, partial(local_socket.ask, door)).journal(from_seq):
        if message["seq"] > last_seq:
            break
        if "decision" in message:
            latencies.append(message["latency_ms"])
    return latencies


def _decisions(during: str, latencies: list[float]) -> Figure:
    note = f"{len(latencies)} decisions, median {np.median(latencies):.1f} ms, slowest {max(latencies):.0f} ms"
    return Figure(
        f"Decisions during {during}, 99th percentile",
        float(np.percentile(latencies, 99)),
        "ms",
        at_most=DEADLINE_MS,
        note=note,
    )
