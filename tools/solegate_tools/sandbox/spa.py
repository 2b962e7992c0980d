"""The sandbox's site: its files, its broker and its four units, each of which can be taken away."""

import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock

from solegate.config import load_config
from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.runtime.clock import SystemTime
from solegate.service import Hardware, Service
from solegate_tools.client import local_socket
from solegate_tools.client.unit import UnitClient
from solegate_tools.sandbox.devices import LiveMat, LiveScanner, Reader
from solegate_tools.site.folder import BROKER, write_site
from solegate_tools.site.local_site import free_port, private_broker, running, wait_for
from solegate_tools.site.plan import FILE, Plan

RECEPTION = "reception"
UNITS = (RECEPTION, "entrance", "sauna", "exit")
PARTS = (*UNITS, BROKER)
_SETTINGS = """\
join = "../site/{name}.toml"
model = "../model"
drop_dir = "drop"
mat = {{ source = "replay", path = "simulated" }}
scanner = {{ device = "test", quick_dpi = 150, fine_dpi = 150 }}
wristband = {{ path = "reader" }}
"""
_EXIT_READER = 'exit_reader = { path = "exit-reader" }\n'


@dataclass(frozen=True)
class RunningUnit:
    client: UnitClient  # over its socket, so it answers with no broker
    mat: LiveMat
    scanner: LiveScanner
    readers: dict[str, Reader]


class Spa:
    def __init__(self, folder: Path) -> None:
        self.folder, self.units = folder.absolute(), dict[str, RunningUnit]()
        self.behind_s = 0.0  # of the units' clocks, while the spa's past is played
        self._running: dict[str, ExitStack] = {}
        self._lock = Lock()
        self.port = self._write_site()

    def file(self, member: str) -> Path:
        return self.folder / "site" / f"{member}.toml"

    def is_on(self, part: str) -> bool:
        return part in self._running

    def unit(self, name: str) -> RunningUnit:
        if name not in self.units:
            raise SolegateError(f"{name} is switched off." if name in UNITS else f"The sandbox has no {name!a}.")
        return self.units[name]

    def switch(self, part: str, on: bool) -> None:
        if part not in PARTS:
            raise SolegateError(f"The sandbox has no {part!a}.")
        with self._lock:
            if on and not self.is_on(part):
                stack = ExitStack()
                stack.enter_context(self._broker() if part == BROKER else self._unit(part))
                self._running[part] = stack
            elif not on and self.is_on(part):
                self._running.pop(part).close()

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            for part in (BROKER, *UNITS):
                stack.callback(self.switch, part, False)
                self.switch(part, True)
            wait_for("the units to meet", self._have_met, 60)
            yield

    def _have_met(self) -> bool:
        time.sleep(0.05)
        statuses = (unit.client.ask(commands.Status()) for unit in self.units.values())
        return all(status.caught_up and not status.missing for status in statuses)

    def _write_site(self) -> int:
        """Write the site's files, for wherever the folder lies now. The broker keeps its port while that is free."""
        site = self.folder / "site"
        if (site / FILE).exists():
            plan = Plan.read(site)
            plan.port, plan.broker_folder = plan.port if is_free(plan.port) else free_port(), str(site / BROKER)
        else:
            plan = Plan.new("sandbox", ["127.0.0.1"], free_port(), site / BROKER)
            for name in UNITS:
                plan.add(name, "reception" if name == RECEPTION else "door")
        write_site(site, plan)
        return plan.port

    @contextmanager
    def _broker(self) -> Iterator[None]:
        with private_broker(self.folder, self.port, (self.folder / "site" / BROKER / "mosquitto.conf").read_text()):
            yield

    @contextmanager
    def _unit(self, name: str) -> Iterator[None]:
        (folder := self.folder / name).joinpath("drop").mkdir(parents=True, exist_ok=True)
        (folder / "unit.toml").write_text(
            _SETTINGS.format(name=name) + ("" if name in (RECEPTION, "exit") else _EXIT_READER)
        )
        config = load_config(folder / "unit.toml")
        clock = SystemTime(lambda: time.time() - self.behind_s, lambda: time.monotonic() - self.behind_s, lambda: True)
        with ExitStack() as stack:
            readers = {str(part): stack.enter_context(closing(Reader(at.path))) for part, at in config.readers.items()}
            client = UnitClient(config, name, partial(local_socket.ask, config))
            unit = RunningUnit(client, LiveMat(UNITS.index(name) + 2), LiveScanner(), readers)
            stack.enter_context(running(Service(config, Hardware(unit.mat, unit.scanner, clock))))
            self.units[name] = unit
            stack.callback(self.units.pop, name)
            yield


def is_free(port: int) -> bool:
    try:
        with socket.create_server(("127.0.0.1", port)):
            return True
    except OSError:
        return False
