"""What a running unit does by itself, and how often."""

from collections.abc import Iterator
from functools import partial

from solegate.access.happenings import Quiet
from solegate.control.any_unit import AnyUnit
from solegate.control.backlog import Backlog
from solegate.entrance.inputs import FaultLight
from solegate.roster.record import SITE
from solegate.runtime import systemd
from solegate.runtime.clock import DAY_S
from solegate.runtime.housekeeping import retry_store
from solegate.runtime.loop import Every, Job
from solegate.runtime.status import StatusPublisher
from solegate.site.heartbeat import Heartbeat
from solegate.site.key_relay import KeyRelay
from solegate.site.model_relay import ModelRelay
from solegate.site.retention import Ageing, Retention
from solegate.site.shared_labels import SharedLabels
from solegate.visits.log_sync import LogSync
from solegate.visits.use_sync import UseSync
from solegate.wiring.core import Core
from solegate.wiring.devices import Devices

_NO_TIME = "This unit does not know the time, and opens on no pass that has a start or an end. Check the time server."


def schedule(core: Core, devices: Devices, backlog: Backlog, status: StatusPublisher) -> Iterator[tuple[Every, Job]]:
    yield Every(1), partial(systemd.notify, "WATCHDOG=1")
    yield Every(1), core.clock.check
    yield Every(1), lambda: core.faults.note("clock", None if core.clock.is_known else _NO_TIME)
    yield Every(1), FaultLight(devices.door, core.faults).refresh
    if devices.mat:
        yield Every(1), devices.mat.check_sensors
    if devices.scans:
        yield Every(10), devices.scans.check_if_faulty
    if devices.reception:
        yield Every(1), devices.reception.check_deadline
        yield Every(1), devices.taps.check_deadlines
    if doorkeeper := devices.doorkeeper:
        yield Every(0), lambda: doorkeeper.handle(Quiet(devices.door_time.now_s()))

    yield from _with_the_site(core, backlog)
    yield Every(0), status.tick
    yield Every(1), core.unstored.retry
    yield Every(600), core.clock.save
    yield Every(10), core.store.database.wipe
    yield Every(10), core.delivery.save_mark
    yield Every(10), partial(retry_store, core.store.database, core.faults, core.recognition.keepers.values())
    yield Every(0.5), core.recognition.calibrate
    # Not at the start: for a day, a rollback finds its templates.
    yield Every(DAY_S, at_first=False), core.recognition.drop_other_models


def _with_the_site(core: Core, backlog: Backlog) -> Iterator[tuple[Every, Job]]:
    config, uplink = core.config, core.uplink
    heartbeat = Heartbeat(config, core.key, uplink, core.peers, core.clock, core.faults)
    shared_labels = SharedLabels(core.roster, core.event_log, uplink.is_in_step)
    core.writer.changed.subscribe(shared_labels.follow)
    ageing = Ageing(config, core.clock, core.peers, core.known, uplink, heartbeat)
    yield Every(0), uplink.tick
    yield Every(0), core.note_standing
    yield Every(0), heartbeat.tick
    yield Every(0), AnyUnit(config.site, uplink, heartbeat, backlog).tick
    yield Every(0), core.confirmations.tick
    yield Every(1), KeyRelay(config.site, config.name, core.key, uplink).tick
    yield Every(0), core.model_switch.tick
    yield Every(0), ModelRelay(config.site, config.name, core.model_switch, core.key, uplink, core.loop).tick
    yield Every(0), core.broker_save.tick
    yield Every(1), shared_labels.report
    yield Every(1), Retention(ageing, core.store, core.writer, core.books.purge, core.loop).tick
    yield from _of_visits(core)


def _of_visits(core: Core) -> Iterator[tuple[Every, Job]]:
    site, unit, books, store = core.config.site, core.config.name, core.books, core.store
    log_sync = LogSync(site, unit, books.log, store.passages, books.hearing, core.uplink, core.key, core.clock)
    use_sync = UseSync(site, unit, books.uses, store.pass_uses, core.uplink, core.key, core.loop)
    join = books.join

    def follow(key: str, _before: object) -> None:
        nonlocal join
        if key == SITE and join != books.join:  # other passes hold at this door now
            join, keys = books.join, [guest.key for guest in core.roster]
            core.loop.in_turns(map(core.refresh_windows, keys))
        elif core.roster.guest(key) is None:
            use_sync.compare(key)

    core.writer.changed.subscribe(follow)
    yield Every(0), lambda: log_sync.tick(keeps_a_log=books.rules.now.version is not None)
    yield Every(0), use_sync.tick
    yield Every(1), books.tick
    yield Every(600), books.hearing.save
