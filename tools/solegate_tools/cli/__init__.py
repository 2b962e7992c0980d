"""The `solegate` command. Each subcommand is a module here with a Typer `app`, imported only when it is called."""

import atexit
import gc
import keyword
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from solegate import __version__
from solegate.errors import SolegateError

COMMANDS = {
    "Try it": {
        "demo": "Invent a spa and walk guests and strangers over its mat",
        "sandbox": "Start a whole invented spa, with its front desk in a browser",
        "simulate": "Write recordings and scans of invented people",
    },
    "Models": {
        "import": "Turn the CAD WALK data set into recordings and a manifest",
        "collect": "Fetch the strides of guests who agreed to training",
        "train": "Train a model from a manifest of recordings, scans or both",
        "model": "Improve the site's model by one command, send one, or go back",
        "score": "Score every probe against every guest",
        "evaluate": "Measure error rates and write a report",
        "explain": "Draw every stage of a stride or a scan",
    },
    "Guests": {
        "desk": "Serve the front desk to browsers",
        "enrol": "Enrol a guest from files, or live at reception",
        "guests": "List, find, add, rename or import guests",
        "pass": "Give a guest a ticket, or say when and where they may enter",
        "wristband": "Assign or block a wristband",
        "suspend": "Keep one guest out, or end that",
        "consent": "Record that a guest gave or withdrew consent",
        "export": "Write out everything that is held on one guest",
        "erase": "Erase a guest at every door",
    },
    "Visits": {
        "rules": "Show or set the site's zones, doors and tickets",
        "inside": "The roll call: who is inside, and how many",
        "report": "The figures of one day",
    },
    "Doors": {
        "run": "Run the unit",
        "status": "Show a unit's health",
        "watch": "Show what the server sees",
        "open": "Open a door",
        "claim": "Tell a door who is about to walk in",
        "scan": "Start the scanner",
        "lockdown": "Keep everyone out of the site, or end that",
        "log": "Export the journal as CSV, or send it again",
    },
    "Technicians": {
        "site": "Set up a site, its broker and its units",
        "doctor": "Check every part of a unit",
        "mat": "Show the live pressure on the mat",
        "record": "Write the mat's samples to a WAV file",
        "bridge": "Load firmware into the ADC bridge",
        "osdp": "Set the key of an OSDP reader or controller",
        "backup": "Write the site's guests to an encrypted file",
        "restore": "Bring guests back from a backup",
        "prepare": "Build the guests' templates for a model ahead of its use",
        "release": "Build a signed update bundle",
        "update": "Install, inspect or roll back an update",
    },
}


class LazyGroup(TyperGroup):
    """Lists the commands from `COMMANDS`, and imports only the one that is called."""

    def __init__(self, **settings: Any) -> None:
        names = [name for section in COMMANDS.values() for name in section]
        settings["commands"] = dict.fromkeys(names)  # for the "Did you mean" after a typo
        super().__init__(**settings)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands:
            return None
        module = import_module(f"{__name__}.{cmd_name}{'_' if keyword.iskeyword(cmd_name) else ''}")
        return typer.main.get_command(module.app)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, summaries in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:<9}", summary) for name, summary in summaries.items()])


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print("solegate", __version__)
        raise typer.Exit


app = typer.Typer(
    cls=LazyGroup,
    no_args_is_help=True,
    result_callback=lambda *_, **__: sys.stdout.flush(),  # here, where Typer keeps quiet about a closed pipe
    add_completion=False,
    pretty_exceptions_enable=False,  # a traceback with local variables could show keys or biometric data
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def solegate(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """A door that knows barefoot guests by their stride and sole."""


def main() -> None:
    _spare_needless_work()
    try:
        app(prog_name="solegate")
    except SolegateError as error:
        sys.exit(str(error))
    except ModuleNotFoundError as error:  # a unit's release leaves out the offline libraries
        sys.exit(f"{error.name} is not installed here. Run this command on a PC.")
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _spare_needless_work() -> None:
    # Work is spread over processes, and a BLAS pool that spins would cost an idle unit a core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # To look for plugins, pydantic reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # Imports and long lists of guests make many objects and no garbage, and at exit none is worth collecting.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
