"""The far side of the fake RPi.GPIO: press its buttons and watch its relay, from this process or another."""

import mmap
import struct
from pathlib import Path

from solegate_tools.simulator.hardware.fake_gpio.RPi import GPIO

FAKE = Path(__file__).parent / "fake_gpio"


class Header:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "gpio"
        self.path.write_bytes(bytes(GPIO.RISEN_AT + 8 * GPIO.PINS))
        with self.path.open("r+b") as file:
            self._board = mmap.mmap(file.fileno(), 0)

    @property
    def environment(self) -> dict[str, str]:
        """What a subprocess needs, on top of os.environ."""
        return {"FAKE_GPIO": str(self.path), "PYTHONPATH": str(FAKE)}

    def is_high(self, pin: int) -> bool:
        return self._board[4 * pin + GPIO.DRIVEN] == GPIO.AT_HIGH

    def is_low(self, pin: int) -> bool:
        """Driven low, as against left floating."""
        return self._board[4 * pin + GPIO.DRIVEN] == GPIO.AT_LOW

    def pulses(self, pin: int) -> int:
        """How often the pin has gone high, modulo 256."""
        return self._board[4 * pin + GPIO.RISES]

    def risen_at(self, pin: int) -> float:
        """The time.monotonic() at which the pin last went high."""
        return float(struct.unpack_from("d", self._board, GPIO.RISEN_AT + 8 * pin)[0])

    def close_switch(self, pin: int) -> None:
        """Press a button, shut the door, or make the fire loop whole."""
        self.wire(pin, high=False)

    def open_switch(self, pin: int) -> None:
        self._board[4 * pin + GPIO.WIRED] = GPIO.FLOATING

    def wire(self, pin: int, high: bool) -> None:
        self._board[4 * pin + GPIO.WIRED] = GPIO.AT_HIGH if high else GPIO.AT_LOW

    def break_pin(self, pin: int, broken: bool = True) -> None:
        self._board[4 * pin + GPIO.BROKEN] = broken
