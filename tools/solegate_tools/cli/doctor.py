import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, fail_if_left_out, new_app
from solegate_tools.display.terminal import printable

app = new_app()
COLOURS = {"ok": "green", "note": "yellow", "FAULT": "red"}


@app.command()
def doctor(
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
    logs: Annotated[bool, typer.Option("--logs", help="Show the recent log instead, with why runs failed.")] = False,
    lines: Annotated[int, typer.Option(min=1, max=5000, help="How much of the log.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object for each line.")] = False,
) -> None:
    """Check every part of a unit, running or stopped, and say what to do about each fault. Exits with 1 on one.

    From a desk, each unit examines itself, and a missing unit is a fault.
    """
    if logs:
        _show_logs(config, unit, lines, as_json)
    else:
        _show_findings(config, unit, as_json)


def _show_findings(config: Path, unit: str | None, as_json: bool) -> None:
    from solegate_tools.doctor.examine import FindingAtUnit, examine

    faulty = False
    for finding in examine(config, unit):
        grade = typer.style(f"{finding.grade:<5}", fg=COLOURS[finding.grade])
        where = f"{printable(finding.unit):<11}  " if isinstance(finding, FindingAtUnit) else ""
        line = f"{grade}  {where}{finding.part:<11}  {printable(finding.text)}"
        typer.echo(json.dumps(asdict(finding)) if as_json else line)
        faulty |= finding.grade == "FAULT"
    raise typer.Exit(faulty)


def _show_logs(config: Path, unit: str | None, most: int, as_json: bool) -> None:
    from solegate.protocol.commands import ReadLogs
    from solegate_tools.client.site import connect

    with connect(config, unit) as site:
        survey = site.survey(faulty_too=True)
        logs = survey.ask(lambda each: each.ask(ReadLogs(most=most)).lines)
    for name, lines in sorted(logs.items()):
        if not lines:
            typer.echo(f"{name} has logged nothing.", err=True)
        for line in lines:
            typer.echo(json.dumps({"unit": name, "line": line}) if as_json else printable(f"{name}  {line}"))
    fail_if_left_out(survey.left_out)
