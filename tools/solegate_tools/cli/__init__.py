"""The `solegate` command. Each subcommand is a module here with a Typer `app`, imported only when it is called."""

import os
import sys
from importlib import import_module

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
        "pass": "Give a guest a ticket, or say when, where and with whom they may enter",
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
        "backup": "Write the site's guests to an encrypted file",
        "restore": "Bring guests back from a backup",
        "prepare": "Build the guests' templates for a model ahead of its use",
        "release": "Build a signed update bundle",
        "update": "Install, inspect or roll back an update",
    },
}
SUMMARIES = {name: summary for group in COMMANDS.values() for name, summary in group.items()}


def main() -> None:
    # Work is spread over processes, and a BLAS pool that spins would cost an idle unit a core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        _dispatch(*sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as after `| head`; Python would complain once more when it flushes at exit
        os._exit(1)
    except SolegateError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _dispatch(name: str = "--help", *arguments: str) -> None:
    if name in ("-h", "--help"):
        print(_overview())
    elif name == "--version":
        print("solegate", __version__)
    elif name in SUMMARIES:
        _run(name, list(arguments))
    else:
        hint = "".join(
            f" Did you mean {near}?" for near in import_module("difflib").get_close_matches(name, SUMMARIES, 1)
        )
        sys.exit(f"{name!r} is not a command.{hint or ' See `solegate --help`.'}")


def _run(name: str, arguments: list[str]) -> None:
    module = import_module(f"{__name__}.{name}_" if name in ("import", "pass") else f"{__name__}.{name}")
    try:
        module.app(arguments, prog_name=f"solegate {name}")
    except ModuleNotFoundError as error:  # a unit's release leaves out the offline libraries
        raise SolegateError(f"{error.name} is not installed here. Run `solegate {name}` on a PC.") from None


def _overview() -> str:
    lines = ["Usage: solegate COMMAND [--help]", "", "A door that knows barefoot guests by their stride and sole."]
    for title, group in COMMANDS.items():
        lines += ["", f"{title}:", *(f"  {name:<11}{summary}" for name, summary in group.items())]
    return "\n".join(lines)
