"""The mat's samples as they come: from the running unit, or from the device itself when the unit is stopped."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain
from queue import Queue
from threading import Event, Thread

from solegate.config import Config
from solegate.errors import SolegateError
from solegate.kernel.bridge import ADC_INPUTS
from solegate.mat.geometry import Geometry
from solegate.mat.settings import MatSettings
from solegate.mat.sources import open_source
from solegate.mat.stream import Block, Gap, Source
from solegate_tools.client.local_socket import NotRunning, stream_samples

BACKLOG_BLOCKS = 2400  # a minute


def mat_of(config: Config) -> MatSettings:
    if config.mat is None:
        raise SolegateError("These settings have no [mat] section. Give --config the file of a unit with a mat.")
    return config.mat


def live_samples(config: Config) -> Iterator[Block | Gap]:
    settings = mat_of(config)
    with suppress(NotRunning):
        from_unit = stream_samples(config)
        return chain([next(from_unit)], from_unit)
    return read_ahead(open_source(settings))


def read_ahead(source: Source) -> Generator[Block | Gap, None, None]:
    """Read the source on a thread, because an SD card or a terminal can stall for longer than the bridge waits."""
    waiting: Queue[Block | Gap | Exception | None] = Queue(BACKLOG_BLOCKS)
    stop = Event()

    def read() -> None:
        try:
            for samples in source.read(stop):
                waiting.put(samples)
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    Thread(target=read, daemon=True).start()
    try:
        while samples := waiting.get():
            if isinstance(samples, Exception):
                raise samples
            yield samples
    finally:
        stop.set()


def locate(channel: int, geometry: Geometry) -> str:
    """Where a technician finds that sensor, and its wire."""
    mat, sensor = divmod(channel, geometry.per_mat)
    column, row = divmod(int(geometry.places[sensor]), geometry.rows)
    adc, adc_input = divmod(channel, ADC_INPUTS)
    return (
        f"channel {channel} ({('outer', 'inner')[mat]} mat, column {column}, row {row}; ADC {adc}, input {adc_input})"
    )
