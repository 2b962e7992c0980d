from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, new_app

app = new_app()


@app.callback()
def bridge() -> None:
    """Look after the ADC bridge."""


@app.command()
def flash(
    uf2: Annotated[Path, typer.Argument(metavar="FILE.uf2", help="From a release, or from `make firmware`.")],
    config: ConfigOption = INSTALLED,
) -> None:
    """Load firmware over USB and confirm its version. A running unit goes on, without its mat for a few seconds."""
    from solegate.config import load_config
    from solegate.mat.bridge.flash import BridgeHealth, flash
    from solegate.protocol.commands import Status
    from solegate_tools.client.live_mat import mat_of
    from solegate_tools.client.local_socket import NotRunning, ask

    settings = load_config(config)

    def ask_unit() -> BridgeHealth | None:
        try:
            return ask(settings, Status()).source
        except NotRunning:
            return None

    print(f"The bridge runs {flash(uf2, mat_of(settings), ask_unit)}.")
