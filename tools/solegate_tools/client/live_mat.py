"""The mat's samples as they come: from the running unit, or from the device itself when the unit is stopped."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from threading import Event

import numpy as np

from solegate.config import Config
from solegate.errors import SolegateError
from solegate.kernel.bridge import ADC_INPUTS
from solegate.mat.geometry import Geometry
from solegate.mat.settings import MatSettings
from solegate.mat.sources import open_source
from solegate.mat.sources.threaded import read_on_threads
from solegate.mat.stream import PAIR_NAMES, Block, Gap, Source
from solegate.protocol.messages import Reply
from solegate.protocol.samples import decode_samples
from solegate.protocol.wire import SAMPLES
from solegate_tools.client.local_socket import ANSWER_S, NotRunning, sending


def mat_of(config: Config) -> MatSettings:
    if config.mat is None:
        raise SolegateError("These settings have no [mat] section. Give --config the file of a unit with a mat.")
    return config.mat


def stream_samples(config: Config) -> Iterator[Block | Gap]:
    """The running unit's samples, from now on."""
    with sending(config, {"command": SAMPLES}, ANSWER_S) as lines:
        if error := Reply.model_validate_json(lines.readline() or b'{"id": null}').error:
            raise SolegateError(error)
        while (line := lines.readline()).endswith(b"\n") and (samples := decode_samples(line, lines)):
            yield samples
    raise SolegateError("The unit has stopped sending samples. It was stopped, or this machine could not keep up.")


def live_samples(config: Config) -> Iterator[Block | Gap]:
    settings = mat_of(config)
    with suppress(NotRunning):
        from_unit = stream_samples(config)
        return chain([next(from_unit)], from_unit)
    return read_ahead(open_source(settings))


def read_ahead(source: Source) -> Generator[Block | Gap, None, None]:
    """Read the source on a thread, because an SD card or a terminal can stall for longer than the bridge waits."""
    stop = Event()
    try:
        yield from read_on_threads([source.read(stop)])
    finally:
        stop.set()


def side_by_side(stream: Iterator[Block | Gap], settings: MatSettings) -> Iterator[Block | Gap]:
    """Join a lane's blocks into blocks with the channels of both pairs, as a recording has them. Gaps pass through.

    Two bridges do not start at once, so what one of them scanned before the other is left out.
    """
    held = [np.empty((0, settings.geometry.channels), np.int16)] * settings.pairs
    began_at: dict[int, float] = {}
    skipped = [0] * settings.pairs
    for samples in stream:
        if isinstance(samples, Gap):
            yield samples
            continue
        rate_hz, pair = settings.geometry.rate_hz, samples.pair
        held[pair] = np.concatenate([held[pair], samples.counts])
        began_at.setdefault(pair, samples.read_at - len(samples.counts) / rate_hz)
        if len(began_at) < settings.pairs:
            continue
        for pair, counts in enumerate(held):
            early = min(round((max(began_at.values()) - began_at[pair]) * rate_hz) - skipped[pair], len(counts))
            held[pair], skipped[pair] = counts[early:], skipped[pair] + early
        if scans := min(map(len, held)):
            yield replace(samples, counts=np.hstack([counts[:scans] for counts in held]), pair=0)
            held = [counts[scans:] for counts in held]


def locate(channel: int, geometry: Geometry) -> str:
    """Where a technician finds that sensor, and its wire. The channels of a lane's second pair follow the first's."""
    pair, on_bridge = divmod(channel, geometry.channels)
    mat, sensor = divmod(on_bridge, geometry.per_mat)
    column, row = divmod(int(geometry.places[sensor]), geometry.rows)
    adc, adc_input = divmod(on_bridge, ADC_INPUTS)
    where = f"{PAIR_NAMES[pair]}, " if pair else ""
    where += f"{('outer', 'inner')[mat]} mat, column {column}, row {row}"
    return f"channel {channel} ({where}; ADC {adc}, input {adc_input})"
