"""Have release 0.1.0 write site.tar.xz, from invented people. It is written against that release, and runs under it:

    OLD=$(mktemp -d) && git archive be09024 | tar -x -C $OLD && .venv/bin/python $OLD/native/build.py
    ORT_DISABLE_TELEMETRY=1 PYTHONPATH=$OLD/edge:$OLD/tools:$OLD .venv/bin/python tests/released/make_site.py

The keys in the archive belong to no real site. Its model knows only strides: the smallest for soles is 500 KB more.
"""

import json
import shutil
import tarfile
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from solegate.unit.recognisers import pack_soles
from solegate_tools.rehearsal import wait_for

from solegate import __version__
from solegate.control import commands
from solegate.sole.soles import find_soles
from solegate_tools.simulator.sole import scan_of
from solegate_tools.site.folder import write_site
from solegate_tools.site.plan import Plan
from tests.support.cohorts import manifest, walks
from tests.support.spa import Calendar, Spa, enrol, solegate

# Long ago, so that the tests meet an old site from the first day. The clock is not synchronised, because a store
# that has trusted a time would go by that time for the first day of every test.
MADE = datetime(2024, 1, 15, 9, tzinfo=UTC)
SETTINGS = """\
join = "../site/door-1.toml"
model = "../model"

[privacy]
journal_days = 36500

[wristband]
path = "reader"
"""


def main():
    assert __version__ == "0.1.0", "Run this as its docstring says."
    with tempfile.TemporaryDirectory() as scratch:
        work, out = Path(scratch), Path(scratch, "out")
        out.mkdir()
        solegate("train", manifest(work / "cohort.csv", walks(work, range(100, 140), 10)), "--out", out / "model")
        calendar = Calendar()
        calendar.error_s, calendar.synchronised = MADE.timestamp() - time.time(), False
        with Spa(work, out / "model") as spa:
            with spa.unit("door-1", calendar, model=None) as door:
                replies = first_week(spa, door)
            with spa.unit("door-1", calendar) as door:
                open_for_business(spa, door)
                said = describe(spa, door, out) | {"replies": replies}
        (out / "said.json").write_text(json.dumps(said, indent=1))
        shutil.copytree(work / "door-1/state", out / "door-1/state")
        (out / "door-1/unit.toml").write_text(SETTINGS)
        usual = {"port": 8883, "broker_folder": "/var/lib/mosquitto/solegate"}
        write_site(out / "site", Plan.read(spa.site).model_copy(update=usual))
        with tarfile.open(Path(__file__).with_name("site.tar.xz"), "w:xz") as archive:
            for path in sorted(out.iterdir()):
                archive.add(path, path.name, filter=without_owner)


def first_week(spa, door):
    """Returns the replies to the commands that were sent under ids of our own."""
    desk, server = spa.desk("door-1"), spa.wire()
    for number, name in enumerate(("Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Zoë Müller"), 1):
        desk.ask(commands.AssignWristband(guest=name, wristband=f"{number:04}"))
    enrol(desk, "Ann", 1, scans=[pack_soles(find_soles(scan_of(1, np.random.default_rng(1), feet="right")))])
    enrol(desk, "Gus", 7)
    limits = {"valid_from": "2024-01-01T00:00:00Z", "valid_until": "2990-01-01T00:00:00Z"}
    desk.ask(commands.SetPass(guest="Cy", **limits, doors=["door-1"], companions=2, longer=True))
    desk.ask(commands.SetPass(guest="Di", valid_until="2024-01-15T08:00:00Z"))
    desk.ask(commands.SetPass(guest="Zoë Müller", doors=["door-2"]))
    desk.ask(commands.SetConsent(guest="Flo", training=True, operator="desk"))
    for band, person in (("0006", 6), ("0007", 7)) * 2:
        door.pause(11)
        assert door.tap(band)["decision"] == "accept"
        assert door.walk(person, after_s=0)["reason"] == "covered"
    return {
        "block-1": server.command("door-1", "block_wristband", {"id": "block-1", "guest": "Ed"}),
        "open-1": server.command("door-1", "open", {"id": "open-1"}),
        "erase-1": server.command("door-1", "erase", {"id": "erase-1", "guest": "Gus"}),
    }


def open_for_business(spa, door):
    assert (door.admits(1), door.admits(11)) == ("Ann", None)
    wait_for("delivery", lambda: (status := door.status).delivered_seq == status.last_seq)
    spa.stop_broker()
    assert door.tap("0005")["reason"] == "blocked_wristband"  # which the server has yet to hear


def describe(spa, door, out):
    """Write the backup, and return what this release says of the site."""
    local = ("--config", spa.folder / "door-1/unit.toml")
    solegate("backup", out / "backup", "--passphrase", "a passphrase for tests", *local)
    exports = {}
    for name in ("Ann", "Flo"):
        solegate("export", name, "--out", spa.folder / f"{name}.zip", *local)
        with ZipFile(spa.folder / f"{name}.zip") as archive:
            exports[name] = {each.filename: each.CRC for each in archive.infolist()}
    guests = [json.loads(line) for line in solegate("guests", "--json", *local).stdout.splitlines()]
    status = door.status.model_dump(include={"journal", "model", "site_key", "last_seq"})
    return {"guests": guests, "journal": door.journal(), "status": status, "exports": exports}


def without_owner(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    main()
