"""The site that release 0.1.0 wrote, and that release's own program. Both are driven from outside."""

import csv
import json
import os
import re
import secrets
import sqlite3
import subprocess
import sys
import tarfile
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from solegate.mat.recording import write_recording
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.hardware.serial_port import SerialDevice
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import free_port, wait_for
from tests.support.spa import Spa, solegate

COMMIT = "be090241bc3f18485dbb3aa96e514d33221e53e9"
REPOSITORY = Path(__file__).parents[2]
PASSPHRASE = "a passphrase for tests"
ANN, STRANGER = 1, 11  # as the simulator's people
BANDS = {"Ann": "0001", "Bo": "0002", "Cy": "0003", "Di": "0004", "Ed": "0005", "Flo": "0006", "Gus": "0007"}
BANDS |= {"Zoë Müller": "0008"}
TERMS = ("valid_from", "valid_until", "doors", "companions", "longer")
UNLIMITED = (None, None, None, 0, False)


class Program:
    """One release's command line."""

    def __init__(self, **environment):
        self.environment = environment

    def __call__(self, *arguments, check=True):
        return solegate(*arguments, check=check, **self.environment)

    def start(self, *arguments, log):
        command = [sys.executable, "-m", "solegate_tools", *map(str, arguments)]
        return subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | self.environment)

    def guests(self, *where):
        return by_name(map(json.loads, self("guests", "--json", *where).stdout.splitlines()))


today = Program()


def build_released(folder):
    """Release 0.1.0 from this repository's history, to be run by this Python."""
    git = ["git", "-C", REPOSITORY]
    find = [*git, "rev-parse", "--verify", "--quiet", f"{COMMIT}^{{commit}}"]
    if not (REPOSITORY / ".git").exists() or subprocess.run(find, capture_output=True).returncode == 1:
        pytest.skip(f"This checkout lacks commit {COMMIT[:7]}, which is release 0.1.0. Fetch the whole history.")
    source = subprocess.run([*git, "archive", COMMIT], stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=source.stdout, check=True)
    subprocess.run([sys.executable, folder / "native/build.py"], check=True)
    released = Program(PYTHONPATH=f"{folder / 'edge'}:{folder / 'tools'}")
    assert released("--version").stdout == "solegate 0.1.0\n"
    return released


def by_name(guests):
    return {guest["guest"]: guest for guest in guests}


def terms(guest_or_pass):
    return tuple(guest_or_pass[field] for field in TERMS)


def cut_to(model, message):
    """Only the fields that `model` has. A later release may add others."""
    return {field: message[field] for field in model}


class RunningUnit:
    """A `solegate run`, as the server and a guest with a wristband meet it."""

    def __init__(self, name, server, reader):
        self.name, self._server, self._reader, self._last_tap = name, server, reader, None

    def reply(self, verb, **arguments):
        command, before = {"id": secrets.token_hex(8)} | arguments, len(self._heard("reply"))
        assert self._server.publish(f"solegate/spa/{self.name}/command/{verb}", command)
        return wait_for("a reply", lambda: [r for r in self._heard("reply")[before:] if r["id"] == command["id"]])[0]

    def ask(self, verb, **arguments):
        reply = self.reply(verb, **arguments)
        assert not reply.get("error"), reply
        return reply["result"]

    def guests(self):
        return by_name(self.ask("guests")["guests"])

    def journal(self):
        return self.ask("journal")["messages"]

    def tap(self, number):
        """The verdict's reason, which is `wristband` for an accept."""
        if number == self._last_tap:  # a reader drops a repeat
            self.tap("FFFF")
        self._last_tap, seq = number, self.ask("status")["last_seq"]
        wait_for("the reader to be read", self._reader.is_being_read)
        self._reader.tap(number)
        (verdict,) = wait_for("a verdict", lambda: [each for each in self._heard("verdict") if each["seq"] > seq])
        assert (verdict["decision"] == "accept") == (verdict["reason"] == "wristband")
        return verdict["reason"]

    def admitted(self, bands):
        return {name for name, number in bands.items() if self.tap(number) == "wristband"}

    def _heard(self, level):
        return self._server.messages(f"{self.name}/{level}")


class OldSite(Spa):
    """What tests/released/make_site.py wrote, on a broker of its own. Only door-1 has a store."""

    def __init__(self, folder):
        ExitStack.__init__(self)  # and not Spa's, which would found a new site
        self.folder, self.site, self.model, self.port = folder, folder / "site", folder / "model", free_port()
        with tarfile.open(REPOSITORY / "tests/released/site.tar.xz") as archive:
            archive.extraction_filter = lambda member, _: member  # it is our own
            archive.extractall(folder)
        self.said = json.loads((folder / "said.json").read_text())  # by release 0.1.0, when it wrote the site
        self.at_desk = ("--config", self.file("desk"))
        self._move_broker()
        self._mark_store_as_original()
        self._broker = self.enter_context(ExitStack())
        self.start_broker()
        self.server = self.wire()

    def at(self, name):
        """The options that reach a unit on its own machine. Any unit but door-1 gets that one's settings."""
        settings = self.folder / name / "unit.toml"
        if not settings.exists():
            settings.parent.mkdir()
            settings.write_text((self.folder / "door-1/unit.toml").read_text().replace("door-1", name))
        return "--config", settings

    @contextmanager
    def run(self, program, name="door-1"):
        """The unit, once it has caught up. It has no mat, so every wristband is a key."""
        where, log = self.at(name), self.folder / f"{name}.log"
        before = len(self.server.messages(f"{name}/status"))

        def has_caught_up():
            assert process.poll() is None, log.read_text()
            statuses = self.server.messages(f"{name}/status")[before:]
            return any(status["state"] == "online" and status["caught_up"] for status in statuses)

        with SerialDevice(self.folder / name / "reader") as reader, log.open("w") as file:
            process = program.start("run", *where, log=file)
            try:
                wait_for(f"{name} to catch up", has_caught_up)
                yield RunningUnit(name, self.server, reader)
                process.terminate()
                assert process.wait(30) == 0 and "Traceback" not in log.read_text(), log.read_text()
            finally:
                process.kill()
                process.wait()

    def recognised(self, program, *people, name="door-1"):
        """Replay two strides of each person at a stopped unit. Returns the name in each accept."""
        doorway, settings = Doorway(2), self.at(name)[1]
        scenes = []
        for person in people:
            scenes += [doorway.walk(Walker(person)), doorway.walk(Walker(person)), doorway.idle(11)]
        write_recording(settings.with_name("walks.wav"), np.concatenate(scenes[:-1]), doorway.geometry)
        replay = settings.with_name("replay.toml")
        mat = '[mat]\nsource = "replay"\npath = "walks.wav"\nspeed = 0\n'
        replay.write_text(settings.read_text().replace('[wristband]\npath = "reader"\n', mat))
        began = datetime.now(UTC)
        program("run", "--config", replay)
        rows = csv.DictReader(program("log", "--config", replay).stdout.removeprefix("\ufeff").splitlines())
        verdicts = [row for row in rows if row["method"] == "plda" and datetime.fromisoformat(row["time"]) > began]
        assert len(verdicts) >= len(people)
        return [verdict["guest"] for verdict in verdicts if verdict["decision"] == "accept"]

    def check_captures(self, program, guest, *where):
        """The guest's export has the files that release 0.1.0 gave, and the same forces in each stride."""
        program("export", guest, "--out", path := self.folder / f"{secrets.token_hex(4)}.zip", *where)
        with ZipFile(path) as archive:
            found, expected = {each.filename: each.CRC for each in archive.infolist()}, self.said["exports"][guest]
        assert found.keys() == expected.keys()
        assert all(found[file] == expected[file] for file in found if file.endswith(".csv"))

    def _move_broker(self):
        for path in (*self.site.glob("*.toml"), self.site / "site.json", self.site / "broker/mosquitto.conf"):
            text = re.sub(r"(?<= )8883\b", str(self.port), path.read_text())
            path.write_text(text.replace("/var/lib/mosquitto/solegate", str(self.site / "broker")))

    def _mark_store_as_original(self):
        """An update leaves the store where it lies. So set the restore marker as release 0.1.0 would have, here."""
        state = self.folder / "door-1/state"
        with closing(sqlite3.connect(state / "solegate.db")) as store, store:
            marker = "UPDATE meta SET value = ? WHERE name = 'witness'"
            assert store.execute(marker, [(state / "witness").stat().st_ctime_ns]).rowcount == 1


def wait_until_quiet(wire, quiet_s, seconds=30):
    last_heard_at = {}  # by the number of messages so far

    def is_quiet():
        return time.monotonic() - last_heard_at.setdefault(len(wire.heard), time.monotonic()) > quiet_s

    wait_for("the topics to go quiet", is_quiet, seconds)
