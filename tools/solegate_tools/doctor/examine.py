"""The order of the checks. A running unit holds its devices and reports on them; a stopped one's are tried here."""

from contextlib import suppress
from pathlib import Path

from solegate.config import Config, load_config
from solegate.control import commands
from solegate.control.client import NotRunning, ask, result_of
from solegate.errors import SolegateError
from solegate.messages import Status
from solegate.service import stopped_unit
from solegate_tools.doctor import devices, system
from solegate_tools.doctor.finding import Finding, Findings, guarded


def examine(path: Path) -> Findings:
    return guarded("settings", _examine(path))


def _examine(path: Path) -> Findings:
    config = load_config(path)
    yield Finding("ok", "settings", f"{path}: {config.name}, a {config.role} of {config.site}")
    yield from guarded("disk", system.disk(config.state_dir))
    yield from guarded("model", system.model(config))
    if config.door:
        yield from system.pins_after_a_crash()
    yield from guarded("unit", _unit(config))


def _unit(config: Config) -> Findings:
    with suppress(NotRunning):
        status = ask(config, commands.Status(thorough=True))
        yield Finding("ok", "unit", f"Solegate {status.version} is running")
        yield from _reported(status, config)
        return
    yield Finding("note", "unit", "It is not running. Start it with `systemctl start solegate`.")
    yield from guarded("store", _stopped_store(config))
    yield from devices.try_all(config)


def _stopped_store(config: Config) -> Findings:
    command = commands.Status(thorough=True)

    def status_with(settings: Config) -> Status:
        with stopped_unit(settings, command) as execute:
            return result_of(command, execute(command))

    try:
        status = status_with(config)
    except SolegateError:  # a bad model has had its own line
        status = status_with(config.model_copy(update={"model": None}))
    yield from _reported(status, config)


def _reported(status: Status, config: Config) -> Findings:
    undelivered = status.last_seq - status.delivered_seq if config.mqtt else 0
    well = {
        "store": f"{status.guests:,} guests; it is sound, and the key opens it",
        "mat": devices.describe_source(status.source),
        "broker": f"connected, with {undelivered:,} messages undelivered",
    }
    faults = {fault.part: fault.cause for fault in status.faults}
    for part, works in status.working.items():
        if part in faults or part == "model":
            continue
        if works:
            yield Finding("ok", part, well.get(part, "working"))
        else:
            yield Finding("note", part, "It has not answered yet. Run this again in a few seconds.")
    # The model has been checked already, and the sensors get a line each.
    yield from (Finding("FAULT", part, cause) for part, cause in faults.items() if part not in ("model", "sensors"))
    if status.working.get("mat"):
        yield from devices.bridge_history(status.source)
        yield from devices.sensors(status.sensors, config.geometry)
    if status.clock_trusted:
        yield Finding("ok", "clock", f"synchronised: {status.time}")
    for warning in status.warnings:
        yield Finding("note", "clock" if warning.startswith("The clock") else "unit", warning)
    if undelivered and status.state != "online":
        text = f"{undelivered:,} messages wait. Start the unit and run this again, to see if the broker takes them."
        yield Finding("note", "outbox", text)
