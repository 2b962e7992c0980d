from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, new_app

app = new_app()


@app.callback()
def bridge() -> None:
    """Look after the ADC bridge."""


@app.command()
def flash(
    uf2: Annotated[Path, typer.Argument(metavar="FILE.uf2", help="From a release, or from `make firmware`.")],
    pair: Annotated[int | None, typer.Option(min=1, max=2, help="On a lane, only this pair's bridge.")] = None,
    config: ConfigOption = INSTALLED,
) -> None:
    """Load firmware over USB and confirm its version. A running unit goes on, without its mat for a few seconds."""
    from solegate.config import load_config
    from solegate.mat.bridge.flash import BridgeHealth, flash
    from solegate.mat.sources.two_bridges import health_by_bridge
    from solegate.mat.stream import PAIR_NAMES
    from solegate.protocol.commands import Status
    from solegate_tools.client.live_mat import mat_of
    from solegate_tools.client.local_socket import NotRunning, ask

    settings = load_config(config)
    bridges = mat_of(settings).by_bridge()
    if pair and pair > len(bridges):
        raise SolegateError("These settings have no [mat.second_pair]. Leave out --pair.")

    def ask_unit(number: int) -> BridgeHealth | None:
        try:
            return dict(enumerate(health_by_bridge(ask(settings, Status()).source))).get(number)
        except NotRunning:
            return None

    for number in [pair - 1] if pair else range(len(bridges)):  # in turn, so that a lane always has one pair
        name = f"The {PAIR_NAMES[number]}'s bridge" if len(bridges) > 1 else "The bridge"
        print(f"{name} runs {flash(uf2, bridges[number], partial(ask_unit, number))}.")
