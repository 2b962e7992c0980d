"""What the subcommands share."""

from pathlib import Path
from typing import Annotated

import typer

INSTALLED = Path("/etc/solegate/unit.toml")

ConfigOption = Annotated[
    Path, typer.Option("--config", envvar="SOLEGATE_CONFIG", help="A unit's settings, or a desk's file.")
]
UnitOption = Annotated[str | None, typer.Option("--unit", help="The unit to ask, through the broker.")]


def new_app(summary: str | None = None) -> typer.Typer:
    # A traceback with local variables could show keys or biometric data.
    return typer.Typer(help=summary, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def warn_left_out(units: list[str]) -> None:
    if units:
        typer.echo(f"Left out, being off or faulty: {', '.join(units)}.", err=True)
