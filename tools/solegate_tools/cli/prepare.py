from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, new_app

app = new_app()


@app.command()
def prepare(
    model: Annotated[Path | None, typer.Option(help="By default, the one in the settings.")] = None,
    config: ConfigOption = INSTALLED,
) -> None:
    """Check a model on this machine and build the guests' templates for it, also while the unit runs on another."""
    from solegate.config import load_config
    from solegate.service import prepare_model

    settings = load_config(config)
    guests = prepare_model(settings.model_copy(update={"model": model or settings.model}))
    print(f"Ready, with {guests:,} templates.")
