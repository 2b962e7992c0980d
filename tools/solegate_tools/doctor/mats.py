"""What a bridge's counters and the bad sensors mean."""

from collections.abc import Mapping

from solegate.kernel.bridge import ADC_INPUTS
from solegate.mat.geometry import Geometry
from solegate.mat.sources.two_bridges import health_by_bridge
from solegate.mat.stream import PAIR_NAMES
from solegate.protocol.findings import Finding, Findings
from solegate_tools.client.live_mat import locate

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
