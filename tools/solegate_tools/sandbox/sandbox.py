"""Setting a sandbox up in a folder, and running it."""

import fcntl
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from flask import Flask

from solegate.config import load_config
from solegate.errors import SolegateError
from solegate_tools.demo.spa import train_model
from solegate_tools.desk.app import create_app
from solegate_tools.desk.desk import Desk
from solegate_tools.desk.server import Listener, serving
from solegate_tools.sandbox.guests import open_for_business
from solegate_tools.sandbox.panel import Panel, add_panel
from solegate_tools.sandbox.spa import UNITS, Spa, is_free
from solegate_tools.sandbox.stage import Stage
from solegate_tools.sandbox.traffic import Traffic, past_begins_s, play_past
from solegate_tools.site.local_site import wait_for

MARK = "solegate-sandbox"  # a file that says that the folder is ours. It is empty until the spa is whole.


@dataclass(frozen=True)
class Sandbox:
    address: str
    spa: Spa
    stage: Stage
    desk: Desk
    app: Flask


@contextmanager
def open_sandbox(
    folder: Path, port: int, say: Callable[[str], object], model: Path | None = None, has_past: bool = True
) -> Iterator[Sandbox]:
    """Run the spa in a folder, and first make it if there is none. With no `model`, one is trained."""
    _check_machine(port)
    with _owning(folder) as mark, ExitStack() as stack:
        if is_new := not mark.read_text():
            _begin_afresh(folder, model, say)
        spa = Spa(folder)
        stage = Stage(spa)
        spa.behind_s = time.time() - past_begins_s()[0] if is_new and has_past else 0
        say("Starting a broker, a reception, an entrance, a sauna and an exit.")
        stack.enter_context(spa.running())
        if is_new:
            say("Selling tickets, and letting the first guests in.")
            open_for_business(spa)
            if has_past:
                play_past(spa, stage)
            spa.behind_s = 0
            mark.write_text("This folder is a Solegate sandbox. Everything in it is invented.\n")
        traffic, desk, listener = (
            Traffic(spa, stage),
            Desk(load_config(spa.file("desk")), folder / "desk"),
            Listener(port=port),
        )
        stack.callback(traffic.stop)
        add_panel(app := create_app(desk, listener.host_names), Panel(spa, stage, traffic))
        stack.enter_context(desk.running())
        address = stack.enter_context(serving(app, listener))
        wait_for("the desk to hear the units", lambda: sum(desk.feed.is_online.values()) == len(UNITS), 60)
        yield Sandbox(address, spa, stage, desk, app)


def _check_machine(port: int) -> None:
    if not shutil.which("mosquitto"):
        os.environ["PATH"] += f"{os.pathsep}/usr/sbin"  # where Debian keeps it
    if not shutil.which("mosquitto"):
        raise SolegateError("The sandbox needs Mosquitto. Install it, as with `sudo apt install mosquitto`.")
    if not is_free(port):
        raise SolegateError(f"Port {port} is in use, perhaps by another sandbox. Stop that, or give another --port.")


@contextmanager
def _owning(folder: Path) -> Iterator[Path]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (mark := folder / MARK).exists() and any(folder.iterdir()):
        raise SolegateError(f"{folder} is not empty, and is no sandbox. Name a new folder with --dir.")
    with mark.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SolegateError(f"The sandbox in {folder} is running already.") from None
        yield mark


def _begin_afresh(folder: Path, model: Path | None, say: Callable[[str], object]) -> None:
    """Clear what an interrupted start has left, and provide the model."""
    for ours in ("model", "site", "desk", *UNITS):
        shutil.rmtree(folder / ours, ignore_errors=True)
    if model:
        shutil.copytree(model, folder / "model")
    else:
        say("Training a model on invented people.")
        train_model(folder)
