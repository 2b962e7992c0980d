import math
import time
from contextlib import suppress
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, new_app

app = new_app()
REDRAW_S = 0.08


@app.command()
def mat(
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long.")] = None,
    config: ConfigOption = INSTALLED,
) -> None:
    """Show the live pressure on the mat, its bad sensors and the last crossing, until Ctrl-C."""
    from rich.console import Group
    from rich.live import Live

    from solegate.config import load_config
    from solegate_tools.client.live_mat import live_samples, mat_of
    from solegate_tools.display.mat_view import MatView

    settings = load_config(config)
    stream, pairs, drawn_at = live_samples(settings), mat_of(settings).pairs, -math.inf
    views = [MatView(settings.geometry, pair, is_in_lane=pairs > 1) for pair in range(pairs)]
    with suppress(KeyboardInterrupt), Live(Group(*reversed(views)), auto_refresh=False) as screen:
        for samples in stream:
            views[samples.pair].feed(samples)
            if seconds is not None and min(view.now_s for view in views) >= seconds:
                break
            if time.monotonic() - drawn_at >= REDRAW_S:
                screen.refresh()
                drawn_at = time.monotonic()
