"""The parts of a unit, as service.py wires them and the commands' handlers use them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from solegate.config import Config
from solegate.enrolment.enroller import Enroller
from solegate.enrolment.live import Reception
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.entrance.matwatch import MatWatch
from solegate.recognition.recognisers import Recognisers
from solegate.runtime.clock import Clock
from solegate.runtime.event_log import EventLog
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop
from solegate.site.uplink import Uplink
from solegate.site.writer import RosterWriter
from solegate.store.store import Store

if TYPE_CHECKING:
    from solegate.entrance.scans import ScanJudge, Scans


@dataclass
class Unit:
    config: Config
    loop: Loop
    clock: Clock
    store: Store
    recognisers: Recognisers
    event_log: EventLog
    faults: Faults
    writer: RosterWriter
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
