"""Trying a stopped unit's devices. Nothing here releases the lock or publishes a message."""

from collections.abc import Mapping
from contextlib import closing
from threading import Event

from solegate.config import Config
from solegate.door.door import FIRE, claim_pins, read_switches
from solegate.door.settings import DoorSettings, WristbandSettings
from solegate.door.wristband import fault_of, open_reader
from solegate.kernel.bridge import ADC_INPUTS
from solegate.mat.detection import Detector
from solegate.mat.geometry import Geometry
from solegate.mat.settings import MatSettings
from solegate.mat.sources import open_source
from solegate.mat.sources.two_bridges import health_by_bridge
from solegate.mat.stream import PAIR_NAMES, Gap
from solegate.sole.settings import ScannerSettings
from solegate_tools.client.broker import BrokerClient
from solegate_tools.client.live_mat import locate
from solegate_tools.doctor.finding import Finding, Findings, guarded

LISTEN_S = 1.6  # the detector's first two reviews of the sensors
SENSORS_NAMED = 8
SENSOR_CURES = {
    "dead": "Check its disc and its solder joints.",
    "stuck": "Look for a short, or water, between it and its amplifier.",
    "noisy": "Check its screen and its earth, and look for water.",
}
BRIDGE_HISTORY = {
    "damaged_blocks": "{:,} blocks arrived damaged. If that grows, shorten the wires or lower mat.bridge.spi_hz.",
    "overruns": "{:,} blocks were not fetched in time. If that grows, look for what is overloading the Pi.",
    "watchdog_resets": "The bridge has hung {:,} times since it was powered. Check its supply, then flash it again.",
}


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


def describe_source(health: Mapping[str, str | int]) -> str:
    bridges = [each for each in health_by_bridge(health) if "firmware" in each]
    sources = ", and ".join(f"over {each['link']}, from firmware {each['firmware']}" for each in bridges)
    return f"samples arrive {sources}" if bridges else "a replay"


def bridge_history(health: Mapping[str, str | int]) -> Findings:
    for pair, bridge in enumerate(health_by_bridge(health)):
        for name, text in BRIDGE_HISTORY.items():
            if bridge.get(name):
                yield Finding("note", "mat", of_pair(pair, text.format(bridge[name])))


def sensors(faults: Mapping[int, str], geometry: Geometry, pair: int = 0) -> Findings:
    """Report one pair's sensors. `faults` is by the unit's channels, in which a second pair follows the first."""
    own = range(pair * geometry.channels, (pair + 1) * geometry.channels)
    if not (faults := {channel: kind for channel, kind in faults.items() if channel in own}):
        yield Finding("ok", "sensors", of_pair(pair, f"none of {geometry.channels} is known to be bad"))
    singles = dict(sorted(faults.items()))
    for adc, first in enumerate(range(0, geometry.channels, ADC_INPUTS)):
        channels = own[first : first + ADC_INPUTS]
        if all(faults.get(channel) == "dead" for channel in channels):
            singles = {channel: kind for channel, kind in singles.items() if channel not in channels}
            cause = f"ADC {adc} does not answer. Check its power and its wire to GP{adc}."
            yield Finding("FAULT", "sensors", of_pair(pair, cause))
    for channel, kind in list(singles.items())[:SENSORS_NAMED]:
        yield Finding("FAULT", "sensors", f"The sensor on {locate(channel, geometry)} is {kind}. {SENSOR_CURES[kind]}")
    if (more := len(singles) - SENSORS_NAMED) > 0:
        yield Finding("FAULT", "sensors", f"{more} more are bad. With so many, check the front end's supply first.")


def of_pair(pair: int, text: str) -> str:
    return f"The {PAIR_NAMES[pair]}: {text}" if pair else text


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
