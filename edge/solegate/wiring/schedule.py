"""What a running unit does by itself, and how often."""

from collections.abc import Iterator
from functools import partial

from solegate.access.happenings import Quiet
from solegate.entrance.inputs import FaultLight
from solegate.runtime import systemd
from solegate.runtime.clock import DAY_S
from solegate.runtime.housekeeping import retry_store
from solegate.runtime.loop import Every, Job
from solegate.runtime.status import StatusPublisher
from solegate.site.retention import Retention
from solegate.wiring.core import Core
from solegate.wiring.devices import Devices


def schedule(core: Core, devices: Devices, status: StatusPublisher) -> Iterator[tuple[Every, Job]]:
    yield Every(1), partial(systemd.notify, "WATCHDOG=1")
    yield Every(1), core.clock.check
    yield Every(1), core.faults.expire
    yield Every(1), FaultLight(devices.door, core.faults).refresh
    if devices.mat:
        yield Every(1), devices.mat.check_sensors
    if devices.scans:
        yield Every(10), devices.scans.check_if_faulty
    if devices.reception:
        yield Every(1), devices.reception.check_deadline
    if doorkeeper := devices.doorkeeper:
        yield Every(0), lambda: doorkeeper.handle(Quiet(devices.door_time.now_s()))

    yield Every(0), core.uplink.tick
    yield Every(0), status.tick
    yield Every(0), Retention(core.config, core.store, core.writer, core.clock, core.peers, core.uplink.is_apart).tick
    yield Every(10), core.store.database.wipe
    yield Every(10), core.delivery.save_mark
    yield Every(10), partial(retry_store, core.store.database, core.faults, core.keepers.values())
    for keeper in core.keepers.values():  # not at the start: for a day, a rollback finds its templates
        yield Every(DAY_S, at_first=False), keeper.drop_other_models
