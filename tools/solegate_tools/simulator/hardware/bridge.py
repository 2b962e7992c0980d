"""The bridge without its board: the firmware's logic, compiled for this machine, between modelled ADCs and a link."""

import ctypes
import hashlib
import mmap
import os
import subprocess
import time
from collections import deque
from functools import cache
from itertools import count
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Literal, Self

import numpy as np

from solegate.arrays import Counts
from solegate.kernel.bridge import BLOCK_BYTES, BLOCK_S, BLOCK_SCANS, BLOCKS_HELD, CHANNELS, SCAN_HZ
from solegate.mat.bridge.settings import BridgeSettings
from solegate_tools.simulator.hardware.gpio import Header
from solegate_tools.simulator.hardware.serial_port import SerialDevice

REPOSITORY = Path(__file__).parents[4]  # the firmware is compiled from a checkout
SOURCES = [REPOSITORY / "firmware-bridge/logic", Path(__file__).with_name("bridge_c")]


@cache
def library() -> Path:
    """The compiled library. It is both the board, to load, and the spidev shim, to preload."""
    files = [REPOSITORY / "native/block.h", *sorted(file for folder in SOURCES for file in folder.iterdir())]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    built = REPOSITORY / f"build/virtual-bridge/{digest[:8]}.so"
    if not built.exists():
        built.parent.mkdir(parents=True, exist_ok=True)
        draft = built.with_suffix(f".{os.getpid()}")
        flags = ["-O3", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", *{f"-I{file.parent}" for file in files}]
        subprocess.run(["cc", *flags, *(file for file in files if file.suffix == ".c"), "-o", draft], check=True)
        draft.replace(built)
    return built


class Board:
    """The firmware's logic on modelled ADCs. It scans only when it is told to."""

    def __init__(self, memory: Path | None = None) -> None:
        self._c = ctypes.CDLL(str(library()))
        size = self._c.board_size()
        if memory:
            memory.write_bytes(bytes(size))
            with memory.open("r+b") as file:
                self._memory = mmap.mmap(file.fileno(), size)
        else:
            self._memory = mmap.mmap(-1, size)
        self._board = (ctypes.c_char * size).from_buffer(self._memory)
        self.absent_adcs = 0  # a bit for each
        self._boots = count()
        self.restart()

    def restart(self, firmware: str = "1.0.0+host", sequence: int = 0) -> None:
        self._c.board_start(self._board, firmware.encode(), next(self._boots), ctypes.c_uint32(sequence))

    def scan(self, counts: Counts) -> None:
        assert counts.shape[1] == CHANNELS and counts.dtype == np.int16
        self._c.board_scan(self._board, counts.tobytes(), ctypes.c_size_t(len(counts)), self.absent_adcs)

    @property
    def waiting(self) -> int:
        return int(self._c.board_waiting(self._board))

    def take(self, most: int | None = None) -> bytes:
        out = ctypes.create_string_buffer(self.waiting if most is None else min(most, self.waiting))
        self._c.board_take(self._board, out, ctypes.c_size_t(len(out)))
        return out.raw

    def skip_a_number(self) -> None:
        self._c.board_skip(self._board)

    def send(self, fd: int) -> None:
        self._c.board_send(self._board, fd)

    def clear(self) -> None:
        self._c.board_clear(self._board)


class VirtualBridge:
    """A board that scans in real time: what it is given to play, and `rest` over and over in between.

    A unit reads it with `settings` in its file and `environment` in its own. A patient bridge stops its clock when it
    is nearly full, so that a loaded machine loses nothing; the other kind drops blocks, as the real one does.
    """

    def __init__(self, folder: Path, link: Literal["spi", "serial"], rest: Counts, patient: bool = True) -> None:
        self.link, self._rest, self._patient = link, rest, patient
        self.header, self.usb = Header(folder), SerialDevice(folder / "bridge-usb")
        self._spidev = folder / "bridge.spidev"
        self.board = Board(self._spidev)
        self._script: deque[Counts | None] = deque()
        self._playing = rest[:0]
        self._rested = 0
        self.began_playing_at = 0.0  # the time.monotonic() of the first scan of what was played last
        self._powered, self._stop, self._guard = True, Event(), Lock()
        self._thread = Thread(target=self._run)

    @property
    def settings(self) -> str:
        bridge = f'bridge = {{ usb_port = "{self.usb.path}", boot_drive = "{self.usb.path.parent}/bootloader-*" }}'
        return f'[mat]\nsource = "{self.link}"\n{bridge}\n'

    @property
    def environment(self) -> dict[str, str]:
        shim = {"LD_PRELOAD": str(library()), "FAKE_SPIDEV": str(self._spidev)}
        return self.header.environment | (shim if self.link == "spi" else {})

    def __enter__(self) -> Self:
        self.power_on()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        self.usb.__exit__()

    def play(self, counts: Counts) -> None:
        self._script.append(counts)

    def lose_a_block(self) -> None:
        """Lose one block, after what has been given to play so far."""
        self._script.append(None)

    @property
    def has_played(self) -> bool:
        return not self._script and not len(self._playing)

    def power_off(self) -> None:
        with self._guard:
            self._powered = False
            self.usb.unplug()
            self.header.wire(BridgeSettings().ready_pin, high=False)

    def power_on(self, firmware: str = "1.0.0+host") -> None:
        with self._guard:
            self.board.restart(firmware)
            self.usb.plug_in()
            os.set_blocking(self.usb.fd, False)
            self._powered = True

    def _run(self) -> None:
        ready_pin, scanned_to = BridgeSettings().ready_pin, time.monotonic()
        while not self._stop.wait(scanned_to + BLOCK_S - time.monotonic()):
            due = int((time.monotonic() - scanned_to) / BLOCK_S) * BLOCK_SCANS
            scanned_to += due / SCAN_HZ
            with self._guard:
                if not self._powered:
                    continue
                room = (BLOCKS_HELD - 2 - self.board.waiting // BLOCK_BYTES) * BLOCK_SCANS
                self._scan(min(due, room) if self._patient else due, scanned_to)
                if self.link == "spi":
                    self.header.wire(ready_pin, high=self.board.waiting > 0)
                elif self.usb.is_being_read():
                    self.board.send(self.usb.fd)
                else:
                    self.board.clear()

    def _scan(self, scans: int, until: float) -> None:
        while scans > 0:
            if not len(self._playing) and self._script:
                if (upcoming := self._script[0]) is None:
                    self.board.skip_a_number()
                else:
                    self._playing, self.began_playing_at = upcoming, until - scans / SCAN_HZ
                self._script.popleft()
                continue
            if len(self._playing):
                counts, self._playing = self._playing[:scans], self._playing[scans:]
            else:
                counts = self._rest[self._rested :][:scans]
                self._rested = (self._rested + len(counts)) % len(self._rest)
            self.board.scan(counts)
            scans -= len(counts)
