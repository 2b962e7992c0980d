"""Every command to a unit that has 10,000 guests: over MQTT, and typed at a desk."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from solegate.mat.recording import write_recording
from solegate.packing import pack
from solegate.protocol import commands
from solegate_tools.bench.crowd import GUESTS, Crowd, crowd, status_of, type_command, unit_process
from solegate_tools.bench.figures import Figure
from solegate_tools.client.site import reach
from solegate_tools.client.unit import UnitClient
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for

ROUNDS = 7


def run() -> Iterator[Figure]:
    yield Figure("solegate --help", _median_s(partial(type_command, ["--help"]), ROUNDS), "s", at_most=0.2)
    site = crowd()
    with site.broker(), unit_process(site.settings("door-1")) as config:
        wait_for("the unit", lambda: (now := status_of(config)) and now.caught_up, 300)
        with reach(site.folder / "site/desk.toml", "door-1") as desk:
            for name, make in _messages(desk).items():
                made = iter([make(number) for number in range(ROUNDS)])
                seconds = _median_s(lambda: desk.ask(next(made)), ROUNDS)  # noqa: B023
                yield Figure(f"MQTT {name}, to its reply", 1000 * seconds, "ms", at_most=100)
        for arguments in _typed(site):
            typed = partial(type_command, [*arguments, "--config", site.folder / "site/desk.toml", "--unit", "door-1"])
            yield Figure(f"solegate {arguments[0]}, from a desk", _median_s(typed, 1), "s")
    stopped = partial(type_command, ["pass", "guest 1", "--companions", "1", "--config", site.settings("door-1")])
    yield Figure("solegate pass, with the unit stopped", _median_s(stopped, 1), "s")


def _messages(desk: UnitClient) -> dict[str, Callable[[int], commands.Command[Any]]]:
    def enrol(number: int) -> commands.Enrol:
        strides = pack(Doorway(seed).stride(Walker(3 * GUESTS + number)).to_bytes() for seed in range(5))
        return desk.with_captures(commands.Enrol(guest=f"new {number}"), [strides])

    return {
        "open": lambda _: commands.Open(),
        "claim": lambda number: commands.Claim(guest=f"guest {number}"),
        "enrol": enrol,
        "pass": lambda number: commands.SetPass(guest=f"new {number}", companions=1),
        "assign_wristband": lambda number: commands.AssignWristband(guest=f"new {number}", wristband=f"NEW{number}"),
        "set_guest": lambda number: commands.SetGuest(customer=str(number), name="Ann", wristband=f"SET{number}"),
        "edit_pass": lambda number: commands.EditPass(guest=f"new {number}", companions=2),
        "block_wristband": lambda number: commands.BlockWristband(guest=f"new {number}"),
        "consent": lambda number: commands.SetConsent(guest=f"new {number}", training=True),
        "export": lambda number: commands.Export(guest=f"new {number}"),
        "collect": lambda _: commands.Collect(),
        "erase": lambda number: commands.Erase(guest=f"new {number}"),
        "lockdown": lambda number: commands.Lockdown(on=number % 2 == 1),
        "guests, a page": lambda _: commands.Guests(),
        "backup, a page": lambda _: commands.Backup(),
        "journal, a page": lambda _: commands.ReadJournal(),
        "resend": lambda _: commands.Resend(from_seq=2**62),
        "status": lambda _: commands.Status(),
    }


def _typed(site: Crowd) -> list[list[Any]]:
    door, walks = Doorway(0), [site.folder / f"walk-{number}.wav" for number in range(5)]
    for path in walks:
        write_recording(path, door.walk(Walker(4 * GUESTS)), door.geometry)
    return [
        ["status"],
        ["open"],
        ["enrol", "new", *walks],
        ["pass", "new", "--until", "never"],
        ["export", "new", "--out", site.folder / "export.zip"],
        ["erase", "new"],
        ["guests"],
        ["log", "--out", site.folder / "log.csv"],
        ["collect", "--out", site.folder / "collected"],
        ["backup", site.folder / "backup"],
        ["restore", site.folder / "backup"],
    ]


def _median_s(job: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return float(np.median(times))
