"""Trying a stopped unit's devices. Nothing here releases the lock or publishes a message."""

from contextlib import closing
from threading import Event

from solegate.config import Config
from solegate.door.door import FIRE, claim_pins, read_switches
from solegate.door.settings import DoorSettings, WristbandSettings
from solegate.door.wristband import fault_of, open_reader
from solegate.mat.detection import Detector
from solegate.mat.settings import MatSettings
from solegate.mat.sources import open_source
from solegate.mat.stream import Gap
from solegate.protocol.findings import Finding, Findings, guarded
from solegate.sole.settings import ScannerSettings
from solegate_tools.client.broker import BrokerClient
from solegate_tools.doctor.mats import bridge_history, describe_source, of_pair, sensors

LISTEN_S = 1.6  # the detector's first two reviews of the sensors


def try_all(config: Config) -> Findings:
    if config.mat:
        for pair in range(config.pairs):
            yield from guarded("mat", _mat(config.mat, pair))
    if config.scanner:
        yield from guarded("scanner", _scanner(config.scanner))
    if config.door:
        yield from guarded("door", _door(config.door))
    yield from (_wristband(part, settings) for part, settings in config.readers.items())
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
    yield Finding("ok", "door", f"its pins are free, and the relay on GPIO {settings.relay_pin} is at rest")
    if switches.fire:
        yield Finding("FAULT", "door", FIRE)
    if switches.door_open:
        yield Finding("note", "door", "It reads as open. If it is shut, check the contact's magnet and wires.")
    for button, pressed in (("exit", switches.exit_pressed), ("scan", switches.scan_pressed)):
        if pressed:
            yield Finding("FAULT", "door", f"The {button} button reads as pressed. Wire its normally open contact.")


def _wristband(part: str, settings: WristbandSettings) -> Finding:
    try:
        open_reader(settings).close()
    except OSError as error:
        return Finding("FAULT", part, fault_of(settings, error).cause)
    return Finding("ok", part, f"{settings.path} opens")


def _broker(config: Config) -> Findings:
    with BrokerClient(config) as desk:
        peers = desk.online
    yield Finding("ok", "broker", f"it lets us in, and {len(peers)} units are online")
    cipher = config.site_cipher
    if others := [unit for unit, status in peers.items() if cipher and status.site_key != cipher.fingerprint]:
        text = f"It is not that of {', '.join(others)}. Give the outdated unit its new file from `solegate site`."
        yield Finding("FAULT", "site key", text)
