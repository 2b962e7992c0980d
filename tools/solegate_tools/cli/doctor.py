import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app
from solegate_tools.display.terminal import printable

app = new_app()


@app.command()
def doctor(config: ConfigOption = INSTALLED, unit: UnitOption = None) -> None:
    """Check every part of a unit, running or stopped, and say what to do about each fault. Exits with 1 on one.

    From a desk, it shows what the units say of themselves, and a missing unit is a fault.
    """
    from solegate_tools.doctor.examine import examine

    faulty = False
    for finding in examine(config, unit):
        grade = typer.style(f"{finding.grade:<5}", fg={"ok": "green", "note": "yellow", "FAULT": "red"}[finding.grade])
        typer.echo(f"{grade}  {finding.part:<9}  {printable(finding.text)}")
        faulty |= finding.grade == "FAULT"
    raise typer.Exit(faulty)
