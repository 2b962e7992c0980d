from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, new_app

app = new_app()


@app.command()
def record(
    out: Annotated[Path, typer.Argument(metavar="OUT.wav", help="A new file.")],
    seconds: Annotated[float, typer.Option(min=0.1, max=7200, help="Ctrl-C ends it sooner.")] = 30,
    config: ConfigOption = INSTALLED,
) -> None:
    """Write the mat's samples to a WAV file. Keep off the mat for the first second."""
    from solegate.config import load_config
    from solegate.mat.recording import recording_to
    from solegate.mat.stream import Gap
    from solegate_tools.client.live_mat import live_samples, mat_of, side_by_side
    from solegate_tools.simulator.mark import mark_recording

    if out.exists():
        raise SolegateError(f"{out} exists. Name a new file.")
    settings = load_config(config)
    stream = side_by_side(live_samples(settings), mat_of(settings))
    rate_hz, scans = settings.geometry.rate_hz, 0
    if isinstance(first := next(stream, Gap("The replay holds no samples.", 0)), Gap):
        raise SolegateError(first.cause)
    out.touch(mode=0o600, exist_ok=False)  # strides are biometric data
    typer.echo(f"Recording for {seconds:g} s.", err=True)
    with suppress(KeyboardInterrupt), recording_to(out, settings.geometry, settings.pairs) as append:
        for samples in chain([first], stream):
            if isinstance(samples, Gap):  # a WAV file cannot show one, and a stride across it would look whole
                raise SolegateError(f"{out} ends after {scans / rate_hz:.1f} s, at a gap. {samples.cause}")
            append(wanted := samples.counts[: round(seconds * rate_hz) - scans])
            if samples.simulated:  # each time, as the next samples overwrite it, and we may be killed at any moment
                mark_recording(out)
            if (scans := scans + len(wanted)) >= round(seconds * rate_hz):
                break
    print(f"{out}: {scans / rate_hz:.1f} s")
