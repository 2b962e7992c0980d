"""A site whose store is filled as months of guests would have left it. Each size is written once in a run."""

import atexit
import json
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from solegate.config import Config, load_config
from solegate.protocol import commands
from solegate.protocol.messages import EventBody, VerdictBody, iso_time
from solegate.roster.dossier import Dossier
from solegate.roster.guest import Changes, Consent, Enrolment, Wristband, to_facts
from solegate.roster.passes import Pass
from solegate.roster.record import Record
from solegate.roster.roster import MAX_GUESTS
from solegate.roster.rules import SiteRules
from solegate.roster.versions import Author, changed
from solegate.runtime.clock import DAY_S
from solegate.store.journal import MOST_ROWS
from solegate.store.store import Store
from solegate_tools.bench.crowd import status_of, unit_process
from solegate_tools.client import local_socket
from solegate_tools.sandbox.devices import Reader
from solegate_tools.sandbox.people import day_guest
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.folder import write_site
from solegate_tools.site.local_site import free_port, private_broker, wait_for
from solegate_tools.site.plan import Plan

RULES = {
    "time_zone": "UTC",
    "zones": {"spa": {}},
    "doors": {"entrance": {"leaves": "outside", "enters": "spa"}},
    "tickets": {"day": {"valid_for": "1 day"}},
}
JOURNAL_DAYS = 29  # a unit keeps 30
ENROLLED_ONE_IN = 50


@dataclass(frozen=True)
class Size:
    guests: int
    journal_rows: int


SMALL = Size(guests=100, journal_rows=1000)
# The usual spa remembers 55,560 guests and has 100,000 rows. Ten times that is past the limit of guests, so this is
# the limit, with room for those whom the benchmarks add.
LARGE = Size(guests=MAX_GUESTS - 11_000, journal_rows=MOST_ROWS - 50_000)


class StockedSite:
    """One door, `entrance`. Guest n has the customer id C-n, a pass, and n in hexadecimal as their wristband."""

    def __init__(self, folder: Path, size: Size) -> None:
        self.folder, self.size, self.desk_file, self._port = folder, size, folder / "site/desk.toml", free_port()
        plan = Plan.new("spa", ["127.0.0.1"], self._port, folder / "site/broker")
        plan.add("entrance", "door")
        write_site(folder / "site", plan)
        self.settings = folder / "entrance.toml"
        self.settings.write_text('join = "site/entrance.toml"\nwristband = { path = "reader" }')
        config, strides = load_config(self.settings), [Doorway(n).stride(Walker(0)).to_bytes() for n in range(5)]
        config.state_dir.mkdir()
        with closing(Store.open(config.state_dir, config.store_key)) as store, store.transaction():
            for record in map(_guest, range(size.guests)):
                store.guests.save(None, Dossier(record, {"mat": strides}))
            _write_journal(store, size)

    @contextmanager
    def running(self) -> Iterator[tuple[Config, Reader]]:
        broker = private_broker(self.folder, self._port, (self.folder / "site/broker/mosquitto.conf").read_text())
        with closing(Reader(self.folder / "reader")) as reader, broker, unit_process(self.settings) as door:
            wait_for("the unit to catch up", lambda: _has_caught_up(door), 300)
            local_socket.ask(door, commands.SetRules(rules=SiteRules.model_validate(RULES)))
            yield door, reader


@cache
def stocked(size: Size) -> StockedSite:
    folder = Path(tempfile.mkdtemp(prefix="solegate-bench-"))
    atexit.register(shutil.rmtree, folder)
    return StockedSite(folder, size)


def _has_caught_up(unit: Config) -> bool:
    time.sleep(0.1)
    return bool((status := status_of(unit)) and status.caught_up)


def _guest(number: int) -> Record:
    changes: Changes = {"name": day_guest(number).name, "customer": f"C-{number}"}
    changes |= {"wristband": Wristband(f"{number:08X}"), "passes": (Pass(until_s=4e9 + number),)}
    if number % ENROLLED_ONE_IN == 0:
        changes["recognition"] = Consent(True, iso_time(1.8e9), "desk")
        changes["mat"] = Enrolment(f"{number:016x}", 5, 1.8e9)
    return changed(Record(uuid.uuid4().hex, {}), Author("desk", ""), to_facts(changes))


def _write_journal(store: Store, size: Size) -> None:
    """Write verdicts, passages and what staff did. Row by row through `append`, it would take a minute."""
    verdict = VerdictBody(
        decision="accept", reason="match", score=31.4, rarity=7.2, latency_ms=2.1, method="plda", model="1"
    )
    bodies = [verdict] * 4 + [EventBody(type="passage", detail={"people": 1})] * 4
    bodies += [
        EventBody(type="guest_changed", detail={"operator": name, "changed": ["pass"]}) for name in ("Ann", "Bo")
    ]
    store.database.run("CREATE TEMP TABLE kinds (kind, body)")
    for body in bodies:
        text = json.dumps({"id": str(uuid.uuid4()), **body.model_dump()}, separators=(",", ":"))
        store.database.run("INSERT INTO kinds VALUES (?, ?)", "verdict" if body is verdict else "event", text)
    rows, span_s = size.journal_rows, JOURNAL_DAYS * DAY_S
    store.database.run(
        "INSERT INTO journal (seq, kind, time_s, guest, body)"
        " WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < ?)"
        " SELECT n + 1, kind, ? + n * ?, (SELECT guest FROM guests WHERE rowid = 1 + n * ? / ?), body"
        " FROM numbers CROSS JOIN kinds ON kinds.rowid = 1 + n % ?",
        *(rows, time.time() - span_s, span_s / rows, size.guests, rows, len(bodies)),
    )
    store.journal.mark_delivered(rows)
