"""The commands about a site, over MQTT and typed at a desk: with 100 guests, and at the limits of guests and journal.

What waits for a foot, a device or a download has a benchmark of its own, and so have the offline tools.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from statistics import median
from typing import Any

import numpy as np

from solegate.mat.recording import write_recording
from solegate.packing import pack
from solegate.protocol import commands
from solegate.protocol.commands import COMMANDS, Command
from solegate.protocol.messages import iso_time
from solegate.roster.rules import SiteRules
from solegate.runtime.clock import DAY_S
from solegate_tools.bench.crowd import type_command
from solegate_tools.bench.figures import Figure, Floor, duration
from solegate_tools.bench.floors import stored_record
from solegate_tools.bench.stocked import JOURNAL_DAYS, LARGE, RULES, SMALL, Size, StockedSite, stocked
from solegate_tools.client.arguments import build
from solegate_tools.client.rules_file import rules_as_toml
from solegate_tools.client.site import reach
from solegate_tools.client.unit import UnitClient
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker

ROUNDS = 5
WAITS_FOR_OTHERS = {
    *("claim", "scan", "read_wristband", "pressure", "examine", "cancel_enrolment"),  # for a foot or a device
    *("update", "report_update", "get_model", "set_model", "set_site_key"),  # for a delivery
}
TYPED = (
    "status",
    "open",
    "guests add Ann --customer A-1 --wristband ANN1 --ticket day",
    "guests --customer C-7",
    "guests rename --customer C-7 --to Bo",
    "guests group --customer C-7 --in staff",
    "pass --customer C-7 --until +3h",
    "wristband assign --customer C-7 BAND7",
    "wristband block --customer C-7",
    "suspend --customer C-7",
    "consent --customer C-7 --training",
    "lockdown --off",
    "rules",
    "rules set {folder}/rules.toml",
    "inside",
    "inside count spa 3",
    "report",
    "log --customer C-7",
    "log --since -10m",
    "model show",
    "export --customer C-50 --out {folder}/export.zip",
    "enrol --customer C-8 {folder}/walks.wav",
    "erase --customer C-9",
)

Seconds = dict[str, float]


def run() -> Iterator[Figure]:
    (small_sent, small_typed, _), (sent, typed, in_bulk) = _measure(SMALL), _measure(LARGE)
    untimed = COMMANDS.keys() - {name.partition(",")[0] for name in sent} - WAITS_FOR_OTHERS
    yield Figure("MQTT commands that are not timed", len(untimed), "", at_most=0, note=", ".join(sorted(untimed)))
    record, libraries = stored_record(), Floor.of("loading Typer, pydantic and paho", _load_libraries)
    yield from judge_both("MQTT {}", record.times(1000), small_sent, sent, at_most=10)
    yield from judge_both("solegate {}", libraries, small_typed, typed, at_most=3)
    for name, (seconds, count, at_most) in in_bulk.items():
        yield record.times(count).judge(f"solegate {name}", seconds, at_most)


def judge_both(name: str, floor: Floor, small: Seconds, large: Seconds, at_most: float) -> Iterator[Figure]:
    """Judge each time at the large site, with that at the small one beside it."""
    for what, seconds in large.items():
        yield floor.judge(name.format(what), seconds, at_most, f"{duration(small[what])} with {SMALL.guests} guests")


def _measure(size: Size) -> tuple[Seconds, Seconds, dict[str, tuple[float, int, float]]]:
    site = stocked(size)
    _write_inputs(site)
    with site.running():
        with reach(site.desk_file, "entrance") as desk:
            sent = _time_messages(desk)
        typed = {line.split(" {")[0].removesuffix(" --out"): _typed_s(site, line) for line in TYPED}
        in_bulk = {
            name: (_typed_s(site, line), count, at_most) for name, (line, count, at_most) in _in_bulk(size).items()
        }
    return sent, typed, in_bulk


def _in_bulk(size: Size) -> dict[str, tuple[str, int, float]]:
    """The commands that go through many guests or rows: with how many, and the stored records that each may cost."""
    return {
        "collect": ("collect --out {folder}/collected", size.guests, 2),
        "guests, all of them": ("guests", size.guests, 15),
        "backup": ("backup {folder}/backup", size.guests, 10),
        "restore": ("restore {folder}/backup", size.guests, 15),
        "guests import, new members": ("guests import {folder}/members.csv", _members(size), 80),
        "guests import, the same again": ("guests import {folder}/members.csv", _members(size), 40),
        "log, one day": ("log --day yesterday --out {folder}/log.csv", size.journal_rows // JOURNAL_DAYS, 15),
    }


def _time_messages(desk: UnitClient) -> Seconds:
    """The median time from sending each command to its reply."""
    seconds = {}
    for name, make in _messages(desk).items():
        made = [make(number) for number in range(ROUNDS)]
        seconds[name] = median(_seconds(partial(desk.ask, command)) for command in made)
    return seconds


def _messages(desk: UnitClient) -> Mapping[str, Callable[[int], Command[Any]]]:
    long_ago = iso_time(time.time() - (JOURNAL_DAYS - 1) * DAY_S)

    def enrol(number: int) -> commands.Enrol:
        strides = pack(Doorway(seed).stride(Walker(number)).to_bytes() for seed in range(5))
        return desk.with_captures(commands.Enrol(customer=f"N-{number}"), [strides])

    def restore(_number: int) -> commands.Restore:
        command, page = commands.Restore(dossiers="", first=False), next(desk.sealed_parts(commands.Backup))
        return command.model_copy(update={"dossiers": desk.transit.wrap(command, page)})

    def about(verb: str, **arguments: object) -> Callable[[int], Command[Any]]:
        return lambda number: build(COMMANDS[verb], customer=f"N-{number}", **arguments)

    def plain(verb: str, **arguments: object) -> Callable[[int], Command[Any]]:
        return lambda _: build(COMMANDS[verb], **arguments)

    return {
        **{verb: plain(verb) for verb in ("status", "open", "rules", "roll_call", "report", "model", "history")},
        **{f"{verb}, a page": plain(verb) for verb in ("guests", "backup", "collect", "journal")},
        "restore, a page": restore,
        "set_rules": plain("set_rules", rules=RULES),
        "set_count": plain("set_count", zone="spa", people=1),
        "set_guest": about("set_guest", name="Ann"),
        "import_guests, a row": lambda n: commands.ImportGuests(csv=f"customer,name,until\nI-{n},Bo,never"),
        "enrol": enrol,
        "pass": about("pass", companions=1),
        "edit_pass": about("edit_pass", companions=2),
        "assign_wristband": lambda n: commands.AssignWristband(customer=f"N-{n}", wristband=f"NEW{n}"),
        "place_guest": about("place_guest", zone="spa"),
        "consent": about("consent", training=True),
        **{verb: about(verb) for verb in ("check", "export", "block_wristband", "suspend")},
        **{f"{verb}, of one guest": about(verb) for verb in ("guests", "history", "journal")},
        "erase": about("erase"),
        "search": plain("search", text="zoe mul"),
        "search, for conflicts": plain("search", in_conflict=True),
        "history, of an operator who did nothing": plain("history", topic="staff", by="nobody"),
        "history, of updates": plain("history", topic="updates"),
        "history, of four weeks ago": plain("history", topic="staff", until=long_ago),
        "journal, of a time with no rows": plain("journal", since="2099-01-01Z"),
        "lockdown": lambda number: commands.Lockdown(on=number % 2 == 1),
        "logs": plain("logs"),
        "resend": plain("resend", from_seq=2**62),
    }


def _write_inputs(site: StockedSite) -> None:
    door = Doorway(0)
    write_recording(site.folder / "walks.wav", np.concatenate([door.walk(Walker(9)) for _ in range(5)]), door.geometry)
    (site.folder / "rules.toml").write_text(rules_as_toml(SiteRules.model_validate(RULES)))
    rows = (f"M-{n};Zoë Müller {n};M{n:07};01.01.2027;{n % 28 + 1}.12.2099" for n in range(_members(site.size)))
    (site.folder / "members.csv").write_text("\n".join(["Customer;Name;Wristband;Valid from;Valid until", *rows]))


def _members(size: Size) -> int:
    return min(size.guests, 10_000)


def _typed_s(site: StockedSite, line: str) -> float:
    words = [word.format(folder=site.folder) for word in line.split()]
    return _seconds(partial(type_command, [*words, "--config", site.desk_file]))


def _load_libraries() -> None:
    code = "import typer, paho.mqtt.client, pydantic; pydantic.create_model('Any', number=int)"
    subprocess.run([sys.executable, "-c", code], check=True)


def _seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started
