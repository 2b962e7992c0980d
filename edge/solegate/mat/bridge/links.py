"""The two ways to the bridge. Either is a stream of bytes to read from a file descriptor."""

import fcntl
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from solegate.errors import SolegateError
from solegate.gpio import Pins
from solegate.mat.settings import MatSettings
from solegate.ports import explain, open_serial

SPI_DEVICE = Path("/dev/spidev0.0")
SPI_MODE = 3
USB_BAUD = 115_200  # USB ignores it, but 1200 would start the bootloader


class LinkFault(SolegateError):
    pass


@dataclass(frozen=True)
class Link:
    fd: int
    is_ready: Callable[[], bool]  # whether reading is worth it


def device_of(settings: MatSettings) -> Path:
    return settings.path or (SPI_DEVICE if settings.source == "spi" else settings.bridge.usb_port)


@contextmanager
def open_spi(settings: MatSettings) -> Iterator[Link]:
    try:
        from spidev import SpiDev
    except ImportError as error:
        raise LinkFault(f"There is no SPI library ({error}). On a Raspberry Pi, install solegate[pi].") from error
    path, ready_pin = device_of(settings), settings.bridge.ready_pin
    # By its numbers, because spidev 3.6 has no `open_path`.
    if not (numbers := re.fullmatch(r"/dev/spidev(\d+)\.(\d+)", str(path.resolve()))):
        raise LinkFault(f"{path} is not an SPI device. Remove mat.path, or name one such as {SPI_DEVICE}.")
    try:
        with closing(SpiDev()) as spi:
            spi.open(*map(int, numbers.groups()))
            fcntl.flock(spi.fileno(), fcntl.LOCK_EX | fcntl.LOCK_NB)
            spi.mode, spi.bits_per_word, spi.max_speed_hz = SPI_MODE, 8, settings.bridge.spi_hz
            with closing(Pins()) as pins:
                pins.claim_input(ready_pin, pull_up=False)
                yield Link(spi.fileno(), lambda: pins.is_high(ready_pin))
    except OSError as error:
        cure = "See that /boot/firmware/config.txt has dtparam=spi=on, and reboot."
        raise LinkFault(explain(path, error, cure)) from error


@contextmanager
def open_usb(settings: MatSettings) -> Iterator[Link]:
    path = device_of(settings)
    try:
        with open_serial(path, USB_BAUD) as port:
            yield Link(port.fileno(), lambda: True)
    except OSError as error:
        cure = "Check the bridge's USB cable. A new bridge needs `solegate bridge flash`."
        raise LinkFault(explain(path, error, cure)) from error
