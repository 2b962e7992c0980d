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
    from rich.live import Live

    from solegate.config import load_config
    from solegate_tools.client.live_mat import live_samples
    from solegate_tools.display.mat_view import MatView

    settings = load_config(config)
    stream, view, drawn_at = live_samples(settings), MatView(settings.geometry), -math.inf
    with suppress(KeyboardInterrupt), Live(view, auto_refresh=False) as screen:
        for samples in stream:
            view.feed(samples)
            if seconds is not None and view.now_s >= seconds:
                break
            if time.monotonic() - drawn_at >= REDRAW_S:
                screen.refresh()
                drawn_at = time.monotonic()
