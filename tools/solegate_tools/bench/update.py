"""How long an update of the program keeps the door out of service: real bundles, updater and unit, with no systemd."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from solegate.config import load_config
from solegate.errors import SolegateError
from solegate.update import probe
from solegate.update.bundle import LAUNCHER, THIS_PLATFORM
from solegate.update.health import Proof, ServiceHealth
from solegate.update.releases import Releases
from solegate.update.updater import Updater
from solegate_tools.bench.crowd import crowd
from solegate_tools.bench.figures import Figure
from solegate_tools.bench.floors import python_start
from solegate_tools.release.contents import gather
from solegate_tools.release.keys import make_key, read_key
from solegate_tools.release.pack import write_bundle
from solegate_tools.release.program import Target

CHECKOUT = Path(__file__).parents[3]


class ChildUnit:
    """Starts and stops the unit as systemd does, and times each restart from SIGTERM to READY=1."""

    def __init__(self, settings: Path, notices: socket.socket) -> None:
        self.outages_s: list[float] = []
        self._settings, self._notices, self._config = settings, notices, load_config(settings)
        self._process: subprocess.Popen[bytes] | None = None

    def prepare(self, release: Path) -> None:
        if self._start(release, "prepare").wait():
            raise SolegateError("Its self-test failed.")

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()

    def flash(self, release: Path) -> None:
        raise AssertionError("These bundles hold no firmware.")

    def restart(self) -> None:
        started = time.monotonic()
        self.stop()
        self._process = self._start(self._settings.parent / "opt/current", "run")
        while self._notices.recv(100) != b"READY=1":
            pass
        self.outages_s.append(time.monotonic() - started)

    def health(self) -> ServiceHealth | None:
        return probe.ask_health(self._config.socket)

    def report(self, step: str, release: str, detail: str) -> None:
        probe.report(self._config.socket, step, release, detail)

    def _start(self, release: Path, command: str) -> subprocess.Popen[bytes]:
        path = f"{Path(sys.executable).resolve().parent}:{os.defpath}"  # a Python with nothing of ours in it
        return subprocess.Popen(
            [release / "program" / LAUNCHER, command, "--config", self._settings],
            env={"PATH": path, "NOTIFY_SOCKET": self._notices.getsockname()},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


def run() -> Iterator[Figure]:
    folder, said = crowd().folder, list[str]()
    make_key(folder / "release.key")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices:
        notices.bind(str(folder / "notices"))
        notices.settimeout(60)
        unit = ChildUnit(crowd().settings("door-1", more='release_dir = "opt/current"'), notices)
        updater = Updater(Releases(folder / "opt"), folder, unit, said.append, Proof(steady_s=0, interval_s=0.1))
        try:
            first_s, *updates_s = [_install(updater, bundle, said) for bundle in _bundles(folder)]
        finally:
            unit.stop()
    outage_s = max(unit.outages_s[1:])
    yield python_start().judge("Door out of service in a program update", outage_s, 200, "10,000 guests, worst of 3")
    yield Figure("Program update, without its 30 s on trial", max(updates_s), "s")
    yield Figure("First installation, likewise", first_s, "s")


def _bundles(folder: Path) -> Iterator[Path]:
    archives = gather(CHECKOUT, None, None, Target(*THIS_PLATFORM.split(", Python ")))
    program = archives["program"]
    for version in range(1, 5):
        # Padding after a gzip stream changes the hash, so each program is unpacked and compiled afresh.
        archives["program"] = replace(program, content=program.content + bytes(version))
        write_bundle(folder / "next.bundle", str(version), archives, read_key(folder / "release.key"))
        yield folder / "next.bundle"


def _install(updater: Updater, bundle: Path, said: list[str]) -> float:
    started = time.monotonic()
    if not updater.install(bundle):
        raise SolegateError(said[-1])
    return time.monotonic() - started
