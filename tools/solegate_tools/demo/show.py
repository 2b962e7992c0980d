"""People come to the door, and each is drawn beside what the server heard."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from solegate.arrays import Counts, Floats
from solegate.config import load_config
from solegate.mat.crossing import ADVICE
from solegate.mat.detection import Detector
from solegate.mat.geometry import Geometry
from solegate.mat.stream import Block
from solegate.protocol.commands import Scan
from solegate.service import Hardware, Service
from solegate_tools.client.broker import BrokerClient
from solegate_tools.client.site import reach
from solegate_tools.demo import spa
from solegate_tools.demo.server import Message, Server
from solegate_tools.display.heatmap import heat_map
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.odd import SCENES
from solegate_tools.simulator.sole import scan_of
from solegate_tools.simulator.stage import StagedMat, StagedScanner
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import free_port, private_broker, running

PAUSE_S = 1.2  # for reading, on a terminal
BETWEEN_S = 9  # on the door's clock, so that each person is an attempt of their own
_NO_BROKER = "straight from the journal, since mosquitto is not on the PATH."
_STYLES = {"accept": "bold black on green", "retry": "bold black on yellow", "deny": "bold white on red"}


@dataclass(frozen=True)
class Visit:
    story: str
    counts: Counts  # what the mat feels
    # What they do after a `retry`.
    walks_again: Walker | None = None
    scans_as: int | None = None


def show() -> None:
    console = Console(highlight=False)
    console.print("[bold]Solegate demo.[/] Every foot here is simulated.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="solegate-demo-")))
        console.print(f"Training on {len(spa.COHORT)} invented people.")
        spa.train_model(folder)
        port = free_port() if shutil.which("mosquitto") else None
        settings = spa.write_settings(folder, port)
        with reach(settings, None) as stopped:
            spa.enrol_guests(stopped)
        console.print(f"Enrolled {', '.join(spa.GUESTS)}: five strides and a scan each.")
        if port:
            stack.enter_context(private_broker(folder, port))
        console.print("Verdicts come " + ("over MQTT, from a private Mosquitto." if port else _NO_BROKER))
        config, mat, scanner = load_config(settings), StagedMat(), StagedScanner()
        stack.enter_context(running(Service(config, Hardware(mat, scanner))))
        unit = stack.enter_context(reach(settings, None))
        server = Server(unit, stack.enter_context(BrokerClient(config)) if port else None)
        door = Doorway(2)
        for visit in _visits(door):
            mat.play(door.idle(BETWEEN_S))
            mat.play(visit.counts)
            lines = [Text(visit.story, "bold"), *_told(messages := server.news())]
            if messages[0].get("decision") == "retry" and visit.scans_as:
                unit.ask(Scan())
                scanner.put_down(scan_of(visit.scans_as, np.random.default_rng(0)))
                lines += [Text("\n...and steps on the scanner.", "bold"), *_told(server.news())]
            elif messages[0].get("decision") == "retry" and visit.walks_again:
                mat.play(np.concatenate([door.idle(3), door.walk(visit.walks_again)]))
                lines += [Text("\n...and walks again.", "bold"), *_told(server.news())]
            _draw(console, visit.counts, lines)
    console.print("\nThe feet were simulated. Figures for real ones are in docs/accuracy.md.")


def _visits(door: Doorway) -> Iterator[Visit]:
    guests = {name: Walker(seed) for name, seed in spa.GUESTS.items()}
    first, second = spa.STRANGERS

    def walking(story: str, walker: Walker) -> Visit:
        return Visit(story, door.walk(walker), walks_again=walker)

    yield walking("Alder walks in.", guests["Alder"])
    yield walking("A stranger tries.", Walker(first))
    laden = door.walk(guests["Cedar"].carrying(35), pace=0.6)
    yield Visit("Cedar trudges in with a heavy crate.", laden, scans_as=spa.GUESTS["Cedar"])
    yield walking("Birch walks in.", guests["Birch"])
    yield Visit("Hazel wears sandals.", door.play(SCENES["sandals"](guests["Hazel"], door.rng, door.geometry)))
    yield Visit("Another stranger tries.", door.walk(Walker(second)), scans_as=second)
    yield Visit("Alder leaves.", door.walk(guests["Alder"], leaving=True))
    yield walking("Rowan walks in.", guests["Rowan"])


def _told(messages: list[Message]) -> Iterator[Text]:
    for message in messages:
        if decision := message.get("decision"):
            yield Text.assemble((f" {decision} ", _STYLES[decision]), f" {message['guest'] or message['reason']}")
            if advice := ADVICE.get(message["reason"]):
                yield Text(advice, "dim")
            if decision == "accept":
                yield Text(f"{message['reason']} in {message['latency_ms']:.1f} ms", "dim")
        else:
            yield Text(f"event: {message['type']}", "cyan")


def _draw(console: Console, counts: Counts, lines: list[Text]) -> None:
    row = Table.grid(padding=(0, 3))
    row.add_row(heat_map(_peak_force(counts), Geometry(), pixel_mm=24), Group(*lines))
    console.print("", row)
    time.sleep(PAUSE_S * console.is_terminal)


def _peak_force(counts: Counts) -> Floats:
    detector = Detector(Geometry())
    peak = detector.force_n
    for block in np.array_split(counts, len(counts) // 32):
        detector.feed(Block(block))
        peak = np.maximum(peak, detector.force_n)
    return peak
