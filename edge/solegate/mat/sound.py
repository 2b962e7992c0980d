"""A sound file's samples on the 16-bit scale, piece by piece."""

import re
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from solegate.arrays import Counts
from solegate.errors import SolegateError

_LOSSLESS = {"PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"}
_MOST_CHANNELS = 1024  # libsndfile's limit
# libsndfile reads what there is of a file that is cut short, and says so only in its log.
_SIZE_IN_LOG = re.compile(r"^ *(?:data|SSND|riff|Riff size) : (\d+) \(should be (\d+)\)", re.MULTILINE)
# A program that writes to a pipe cannot go back to fill in the size: sox leaves about 2 GB there, ffmpeg 4 GB.
_SIZE_UNKNOWN = (range(0x7FFF0000, 0x80000000), range(0xFFFFFFFF, 0x100000000))


@dataclass(frozen=True)
class Sound:
    path: Path
    channels: int
    rate_hz: int
    scans: int

    def chunks(self, scans: int) -> Iterator[Counts]:
        """Yield the samples, so many scans at a time."""
        left = self.scans
        for counts in self._read(scans):
            left -= len(counts)
            yield counts
        if left > 0:
            raise _cut_short(self.path)

    def _read(self, scans: int) -> Iterator[Counts]:
        with soundfile.SoundFile(bytes(self.path)) as file:
            while len(samples := file.read(scans, "int16" if file.subtype == "PCM_16" else "float32", always_2d=True)):
                if samples.dtype == np.int16:
                    yield samples
                elif np.isfinite(samples).all():
                    yield np.rint(samples.clip(-1, 32767 / 32768) * 32768).astype(np.int16)
                else:
                    raise SolegateError(f"{self.path}: holds samples that are not numbers. Save the original again.")


class _DenseSound(Sound):
    """A simulated mat with more sensors than libsndfile has channels. The module that wrote it reads it."""

    def _read(self, scans: int) -> Iterator[Counts]:
        with wave.open(str(self.path)) as file:
            while (data := file.readframes(scans)) and len(data) % (2 * self.channels) == 0:
                yield np.frombuffer(data, np.int16).reshape(-1, self.channels)


def open_sound(path: Path) -> Sound:
    """Read a file's header, and check that the file is whole and has lost nothing to compression."""
    with _naming_the_cause(path), path.open("rb") as file:
        try:
            # By its name: a Python file is read through cffi's callbacks, which the service's sandbox forbids.
            header = soundfile.info(bytes(path))
        except soundfile.LibsndfileError:
            with wave.open(file) as dense:
                if dense.getnchannels() <= _MOST_CHANNELS or dense.getsampwidth() != 2:
                    raise
                return _DenseSound(path, dense.getnchannels(), dense.getframerate(), dense.getnframes())
    if header.subtype not in _LOSSLESS:
        raise SolegateError(f"{path}: is compressed or has under 16 bits. Save the original as 16-bit PCM.")
    for stated, found in _SIZE_IN_LOG.findall(header.extra_info):
        if int(stated) > int(found) and not any(int(stated) in sizes for sizes in _SIZE_UNKNOWN):
            raise _cut_short(path)
    if not header.frames:
        raise SolegateError(f"{path}: holds no samples. Record it again.")
    return Sound(path, header.channels, header.samplerate, header.frames)


@contextmanager
def _naming_the_cause(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SolegateError(f"{path}: {error.strerror}. Check the path.") from error
    except (soundfile.LibsndfileError, wave.Error, EOFError, RuntimeError) as error:
        raise SolegateError(f"{path}: is not a WAV file, or its header is damaged. Save it as WAV.") from error


def _cut_short(path: Path) -> SolegateError:
    return SolegateError(f"{path}: is cut short. Copy it again.")
