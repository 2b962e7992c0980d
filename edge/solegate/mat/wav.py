"""Reading WAV files piece by piece. The standard library reads no float, and scipy no 24-bit file in pieces."""

import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np

from solegate.arrays import Counts
from solegate.errors import SolegateError

_INTEGER, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_READABLE = {(_INTEGER, 16), (_INTEGER, 24), (_INTEGER, 32), (_FLOAT, 32), (_FLOAT, 64)}
_MAX_CHUNKS = 100
# A program that writes to a pipe cannot go back to fill in the size: sox leaves about 2 GB there, ffmpeg 4 GB.
_SIZE_UNKNOWN = (range(0x7FFF0000, 0x80000000), range(0xFFFFFFFF, 0x100000000))


@dataclass(frozen=True)
class Wav:
    path: Path
    channels: int
    rate_hz: int
    scans: int
    sample_bytes: int
    is_float: bool
    data_at: int

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                encoding, channels, rate_hz, bits, size = _read_header(file)
                data_at, end = file.tell(), file.seek(0, os.SEEK_END)
        except OSError as error:
            raise SolegateError(f"{path}: {error.strerror}. Check the path.") from error
        except (ValueError, struct.error) as error:
            raise SolegateError(f"{path}: is not a WAV file, or its header is damaged. Save it as WAV.") from error
        if (encoding, bits) not in _READABLE:
            raise SolegateError(f"{path}: is compressed or has under 16 bits. Save the original as 16-bit PCM.")
        if size > end - data_at and not any(size in sizes for sizes in _SIZE_UNKNOWN):
            raise SolegateError(f"{path}: is cut short, at {end - data_at:,} of {size:,} bytes. Copy it again.")
        if not (scans := min(size, end - data_at) // (channels * bits // 8)):
            raise SolegateError(f"{path}: holds no samples. Record it again.")
        return cls(path, channels, rate_hz, scans, bits // 8, encoding == _FLOAT, data_at)

    def chunks(self, scans: int) -> Iterator[Counts]:
        """The samples on the 16-bit scale, so many scans at a time."""
        with self.path.open("rb") as file:
            file.seek(self.data_at)
            for start in range(0, self.scans, scans):
                size = min(scans, self.scans - start) * self.channels * self.sample_bytes
                if len(data := file.read(size)) < size:
                    raise SolegateError(f"{self.path}: shrank while it was being read. Try again.")
                yield self._decode(data).reshape(-1, self.channels)

    def _decode(self, data: bytes) -> Counts:
        if self.is_float:
            samples = np.frombuffer(data, f"<f{self.sample_bytes}")
            if not np.isfinite(samples).all():
                raise SolegateError(f"{self.path}: holds samples that are not numbers. Save the original again.")
            return np.asarray(np.rint(samples.clip(-1, 32767 / 32768) * 32768), np.int16)
        if self.sample_bytes == 2:
            return np.frombuffer(data, "<i2")
        wide = np.frombuffer(data, [("low", "u1", (self.sample_bytes - 2,)), ("high", "<i2")])
        rounded: Counts = wide["high"] + (wide["low"][:, -1] >> 7)
        return rounded


def _read_header(file: BinaryIO) -> tuple[int, int, int, int, int]:
    """Read the encoding, channels, rate, bits a sample and bytes of samples. Leaves the file at the first sample."""
    if struct.unpack("<4s4x4s", file.read(12)) != (b"RIFF", b"WAVE"):
        raise ValueError("not RIFF")
    layout = b""
    for _ in range(_MAX_CHUNKS):
        name, size = struct.unpack("<4sI", file.read(8))
        if name == b"data":
            encoding, channels, rate_hz, bits = struct.unpack_from("<HHI6xH", layout)
            if encoding == _EXTENSIBLE:
                (encoding,) = struct.unpack_from("<H", layout, 24)
            if channels:
                return encoding, channels, rate_hz, bits, size
        following = file.tell() + size + size % 2
        if name == b"fmt ":
            layout = file.read(min(size, 40))
        file.seek(following)
    raise ValueError("no samples")
