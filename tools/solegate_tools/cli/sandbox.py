import logging
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from solegate_tools.cli.common import new_app
from solegate_tools.display.terminal import printable

app = new_app()
PORT = 8700
PortOption = Annotated[int, typer.Option(min=0, max=65535, envvar="SOLEGATE_SANDBOX_PORT", help="Of its desk.")]
Who = Annotated[str, typer.Argument(help="A guest's name. Any other name is a stranger.")]
AtOption = Annotated[Literal["reception", "entrance", "sauna", "exit"], typer.Option()]
Part = Annotated[Literal["reception", "entrance", "sauna", "exit", "broker"], typer.Argument()]


@app.callback(invoke_without_command=True)
def sandbox(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Option("--dir", help="Keep the spa here for next time.")] = None,
    port: PortOption = PORT,
) -> None:
    """Start a whole invented spa on loopback, until Ctrl-C. The commands below play in one that is running."""
    if context.invoked_subcommand:
        if folder or context.get_parameter_source("port").name == "COMMANDLINE":  # type: ignore[union-attr]
            raise typer.BadParameter(f"Put --port after `{context.invoked_subcommand}`. It needs no --dir.")
        return
    from solegate_tools.desk.server import stop_on_signals, wait_until_stopped
    from solegate_tools.sandbox.sandbox import open_sandbox

    stop_on_signals()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        folder = folder or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="solegate-sandbox-")))
        running = stack.enter_context(open_sandbox(folder, port, say=lambda line: print(line, flush=True)))
        stack.callback(logging.disable)  # Ctrl-C also stops the broker, and every unit would complain of that
        print(f"\nThe sandbox is ready at {running.address}\nEverything in it is simulated. Ctrl-C stops it.\n")
        print(f"For a server:           {running.spa.file('server')}")
        print(f"For the command line:   export SOLEGATE_CONFIG={running.spa.file('desk')}", flush=True)
        wait_until_stopped()


@app.command()
def walk(who: Who, at: AtOption = "entrance", port: PortOption = PORT) -> None:
    """Have someone walk over a mat. At reception they walk to and fro, as for an enrolment."""
    _play(port, "person", action="walk", who=who, at=at)


@app.command()
def tap(who: Who, at: AtOption = "entrance", port: PortOption = PORT) -> None:
    """Have someone tap their wristband, and walk on unless the door refuses."""
    _play(port, "person", action="tap", who=who, at=at)


@app.command()
def scan(who: Who, at: AtOption = "entrance", port: PortOption = PORT) -> None:
    """Have someone stand on a scanner."""
    _play(port, "person", action="scan", who=who, at=at)


@app.command()
def leave(who: Who, at: AtOption = "exit", port: PortOption = PORT) -> None:
    """Have someone go out by a door."""
    _play(port, "person", action="leave", who=who, at=at)


@app.command()
def traffic(off: Annotated[bool, typer.Option("--off", help="Stop it.")] = False, port: PortOption = PORT) -> None:
    """Let a day's guests come and go, in a few minutes."""
    _play(port, "traffic", state="off" if off else "on")


@app.command()
def stop(part: Part, port: PortOption = PORT) -> None:
    """Take a unit or the broker away."""
    _play(port, "power", part=part, state="off")


@app.command()
def start(part: Part, port: PortOption = PORT) -> None:
    """Bring a unit or the broker back."""
    _play(port, "power", part=part, state="on")


def _play(port: int, control: str, **fields: str) -> None:
    from solegate_tools.sandbox.remote import press

    for line in press(port, control, fields).splitlines():
        print(printable(line))
