"""A spa with 1,560 members and staff and 600 new guests a day, in its fourth month and after three years.

The unit's store is written as those days would have left it. The unit then fills an empty broker, and lives one more
day's arrivals and erasures through its commands.
"""

import re
import secrets
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from solegate.config import Config, load_config
from solegate.protocol import commands
from solegate.protocol.arguments import NamedPass
from solegate.protocol.messages import iso_time
from solegate.roster.dossier import Dossier
from solegate.roster.guest import Changes, Consent, Enrolment, Wristband, to_facts
from solegate.roster.merge import without_biometrics
from solegate.roster.passes import Pass
from solegate.roster.record import Record
from solegate.roster.versions import Author, changed
from solegate.runtime.clock import DAY_S
from solegate.runtime.status import RETAIN_S
from solegate.site.broker_save import AT_MOST_EVERY_S, PATIENCE_S
from solegate.store.store import Store
from solegate_tools.bench.crowd import status_of, unit_process
from solegate_tools.bench.figures import Figure
from solegate_tools.client import local_socket
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.folder import write_site
from solegate_tools.site.local_site import free_port, private_broker, wait_for
from solegate_tools.site.plan import Plan

MEMBERS, GUESTS_A_DAY, REMEMBERED_DAYS = 1560, 600, 90
UNITS = 4
IDLE_S = 15
MB = 1e6


@dataclass(frozen=True)
class Measured:
    file_mb: float
    biometrics_mb: float
    written_mb_a_day: float
    catch_up_s: float


def run() -> Iterator[Figure]:
    young, old = _measure(days=105), _measure(days=3 * 365)
    note = f"{old.file_mb:.0f} MB in all"
    beyond_mb = old.file_mb - old.biometrics_mb
    yield Figure("After three years: the broker's file, less biometrics", beyond_mb, "MB", at_most=50, note=note)
    yield Figure("After three years: the broker writes in an idle day", old.written_mb_a_day, "MB", at_most=100)
    note = f"{old.catch_up_s:.1f} s against {young.catch_up_s:.1f} s"
    ratio = old.catch_up_s / young.catch_up_s
    yield Figure("After three years: a new unit's wait, against month four", ratio, "x", at_most=1.25, note=note)


def _measure(days: int) -> Measured:
    with tempfile.TemporaryDirectory(prefix="solegate-bench-") as name:
        folder, port = Path(name), free_port()
        plan = Plan.new("spa", ["127.0.0.1"], port, folder / "site/broker")
        for unit in ("door-1", "door-2"):
            plan.add(unit, "door")
            (folder / f"{unit}.toml").write_text(f'join = "site/{unit}.toml"\nstate_dir = "{unit}"')
        write_site(folder / "site", plan)
        oldest, biometrics_bytes = _write_store(load_config(folder / "door-1.toml"), days)
        settings = (folder / "site/broker/mosquitto.conf").read_text()
        with private_broker(folder, port, settings) as broker, unit_process(folder / "door-1.toml") as first:
            guests = _await_caught_up(first)
            _live_a_day(first, oldest)
            time.sleep(AT_MOST_EVERY_S + PATIENCE_S)  # for the save that the last erasure brings about
            started = time.perf_counter()
            with unit_process(folder / "door-2.toml") as second:
                if _await_caught_up(second) != guests:
                    raise RuntimeError("the new unit lacks guests, so the time means nothing")
                catch_up_s = time.perf_counter() - started
                file_bytes, written = _file_and_writes(broker, folder / "site/broker/mosquitto.db", settings)
    return Measured(file_bytes / MB, biometrics_bytes / MB, written / MB, catch_up_s)


def _write_store(config: Config, days: int) -> tuple[list[str], int]:
    """Returns the keys of the guests who are next to be forgotten, and the size of all the biometrics."""
    strides = [Doorway(seed).stride(Walker(0)).to_bytes() for seed in range(5)]
    ages = [None] * MEMBERS + [age for age in range(REMEMBERED_DAYS) for _ in range(GUESTS_A_DAY)]
    records = [_guest(number, age) for number, age in enumerate(ages)]
    config.state_dir.mkdir()
    with closing(Store.open(config.state_dir, config.store_key)) as store, store.transaction():
        for record in records:
            store.guests.save(None, Dossier(record, {"mat": strides}))
        store.guests.add_tombstones([secrets.token_hex(16) for _ in range((days - REMEMBERED_DAYS) * GUESTS_A_DAY)])
    enrolled = sum(record["mat"] is not None for record in records)
    return [record.key for record in records[-GUESTS_A_DAY:]], enrolled * sum(map(len, strides))


def _guest(number: int, age_days: int | None) -> Record:
    """A member, or a day guest of so many days ago, who was enrolled and whose wristband has been handed on."""
    came_s, author = time.time() - (age_days or 0) * DAY_S, Author("reception", secrets.token_urlsafe(6))
    first: Changes = {
        "name": f"Guest {secrets.token_urlsafe(9)}",
        "customer": f"C-{number}",
        "wristband": Wristband(secrets.token_hex(4).upper()),
        "passes": (Pass(from_s=came_s, until_s=came_s + (300 if age_days is None else 0.5) * DAY_S),),
    }
    enrolment: Changes = {
        "recognition": Consent(True, iso_time(came_s), "desk"),
        "mat": Enrolment(secrets.token_hex(8), 5, came_s),
    }
    record = changed(Record(secrets.token_hex(16), {}), author, to_facts(first) | {"created": round(came_s)})
    record = changed(record, author, to_facts(enrolment))
    return without_biometrics(changed(record, author, to_facts({"wristband": None}))) if age_days else record


def _live_a_day(unit: Config, oldest: list[str]) -> None:
    for number, key in enumerate(oldest):
        local_socket.ask(unit, commands.SetGuest(name=f"New {number}", passes=[NamedPass()]))
        local_socket.ask(unit, commands.Erase(guest=key))


def _await_caught_up(unit: Config) -> int:
    def guests() -> int | None:
        time.sleep(0.1)
        return status.guests if (status := status_of(unit)) and status.caught_up else None

    return wait_for("a unit to catch up", guests, 600)


def _file_and_writes(broker: "subprocess.Popen[bytes]", file: Path, settings: str) -> tuple[int, float]:
    """The size of a save, and an idle day's writes: the saves that four units' statuses add up to, and what we see."""

    def written() -> int:
        return int(re.findall(r"^write_bytes: (\d+)", Path(f"/proc/{broker.pid}/io").read_text(), re.MULTILINE)[0])

    before = written()
    time.sleep(IDLE_S)
    besides = (written() - before) * DAY_S / IDLE_S
    file.unlink()
    broker.send_signal(signal.SIGUSR1)
    size = wait_for("the broker to save", lambda: file.exists() and file.stat().st_size, 60)
    return size, besides + size * UNITS * DAY_S / RETAIN_S / int(re.findall(r"autosave_interval (\d+)", settings)[0])
