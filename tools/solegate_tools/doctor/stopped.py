"""Examining a unit that is not running, with this process in its place."""

from solegate.config import Config
from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.protocol.findings import Finding, Findings
from solegate.recognition.delivered import load_running
from solegate.service import stopped_unit
from solegate.store.store import StoreBusy, owning
from solegate_tools.client.local_socket import result_of
from solegate_tools.doctor import devices
from solegate_tools.doctor.report import full_report


def examine_stopped(config: Config) -> Findings:
    has_model = True
    try:
        load_running(config)
    except SolegateError as error:
        yield Finding("FAULT", "model", str(error))
        has_model = False
    try:
        if has_model:
            yield from _without_devices(config)
        else:
            findings = _without_devices(config.model_copy(update={"model": None}))
            yield from (finding for finding in findings if finding.part != "model")
        with owning(config.state_dir, wait_s=0):  # a unit that starts meanwhile waits for this, and finds its devices
            yield from devices.try_all(config)
    except StoreBusy:
        yield Finding("FAULT", "unit", "It is starting or failing to, or another command has it. See `doctor --logs`.")


def _without_devices(config: Config) -> Findings:
    thorough, examine = commands.Status(thorough=True), commands.Examine()
    with stopped_unit(config, thorough) as execute:
        status, examination = result_of(thorough, execute(thorough)), result_of(examine, execute(examine))
    yield from full_report(status, examination)
    if config.mqtt and status.last_seq > status.delivered_seq:
        text = "Messages wait. Start the unit and run this again, to see the broker take them."
        yield Finding("note", "outbox", text)
