"""A spa with 1,560 members and staff and 600 new guests a day, in its fourth month and after three years.

The unit's store is written as those days would have left it. The unit then fills an empty broker.
"""

import re
import secrets
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from solegate.config import Config, load_config
from solegate.protocol.messages import iso_time
from solegate.roster.dossier import Dossier
from solegate.roster.guest import Changes, Consent, Enrolment, Wristband, to_facts
from solegate.roster.merge import without_biometrics
from solegate.roster.passes import Pass
from solegate.roster.record import Record
from solegate.roster.versions import Author, changed
from solegate.runtime.clock import DAY_S
from solegate.runtime.status import RETAIN_S
from solegate.site.broker_save import PATIENCE_S
from solegate.store.store import Store
from solegate_tools.bench.crowd import await_in_step, unit_process
from solegate_tools.bench.figures import Figure, Floor
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.folder import write_site
from solegate_tools.site.local_site import free_port, private_broker, wait_for
from solegate_tools.site.plan import Plan

MEMBERS, GUESTS_A_DAY, REMEMBERED_DAYS = 1560, 600, 90
GUESTS = MEMBERS + GUESTS_A_DAY * REMEMBERED_DAYS
UNITS = 4
IDLE_S = 5
MB = 1e6


@dataclass(frozen=True)
class Site:
    folder: Path
    broker: "subprocess.Popen[bytes]"
    biometrics_bytes: int


def run() -> Iterator[Figure]:
    with _site_after(days=105) as site:
        young = Floor("the same in the fourth month", _catch_up_s(site))
    with _site_after(days=3 * 365) as site:
        yield young.judge("After three years: a new unit catches up", _catch_up_s(site), at_most=1.25)
        time.sleep(PATIENCE_S)  # for the save that filling the broker brings about
        file_bytes, written_bytes = _file_and_writes(site)
    beyond_mb, note = (file_bytes - site.biometrics_bytes) / MB, f"{file_bytes / MB:.0f} MB in all"
    yield Figure("After three years: the broker's file, less biometrics", beyond_mb, "MB", at_most=50, note=note)
    yield Figure("After three years: the broker writes in an idle day", written_bytes / MB, "MB", at_most=100)


@contextmanager
def _site_after(days: int) -> Iterator[Site]:
    with tempfile.TemporaryDirectory(prefix="solegate-bench-") as name:
        folder, port = Path(name), free_port()
        plan = Plan.new("spa", ["127.0.0.1"], port, folder / "site/broker")
        for unit in ("door-1", "door-2"):
            plan.add(unit, "door")
            (folder / f"{unit}.toml").write_text(f'join = "site/{unit}.toml"\nstate_dir = "{unit}"')
        write_site(folder / "site", plan)
        biometrics_bytes = _write_store(load_config(folder / "door-1.toml"), days)
        settings = (folder / "site/broker/mosquitto.conf").read_text()
        with private_broker(folder, port, settings) as broker, unit_process(folder / "door-1.toml") as first:
            await_in_step(first, GUESTS, recognised=0)
            yield Site(folder, broker, biometrics_bytes)


def _catch_up_s(site: Site) -> float:
    started = time.perf_counter()
    with unit_process(site.folder / "door-2.toml") as second:
        await_in_step(second, GUESTS, recognised=0)
        return time.perf_counter() - started


def _write_store(config: Config, days: int) -> int:
    """Returns the size of all the biometrics."""
    strides = [Doorway(seed).stride(Walker(0)).to_bytes() for seed in range(5)]
    ages = [None] * MEMBERS + [age for age in range(REMEMBERED_DAYS) for _ in range(GUESTS_A_DAY)]
    records = [_guest(number, age) for number, age in enumerate(ages)]
    config.state_dir.mkdir()
    with closing(Store.open(config.state_dir, config.store_key)) as store, store.transaction():
        for record in records:
            store.guests.save(None, Dossier(record, {"mat": strides}))
        store.guests.add_tombstones([secrets.token_hex(16) for _ in range((days - REMEMBERED_DAYS) * GUESTS_A_DAY)])
    enrolled = sum(record["mat"] is not None for record in records)
    return enrolled * sum(map(len, strides))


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


def _file_and_writes(site: Site) -> tuple[int, float]:
    """The size of a save, and an idle day's writes: the saves that four units' statuses add up to, and what we see."""
    broker, file = site.broker, site.folder / "site/broker/mosquitto.db"
    settings = file.with_suffix(".conf").read_text()

    def written() -> int:
        return int(re.findall(r"^write_bytes: (\d+)", Path(f"/proc/{broker.pid}/io").read_text(), re.MULTILINE)[0])

    before = written()
    time.sleep(IDLE_S)
    besides = (written() - before) * DAY_S / IDLE_S
    file.unlink()
    broker.send_signal(signal.SIGUSR1)
    size = wait_for("the broker to save", lambda: file.exists() and file.stat().st_size, 60)
    return size, besides + size * UNITS * DAY_S / RETAIN_S / int(re.findall(r"autosave_interval (\d+)", settings)[0])
