"""What the subcommands share."""

from pathlib import Path
from typing import Annotated

import typer

ConfigOption = Annotated[Path, typer.Option("--config", envvar="SOLEGATE_CONFIG", help="The settings file.")]


def new_app(summary: str | None = None) -> typer.Typer:
    # A traceback with local variables could show keys or biometric data.
    return typer.Typer(help=summary, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
