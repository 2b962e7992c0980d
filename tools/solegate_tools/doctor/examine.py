"""The doctor's examination. A running unit checks itself, and a stopped unit's devices are tried in its sandbox."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from solegate.config import Config, load_config
from solegate.errors import SolegateError
from solegate.protocol.findings import Finding, Findings, guarded
from solegate.update.installed import SETTINGS
from solegate_tools.client.errors import Unreachable
from solegate_tools.client.local_socket import NotRunning, ask
from solegate_tools.client.site import connect
from solegate_tools.client.unit import UnitClient
from solegate_tools.doctor.report import report_on
from solegate_tools.doctor.sandboxed import examine_in_the_sandbox


@dataclass(frozen=True)
class FindingAtUnit(Finding):
    """A finding as a desk gets it, among those of other units."""

    unit: str


def examine(path: Path, unit: str | None = None) -> Findings:
    return guarded("settings", _examine(path, unit))


def _examine(path: Path, unit: str | None) -> Findings:
    config = load_config(path)
    if config.unit is None or unit not in (None, config.unit):
        yield from guarded("broker", _from_a_desk(path, unit))
    else:
        yield from guarded("unit", _on_this_machine(path, config))


def _from_a_desk(path: Path, unit: str | None) -> Findings:
    with connect(path, unit) as site:
        try:
            survey = site.survey(faulty_too=True)
        except Unreachable as error:  # the broker has let us in, so it is not to blame
            yield FindingAtUnit("FAULT", "unit", str(error), unit) if unit else Finding("FAULT", "unit", str(error))
            return
        if survey.units:
            with suppress(SolegateError):  # each unit's cause is among those left out
                yield from survey.stream(_named_report)
    for name, cause in sorted(survey.left_out.items()):
        yield FindingAtUnit("FAULT", "unit", cause, name)


def _named_report(client: UnitClient) -> Findings:
    return (FindingAtUnit(**asdict(finding), unit=client.unit) for finding in report_on(client))


def _on_this_machine(path: Path, config: Config) -> Findings:
    settings = Finding("ok", "settings", f"{path}: {config.name}, a {config.role} of {config.site}")
    with suppress(NotRunning):
        yield from [settings, *report_on(UnitClient(config, config.name, partial(ask, config)))]
        return
    if path.resolve() == SETTINGS and os.geteuid() == 0:
        yield from examine_in_the_sandbox()
    else:
        from solegate_tools.doctor.stopped import examine_stopped  # a desk is spared the whole unit

        yield settings
        yield from examine_stopped(config)
