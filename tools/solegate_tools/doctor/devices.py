"""Trying a stopped unit's devices. Nothing here releases the lock or publishes a message."""

from collections.abc import Callable, Iterator
from contextlib import closing
from threading import Event, Timer

from solegate.config import Config
from solegate.door.door import FIRE, STUCK, claim_pins, read_switches
from solegate.door.reader import Health
from solegate.door.readers import reader_for
from solegate.door.settings import DoorSettings
from solegate.mat.detection import Detector
from solegate.mat.settings import MatSettings
from solegate.mat.sources import open_source
from solegate.mat.stream import Gap
from solegate.protocol.findings import Finding, Findings, guarded
from solegate.sole.settings import ScannerSettings
from solegate_tools.client.broker import BrokerClient
from solegate_tools.doctor.mats import bridge_history, describe_source, of_pair, sensors

LISTEN_S = 1.6  # the detector's first two reviews of the sensors
READER_S, OSDP_S = 1.5, 8  # an OSDP line says how it is well within its time


def try_all(config: Config) -> Findings:
    if config.mat:
        for pair in range(config.pairs):
            yield from guarded("mat", _mat(config.mat, pair))
    if config.scanner:
        yield from guarded("scanner", _scanner(config.scanner))
    if config.door:
        yield from guarded("door", _door(config.door))
    yield from _serial_lines(config)
    if config.mqtt:
        yield from guarded("broker", _broker(config))


def _mat(settings: MatSettings, pair: int) -> Findings:
    """Listen to one pair. A bridge is opened alone, and a replay holds both pairs."""
    replays = settings.source == "replay"
    settings = settings if replays else settings.by_bridge()[pair]
    source, detector = open_source(settings.model_copy(update={"speed": 0})), Detector(settings.geometry)
    for samples in source.read(Event()):
        if isinstance(samples, Gap):
            yield Finding("FAULT", "mat", of_pair(pair, samples.cause))
            return
        if not replays or samples.pair == pair:
            detector.feed(samples)
        if detector.now_s >= LISTEN_S:
            break
    yield Finding("ok", "mat", of_pair(pair, describe_source(source.health())))
    yield from bridge_history(source.health())
    first = pair * settings.geometry.channels
    yield from sensors({first + channel: kind for channel, kind in detector.faults().items()}, settings.geometry, pair)


def _scanner(settings: ScannerSettings) -> Findings:
    from solegate.sole.scanner import Scanner

    with closing(Scanner(settings)) as scanner:
        yield Finding("ok", "scanner", scanner.check())


def _door(settings: DoorSettings) -> Findings:
    with closing(claim_pins(settings)) as pins:
        switches = read_switches(pins, settings)
        is_stuck = settings.turnstile is not None and not pins.is_high(settings.turnstile.passage_pin)
    yield Finding("ok", "door", f"its pins are free, and the relay on GPIO {settings.relay_pin} is at rest")
    if switches.fire:
        yield Finding("FAULT", "door", FIRE)
    if is_stuck:
        yield Finding("FAULT", "door", STUCK)
    if switches.door_open:
        yield Finding("note", "door", "It reads as open. If it is shut, check the contact's magnet and wires.")
    for button, pressed in (("exit", switches.exit_pressed), ("scan", switches.scan_pressed)):
        if pressed:
            yield Finding("FAULT", "door", f"The {button} button reads as pressed. Wire its normally open contact.")


def _serial_lines(config: Config) -> Findings:
    for part, settings in config.readers.items():
        is_osdp = part in config.osdp_lines
        reader = reader_for(part, settings, config.osdp_keys, is_assigned=lambda _: False)
        well = "answers" if is_osdp else "opens. To try the reader, hold a tag to it and run this again"
        yield _listen(part, reader.read, is_osdp, f"{settings.path} {well}")
    if config.controller:
        from solegate.door.osdp.controller import Controller

        controller = Controller(config.controller, config.osdp_keys)
        yield _listen("controller", controller.serve, True, f"it polls on {config.controller.path}")
    for section, line in config.osdp_lines.items():
        if not line.secure:
            yield Finding("note", section, f"Anyone on its wires can play a card. Remove {section}.secure if you can.")


def _listen(part: str, read: Callable[[Event], Iterator[object]], is_osdp: bool, well: str) -> Finding:
    """Listen to a device for a while, and report on it. An OSDP device gives its state, so it ends the wait early."""
    stop, finding = Event(), Finding("ok", part, well)
    timer = Timer(OSDP_S if is_osdp else READER_S, stop.set)
    timer.start()
    for news in read(stop):
        if isinstance(news, Health) and news.fault:
            finding = Finding("FAULT", part, news.fault)
        elif isinstance(news, str) and not is_osdp:
            finding = Finding("ok", part, f"it reads {news}")
        if is_osdp or news != Health():
            stop.set()
    timer.cancel()
    return finding


def _broker(config: Config) -> Findings:
    with BrokerClient(config) as desk:
        peers = desk.online
    yield Finding("ok", "broker", f"it lets us in, and {len(peers)} units are online")
    cipher = config.site_cipher
    if others := [unit for unit, status in peers.items() if cipher and status.site_key != cipher.fingerprint]:
        text = f"It is not that of {', '.join(others)}. Give the outdated unit its new file from `solegate site`."
        yield Finding("FAULT", "site key", text)
