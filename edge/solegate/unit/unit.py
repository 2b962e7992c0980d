"""The parts of a unit, as service.py wires them and the commands' handlers use them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from solegate.config import Config
from solegate.store.store import Store
from solegate.unit.clock import Clock
from solegate.unit.doorkeeper import Doorkeeper
from solegate.unit.enrolment import Enroller
from solegate.unit.health import Health
from solegate.unit.loop import Loop
from solegate.unit.matwatch import MatWatch
from solegate.unit.reception import Reception
from solegate.unit.recognisers import Recognisers
from solegate.unit.recorder import Recorder
from solegate.unit.register import Register
from solegate.unit.uplink import Uplink

if TYPE_CHECKING:
    from solegate.unit.scans import ScanJudge, Scans


@dataclass
class Unit:
    config: Config
    loop: Loop
    clock: Clock
    store: Store
    recognisers: Recognisers
    recorder: Recorder
    health: Health
    register: Register
    enroller: Enroller
    doorkeeper: Doorkeeper
    # A stopped unit, which the command line opens for one command, has none of the rest.
    running: bool = False
    reception: Reception | None = None
    mat: MatWatch | None = None
    scans: "Scans | None" = None
    scan_judge: "ScanJudge | None" = None
    uplink: Uplink | None = None

    @property
    def caught_up(self) -> bool:
        return self.uplink is not None and self.uplink.caught_up

    @property
    def is_apart(self) -> bool:
        """It belongs to a site, and may not know what the site knows."""
        return self.config.shares_roster and not self.caught_up
