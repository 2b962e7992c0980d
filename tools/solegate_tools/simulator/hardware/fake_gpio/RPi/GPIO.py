"""Stands in for RPi.GPIO. The pins are bytes of the file $FAKE_GPIO, which a `Header` wires up.

Like the Pi's own kernel, it leaves an output as it was when the process dies.
"""

import mmap
import os
import struct
import time

BCM, OUT, IN, LOW, HIGH, PUD_OFF, PUD_DOWN, PUD_UP = 11, 0, 1, 0, 1, 20, 21, 22
# Each pin has four bytes: what the Pi drives, what the wiring drives, a count of rising edges, and whether it fails.
DRIVEN, WIRED, RISES, BROKEN = range(4)
FLOATING, AT_LOW, AT_HIGH = range(3)
PINS = 28
RISEN_AT = 4 * PINS  # after those, each pin has a double: the time.monotonic() of its last rising edge

_claimed: dict[int, tuple[int, int]] = {}
_board: mmap.mmap


def setwarnings(on: bool) -> None:
    pass


def setmode(mode: int) -> None:
    global _board
    assert mode == BCM
    with open(os.environ["FAKE_GPIO"], "r+b") as file:  # noqa: PTH123
        _board = mmap.mmap(file.fileno(), 0)


def setup(pin: int, direction: int, pull_up_down: int = PUD_OFF, initial: int | None = None) -> None:
    if _board[4 * pin + BROKEN]:
        raise RuntimeError("GPIO busy")
    _claimed[pin] = direction, pull_up_down
    if direction == IN:
        _board[4 * pin + DRIVEN] = FLOATING
    elif initial is not None:
        output(pin, initial)


def output(pin: int, level: int) -> None:
    if _use(pin)[0] != OUT:
        raise RuntimeError("The GPIO channel has not been set up as an OUTPUT")
    if level and _board[4 * pin + DRIVEN] != AT_HIGH:
        struct.pack_into("d", _board, RISEN_AT + 8 * pin, time.monotonic())
        _board[4 * pin + RISES] = (_board[4 * pin + RISES] + 1) % 256
    _board[4 * pin + DRIVEN] = AT_HIGH if level else AT_LOW


def input(pin: int) -> int:
    pull = _use(pin)[1]
    level = _board[4 * pin + DRIVEN] or _board[4 * pin + WIRED]
    return int(level == AT_HIGH if level else pull == PUD_UP)


def cleanup(pin: int) -> None:
    del _claimed[pin]
    _board[4 * pin + DRIVEN] = FLOATING


def _use(pin: int) -> tuple[int, int]:
    if pin not in _claimed:
        raise RuntimeError("You must setup() the GPIO channel first")
    if _board[4 * pin + BROKEN]:
        raise RuntimeError("Input/output error")
    return _claimed[pin]
