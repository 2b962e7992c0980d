"""How long an update of the program keeps the door out of service: real bundles, updater and unit, with no systemd."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from solegate.errors import SolegateError
from solegate.mat.recording import write_recording
from solegate.models.folder import write_model
from solegate.update import probe
from solegate.update.bundle import LAUNCHER, THIS_PLATFORM
from solegate.update.health import Health, Proof
from solegate.update.releases import Releases
from solegate.update.updater import Updater
from solegate_tools.bench.figures import Figure
from solegate_tools.release.contents import gather
from solegate_tools.release.keys import make_key, read_key
from solegate_tools.release.pack import write_bundle
from solegate_tools.release.program import Target
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.training.mat import train_mat

CHECKOUT = Path(__file__).parents[3]
SETTINGS = """
site = "spa"
unit = "door-1"
release_dir = "opt/current"
mat = {source = "replay", path = "idle.wav", speed = 0.1}
mqtt = {host = "127.0.0.1", port = %d}
"""


class ChildUnit:
    """Starts and stops the unit as systemd does, and times each restart from SIGTERM to READY=1."""

    def __init__(self, folder: Path, notices: socket.socket) -> None:
        self.outages_s: list[float] = []
        self._folder, self._notices, self._socket = folder, notices, folder / "state/control.sock"
        self._process: subprocess.Popen[bytes] | None = None

    def prepare(self, release: Path) -> None:
        self._start(release, "prepare", "--model", str(release / "model")).wait()

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()

    def flash(self, release: Path) -> None:
        raise AssertionError("These bundles hold no firmware.")

    def restart(self) -> None:
        started = time.monotonic()
        self.stop()
        self._process = self._start(self._folder / "opt/current", "run")
        while self._notices.recv(100) != b"READY=1":
            pass
        self.outages_s.append(time.monotonic() - started)

    def health(self) -> Health | None:
        return probe.ask_health(self._socket)

    def report(self, step: str, release: str, detail: str) -> None:
        probe.report(self._socket, step, release, detail)

    def _start(self, release: Path, *arguments: str) -> subprocess.Popen[bytes]:
        path = f"{Path(sys.executable).resolve().parent}:{os.defpath}"  # a Python with nothing of ours in it
        variables = {"PATH": path, "SOLEGATE_CONFIG": "unit.toml", "NOTIFY_SOCKET": self._notices.getsockname()}
        command = [str(release / "program" / LAUNCHER), *arguments]
        return subprocess.Popen(
            command, cwd=self._folder, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices:
        folder = Path(scratch)
        notices.bind(str(folder / "notices"))
        notices.settimeout(60)
        unit, said = ChildUnit(folder, notices), list[str]()
        updater = Updater(Releases(folder / "opt"), folder, unit, said.append, Proof(steady_s=0, interval_s=0.1))
        with socket.socket() as absent_broker:
            absent_broker.bind(("127.0.0.1", 0))
            _furnish(folder, absent_broker.getsockname()[1])
            try:
                totals_s = [_install(updater, bundle, said) for bundle in _bundles(folder)]
            finally:
                unit.stop()
    yield Figure("Door out of service in an update of the program", max(unit.outages_s[1:]), "s", at_most=3)
    yield Figure("Update of the program, without the 30 s trial", max(totals_s[1:]), "s")
    yield Figure("First installation, likewise", totals_s[0], "s")


def _furnish(folder: Path, broker_port: int) -> None:
    door = Doorway(0)
    strides = {str(person): [door.stride(Walker(person)) for _ in range(6)] for person in range(20)}
    write_model(folder / "model", {"mat": train_mat(strides, "plda", simulated=True)})
    write_recording(folder / "idle.wav", door.idle(20), door.geometry)
    (folder / "unit.toml").write_text(SETTINGS % broker_port)
    make_key(folder / "release.key")


def _bundles(folder: Path) -> Iterator[Path]:
    archives = gather(CHECKOUT, folder / "model", None, Target(*THIS_PLATFORM.split(", Python ")))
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
