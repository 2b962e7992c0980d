"""The doctor's report on a unit, from what the unit says of itself."""

from solegate.mat.geometry import Geometry
from solegate.protocol import commands
from solegate.protocol.findings import Examination, Finding, Findings
from solegate.protocol.machine import Machine
from solegate.protocol.messages import PROTOCOL, Status
from solegate_tools.client.unit import UnitClient
from solegate_tools.doctor import mats
from solegate_tools.doctor.learnt import learnt_by_mats

ENOUGH_FREE_MB = 1000  # for a release beside the running one
LEAST_FREE_MB = 50
HOT_C = 80  # where a Pi begins to throttle


def report_on(unit: UnitClient) -> Findings:
    """Have a running unit examine itself. One of release 0.1 has only its status to give."""
    status = unit.ask(commands.Status(thorough=True))
    if status.protocol >= PROTOCOL:
        yield from full_report(status, unit.ask(commands.Examine()))
    else:
        yield from findings_in(status)
        yield Finding("note", "unit", "Its release cannot check its disk, model or secrets. Update it.")


def full_report(status: Status, examination: Examination) -> Findings:
    examined = ("model", "sensors") if status.working.get("mat") else ("model",)
    yield from (finding for finding in findings_in(status, examination.geometry) if finding.part not in examined)
    yield from examination.findings
    if status.working.get("mat"):
        for pair in range(examination.pairs):
            yield from mats.sensors(status.sensors, examination.geometry, pair)
    if status.missing:
        yield Finding("note", "site", f"It does not hear {', '.join(status.missing)}. Check their power and network.")


def findings_in(status: Status, geometry: Geometry | None = None) -> Findings:
    """What a unit's status says of each of its parts."""
    if status.state == "online":
        yield Finding("ok", "unit", f"{status.unit} is running Solegate {status.version}")
    else:
        yield Finding("note", "unit", "It is not running. Start it with `systemctl start solegate`.")
    well = {
        "store": f"sound, and the key opens it; guests: {status.guests:,}",
        "model": str(status.model),
        "mat": mats.describe_source(status.source),
        "broker": f"connected; undelivered messages: {status.last_seq - status.delivered_seq:,}",
    }
    faults = {fault.part: fault.cause for fault in status.faults}
    for part, works in status.working.items():
        if works:
            yield Finding("ok", part, well.get(part, "working"))
        elif part not in faults:
            yield Finding("note", part, "It has not answered yet. Run this again in a few seconds.")
    yield from (Finding("FAULT", part, cause) for part, cause in faults.items())
    yield from mats.bridge_history(status.source)
    yield from learnt_by_mats(status.learnt_mats, geometry)
    if status.machine:
        yield from of_machine(status.machine)
    if status.clock_trusted:
        yield Finding("ok", "clock", f"synchronised: {status.time}")
    for warning in status.warnings:
        if not warning.startswith("The clock"):
            yield Finding("note", "unit", warning)
        elif "clock" not in faults:
            yield Finding("note", "clock", warning)


def of_machine(reported: Machine) -> Findings:
    if reported.disk_free_mb is not None:
        yield _free_space(reported.disk_free_mb)
    if (degrees := reported.temperature_c) is not None and degrees >= HOT_C:
        yield Finding(
            "note", "heat", f"Its processor is at {degrees:.0f} °C, and slows down. Give it air or a heat sink."
        )
    elif degrees is not None:
        yield Finding("ok", "heat", f"{degrees:.0f} °C")


def _free_space(free_mb: int) -> Finding:
    if free_mb < LEAST_FREE_MB:
        return Finding("FAULT", "disk", f"Its disk has {free_mb} MB free. Free some space: a full disk shuts the door.")
    if free_mb < ENOUGH_FREE_MB:
        return Finding("note", "disk", f"Its disk has {free_mb} MB free. Free some space before the next update.")
    return Finding("ok", "disk", f"{free_mb / 1000:,.1f} GB free")
