"""The order of the checks. A running unit holds its devices and reports on them; a stopped one's are tried here."""

from contextlib import suppress
from pathlib import Path

from solegate.config import Config, load_config
from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.protocol import commands
from solegate.protocol.messages import Status
from solegate.service import stopped_unit
from solegate_tools.client.local_socket import NotRunning, ask, result_of
from solegate_tools.client.site import connect
from solegate_tools.doctor import devices, system
from solegate_tools.doctor.finding import Finding, Findings, guarded
from solegate_tools.doctor.learnt import learnt_by_mats


def examine(path: Path, unit: str | None = None) -> Findings:
    return guarded("settings", _examine(path, unit))


def _examine(path: Path, unit: str | None) -> Findings:
    config = load_config(path)
    if config.unit is None or unit not in (None, config.unit):
        yield from guarded("broker", _from_a_desk(path, unit))
        return
    yield Finding("ok", "settings", f"{path}: {config.name}, a {config.role} of {config.site}")
    yield from guarded("disk", system.disk(config.state_dir))
    yield from guarded("model", system.model(config))
    if config.door:
        yield from system.pins_after_a_crash()
    yield from guarded("unit", _on_this_machine(config))


def _from_a_desk(path: Path, unit: str | None) -> Findings:
    with connect(path, unit) as site:
        survey = site.survey(faulty_too=True)
        if survey.units:
            reports = survey.stream(lambda each: findings_in(each.ask(commands.Status(thorough=True))))
            with suppress(SolegateError):  # each unit's cause is among those left out
                yield from reports
    for _, cause in sorted(survey.left_out.items()):
        yield Finding("FAULT", "unit", cause)


def _on_this_machine(config: Config) -> Findings:
    with suppress(NotRunning):
        yield from _detailed(ask(config, commands.Status(thorough=True)), config)
        return
    yield from guarded("store", _stopped(config))
    yield from devices.try_all(config)


def _stopped(config: Config) -> Findings:
    command = commands.Status(thorough=True)

    def status_with(settings: Config) -> Status:
        with stopped_unit(settings, command) as execute:
            return result_of(command, execute(command))

    try:
        status = status_with(config)
    except SolegateError:  # a bad model has had its own line
        status = status_with(config.model_copy(update={"model": None}))
    yield from _detailed(status, config)


def _detailed(status: Status, config: Config) -> Findings:
    """Report a status on the unit itself, where the model has been checked and each sensor's place is known."""
    checked_here = ("model", "sensors", "disk")
    yield from (finding for finding in findings_in(status, config.geometry) if finding.part not in checked_here)
    if status.working.get("mat"):
        for pair in range(config.pairs):
            yield from devices.sensors(status.sensors, config.geometry, pair)
    if status.missing:
        yield Finding("note", "site", f"It does not hear {', '.join(status.missing)}. Check their power and network.")
    if config.mqtt and status.state != "online" and status.last_seq > status.delivered_seq:
        yield Finding(
            "note", "outbox", "Messages wait. Start the unit and run this again, to see the broker take them."
        )


def findings_in(status: Status, geometry: Geometry | None = None) -> Findings:
    """What a unit's status says of each of its parts."""
    if status.state == "online":
        yield Finding("ok", "unit", f"{status.unit} is running Solegate {status.version}")
    else:
        yield Finding("note", "unit", "It is not running. Start it with `systemctl start solegate`.")
    well = {
        "store": f"sound, and the key opens it; guests: {status.guests:,}",
        "model": str(status.model),
        "mat": devices.describe_source(status.source),
        "broker": f"connected; undelivered messages: {status.last_seq - status.delivered_seq:,}",
    }
    faults = {fault.part: fault.cause for fault in status.faults}
    for part, works in status.working.items():
        if works:
            yield Finding("ok", part, well.get(part, "working"))
        elif part not in faults:
            yield Finding("note", part, "It has not answered yet. Run this again in a few seconds.")
    yield from (Finding("FAULT", part, cause) for part, cause in faults.items())
    yield from devices.bridge_history(status.source)
    yield from learnt_by_mats(status.learnt_mats, geometry)
    if status.machine:
        yield from system.machine(status.machine)
    if status.clock_trusted:
        yield Finding("ok", "clock", f"synchronised: {status.time}")
    for warning in status.warnings:
        yield Finding("note", "clock" if warning.startswith("The clock") else "unit", warning)
