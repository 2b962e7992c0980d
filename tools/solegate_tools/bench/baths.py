"""A site with an entrance, a sauna and an exit: real units, on one clock that the benchmark moves."""

import os
import secrets
import time
import tty
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from solegate.arrays import Counts
from solegate.config import Config, load_config
from solegate.mat.detection import Detector
from solegate.mat.stream import Block, Gap
from solegate.mat.stride import Stride
from solegate.models.folder import write_model
from solegate.protocol import commands
from solegate.roster.dossier import Dossier
from solegate.roster.guest import Changes, Consent, Enrolment, Wristband, to_facts
from solegate.roster.passes import Pass
from solegate.roster.record import Record
from solegate.roster.versions import Author, changed
from solegate.runtime.clock import SystemTime
from solegate.service import Hardware, Service
from solegate.store.store import Store
from solegate_tools.client import local_socket
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.stage import StagedMat
from solegate_tools.simulator.traffic import RULES, Visitor
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.folder import write_site
from solegate_tools.site.local_site import free_port, private_broker, running, wait_for
from solegate_tools.site.plan import Plan
from solegate_tools.training.mat import train_mat

GUESTS = 10_000
BLOCK_SCANS = 800  # far more than a bridge sends at a time, which spares most of the benchmark's time
OPENS_S = datetime.fromisoformat("2037-03-02T09:00+01:00").timestamp()
Message = dict[str, Any]


class Workshop:
    """A mat on which people walk for training and enrolment. Their strides go through a detector, as at a door."""

    def __init__(self) -> None:
        self._doorway = Doorway(0)
        self._detector = Detector(self._doorway.geometry)

    def strides(self, person: int, count: int) -> list[Stride]:
        walker, strides = Walker(person), list[Stride]()
        while len(strides) < count:
            strides += [each.stride for each in self._detector.feed(Block(self._doorway.walk(walker))) if each.stride]
        return strides


class StagedDoor:
    """A running unit. Its mat's time is moved on by gaps, which cost nothing to make."""

    def __init__(self, config: Config, reader: int, seed: int) -> None:
        self.mat, self.doorway, self.ask = (
            StagedMat(block_scans=BLOCK_SCANS),
            Doorway(seed),
            partial(local_socket.ask, config),
        )
        self._reader, self._seq, self._at_s = reader, 0, 0.0

    def wait_until(self, after_s: float) -> None:
        if after_s > self._at_s + 1:
            self.mat.play(Gap("", after_s - self._at_s))
            self._at_s = after_s

    def play(self, counts: Counts) -> list[Message]:
        self._at_s += len(counts) / self.doorway.geometry.rate_hz
        self.mat.play(counts)
        return self.news()

    def tap(self, wristband: str) -> list[Message]:
        os.write(self._reader, f"{wristband}\r\n".encode())
        return wait_for("a verdict", lambda: [each for each in self.news() if "decision" in each])

    def news(self) -> list[Message]:
        messages = self.ask(commands.ReadJournal(from_seq=self._seq + 1)).messages
        self._seq = messages[-1]["seq"] if messages else self._seq
        return messages

    def skip_news(self) -> None:
        self._seq = self.ask(commands.Status()).last_seq


class Baths:
    def __init__(self, folder: Path, visitors: Sequence[Visitor]) -> None:
        """Write the site. Every unit holds all the guests, who have no tickets yet."""
        self.folder, self.after_s, self._port = folder, -600.0, free_port()
        self.time = SystemTime(lambda: OPENS_S + self.after_s, lambda: 1e6 + self.after_s, lambda: True)
        plan = Plan.new("spa", ["127.0.0.1"], self._port, folder / "site/broker")
        for unit in RULES.doors:
            plan.add(unit, "door")
        write_site(folder / "site", plan)
        workshop = Workshop()
        cohort = {str(seed): workshop.strides(GUESTS + seed, 12) for seed in range(70)}
        write_model(folder / "model", {"mat": train_mat(cohort, "plda", simulated=True)})
        others = [Visitor(number, (), False) for number in range(len(visitors), GUESTS)]
        dossiers = [_guest(each, workshop, is_member=each.number >= len(visitors)) for each in (*visitors, *others)]
        for config in (*map(self.config, RULES.doors), self.config_without_rules()):
            config.state_dir.mkdir()
            with closing(Store.open(config.state_dir, config.store_key)) as store, store.transaction():
                for dossier in dossiers:
                    store.guests.save(None, dossier)

    def config(self, unit: str, more: str = "") -> Config:
        path = self.folder / f"{unit}.toml"
        path.write_text(f'join = "site/{unit}.toml"\nstate_dir = "{unit}"\nmodel = "model"\n{more}')
        return load_config(path)

    def config_without_rules(self) -> Config:
        return Config(site="plain", unit="entrance", state_dir=self.folder / "plain")

    @contextmanager
    def broker(self) -> Iterator[None]:
        with private_broker(self.folder, self._port, (self.folder / "site/broker/mosquitto.conf").read_text()):
            yield

    @contextmanager
    def door(self, unit: str) -> Iterator[StagedDoor]:
        with ExitStack() as stack:
            reader, port = os.openpty()
            stack.callback(os.close, reader)
            stack.callback(os.close, port)
            tty.setraw(port)
            devices = f'[wristband]\npath = "{os.ttyname(port)}"\n[mat]\nsource = "replay"\npath = "staged"\n'
            config = self.config(unit, devices)
            door = StagedDoor(config, reader, seed=list(RULES.doors).index(unit) + 1)
            stack.enter_context(running(Service(config, Hardware(door.mat, None, self.time))))
            door.mat.play(door.doorway.idle(2))
            time.sleep(0.1)  # for the reader's port to be opened
            yield door


def _guest(visitor: Visitor, reception: Workshop, is_member: bool) -> Dossier:
    changes: Changes = {"name": f"Guest {visitor.number}", "wristband": Wristband(visitor.wristband)}
    changes["passes"] = (Pass(until_s=OPENS_S + 1e7),) if is_member else ()
    strides = []
    if visitor.is_enrolled:
        strides = [stride.to_bytes() for stride in reception.strides(visitor.number, 5)]
        changes["recognition"] = Consent(True, "2037-01-01T09:00:00.000Z", "desk")
        changes["mat"] = Enrolment(secrets.token_hex(8), len(strides), OPENS_S)
    return Dossier(changed(Record(secrets.token_hex(16), {}), Author("desk", ""), to_facts(changes)), {"mat": strides})
