"""Which handler takes each command, and what it is given."""

from collections.abc import Callable, Sized
from functools import partial

from solegate.control.dispatch import Dispatcher, Handlers, refusing
from solegate.control.doctor import DoctorHandlers
from solegate.control.door import DoorHandlers
from solegate.control.enrolment import EnrolmentHandlers
from solegate.control.guests import GuestHandlers
from solegate.control.imports.handler import import_guests
from solegate.control.lookups import LookupHandlers
from solegate.control.models import ModelHandlers
from solegate.control.orders import OrderHandlers
from solegate.control.pass_terms import PassMaker
from solegate.control.passes import PassEditor
from solegate.control.presence import PresenceHandlers
from solegate.control.pressure import PressureWatch
from solegate.control.records import BackupHandlers, RecordHandlers
from solegate.control.reports import ReportHandler
from solegate.control.rules import RuleHandlers
from solegate.control.upkeep import JournalHandlers, StatusHandlers, UpdateHandlers, set_site_key
from solegate.enrolment.enroller import Enroller
from solegate.errors import ErrorCode, Refused
from solegate.protocol import commands
from solegate.protocol.messages import Status
from solegate.protocol.transit import Transit
from solegate.roster.search import GuestSearch
from solegate.runtime.status import StatusReporter
from solegate.wiring.core import Core
from solegate.wiring.devices import Devices

_STOPPED = "The unit is not running. Start it first."
_FOR_DOORS = (commands.Open, commands.Claim, commands.Scan)
_FOR_MODELS = (commands.ShowModel, commands.GetModel, commands.SetModel)
_FOR_RUNNING_UNITS = (*_FOR_DOORS, *_FOR_MODELS, commands.CancelEnrolment, commands.Resend, commands.Update)


def status_reporter(core: Core, devices: Devices | None) -> StatusReporter:
    return StatusReporter(
        config=core.config,
        running=devices is not None,
        clock=core.clock,
        database=core.store.database,
        journal=core.store.journal,
        roster=core.roster,
        situation=core.situation,
        recognition=core.recognition,
        model_switch=core.model_switch,
        event_log=core.event_log,
        delivery=core.delivery,
        faults=core.faults,
        key=core.key,
        peers=core.peers,
        uplink=core.uplink,
        mat=devices.mat if devices else None,
        scans=devices.scans if devices else None,
    )


def dispatcher(core: Core, devices: Devices | None, waiting: Sized = ()) -> Dispatcher:
    """Build the dispatcher with every command's handler. With no `devices`, the unit is stopped."""
    others = {
        **_unit_handlers(core, devices or Devices(), status_reporter(core, devices).status, waiting),
        **_door_handlers(core, devices or Devices()),
        **_visit_handlers(core),
        **_lookup_handlers(core, devices or Devices()),
    }
    if devices is None:
        others |= dict.fromkeys(_FOR_RUNNING_UNITS, refusing(ErrorCode.NOT_RUNNING, _STOPPED))
    pressure = PressureWatch(devices.mat if devices else None)
    remote, local = (
        {**_guest_handlers(core, devices, transit), commands.Pressure: partial(pressure.show, transit), **others}
        for transit in (Transit(core.key, core.config.name), Transit(core.config, core.config.name))
    )
    return Dispatcher(remote, local, core.store, core.faults, core.key, core.unstored, core.writer.late_orders)


def _guest_handlers(core: Core, devices: Devices | None, transit: Transit) -> Handlers:
    passes = PassEditor(core.clock, core.known, PassMaker(core.books.rules, core.clock), core.store.pass_uses.of)
    guests = GuestHandlers(core.writer, passes, core.model, core.clock)
    rules = RuleHandlers(core.books.rules, core.writer, core.known)
    orders = OrderHandlers(guests, rules, core.writer, core.confirmations, core.broker_save, core.uplink.is_apart)
    records = RecordHandlers(core.roster, core.store, core.event_log, core.model, transit, core.clock)
    backups = BackupHandlers(
        core.writer, core.books.uses, core.store, core.event_log, core.membership, core.uplink, transit, core.loop
    )
    enroller = Enroller(core.store.guests, core.recognition.keepers, core.config.risk, core.clock, core.loop)
    is_a_door = Refused(ErrorCode.WRONG_UNIT, "This unit is a door. Enrol live at a reception, or give files.")
    reception = (devices.reception or is_a_door) if devices else Refused(ErrorCode.NOT_RUNNING, _STOPPED)
    enrolment = EnrolmentHandlers(enroller, reception, core.writer, passes, core.event_log, transit, core.loop)
    models = ModelHandlers(core.config, core.recognition, core.model_switch, transit, core.loop)
    return {
        commands.SetGuest: guests.set_guest,
        commands.ImportGuests: partial(import_guests, guests, core.loop),
        commands.AssignWristband: guests.assign_wristband,
        commands.BlockWristband: orders.block_wristband,
        commands.SetPass: guests.set_pass,
        commands.EditPass: guests.edit_pass,
        commands.SetConsent: orders.set_consent,
        commands.Erase: orders.erase,
        commands.Lockdown: orders.lockdown,
        commands.Suspend: orders.suspend,
        commands.SetRules: orders.set_rules,
        commands.ShowRules: rules.show,
        commands.Enrol: enrolment.enrol,
        commands.CancelEnrolment: enrolment.cancel,
        commands.Guests: records.list_guests,
        commands.Export: records.export,
        commands.Collect: records.collect,
        commands.Backup: backups.backup,
        commands.Restore: backups.restore,
        commands.ShowModel: models.show,
        commands.GetModel: models.get,
        commands.SetModel: models.set,
    }


def _unit_handlers(core: Core, devices: Devices, status: Callable[[], Status], waiting: Sized) -> Handlers:
    journal = JournalHandlers(core.store, core.event_log, core.delivery.outbox, core.roster, core.loop)
    health = StatusHandlers(
        status, partial(len, waiting), core.store.database, core.config.state_dir, core.faults, core.loop
    )
    doctor = DoctorHandlers(core.config, core.recognition, core.loop)
    updates = UpdateHandlers(core.config, core.store, core.event_log, devices.door, core.loop)
    return {
        commands.SetSiteKey: partial(set_site_key, core.key, core.peers),
        commands.ReadJournal: journal.read,
        commands.Resend: journal.resend,
        commands.Status: health.report,
        commands.Examine: doctor.examine,
        commands.ReadLogs: doctor.logs,
        commands.Update: updates.update,
        commands.ReportUpdate: updates.report,
    }


def _visit_handlers(core: Core) -> Handlers:
    presence = PresenceHandlers(core.config.site, core.books, core.roster, core.event_log, core.clock, core.loop)
    return {
        commands.RollCall: presence.roll_call,
        commands.SetCount: presence.set_count,
        commands.PlaceGuest: presence.place_guest,
        commands.Report: ReportHandler(core.books, core.roster, core.store, core.known, core.clock, core.loop),
    }


def _lookup_handlers(core: Core, devices: Devices) -> Handlers:
    index = GuestSearch(core.roster)
    core.writer.changed.subscribe(index.follow)
    lookups = LookupHandlers(
        index, core.roster, core.store, core.event_log, core.known, core.situation, core.clock, core.loop
    )
    no_reader = refusing(ErrorCode.WRONG_UNIT, "This unit is no running reception with a wristband reader.")
    return {
        commands.Search: lookups.search,
        commands.Check: lookups.check,
        commands.ReadHistory: lookups.history,
        commands.ReadWristband: devices.taps.read if devices.reception and core.config.wristband else no_reader,
    }


def _door_handlers(core: Core, devices: Devices) -> Handlers:
    if devices.doorkeeper is None:
        refuse = refusing(ErrorCode.WRONG_UNIT, "This unit is a reception, and opens nothing. Name a door.")
        return dict.fromkeys(_FOR_DOORS, refuse)
    door = DoorHandlers(devices.doorkeeper, devices.door_time, core.roster, devices.scan_judge)
    return {commands.Open: door.open, commands.Claim: door.claim, commands.Scan: door.scan}
