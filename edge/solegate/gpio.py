"""The Pi's header, through the RPi.GPIO API. Levels are polled, because edge detection fails on kernels since 6.6."""

from collections.abc import Callable
from types import ModuleType
from typing import Annotated

from pydantic import Field

from solegate.errors import SolegateError

Pin = Annotated[int, Field(ge=2, le=27, strict=True)]
"""A BCM number, not a position on the header."""


class GpioFault(SolegateError):
    pass


class Pins:
    """The pins that one part of the unit has claimed. Closing hands back those, and nobody else's."""

    def __init__(self) -> None:
        self._claimed: set[int] = set()
        try:
            from RPi import GPIO

            GPIO.setwarnings(False)
            GPIO.setmode(GPIO.BCM)
        except ImportError as error:
            raise GpioFault(f"There is no GPIO library ({error}). On a Raspberry Pi, install solegate[pi].") from error
        except Exception as error:
            raise GpioFault(f"No GPIO ({error}). Run on a Raspberry Pi, as a member of the group gpio.") from error
        self._gpio: ModuleType = GPIO

    def claim_output(self, pin: int) -> None:
        """Claim a pin as an output, set low. Level and direction are set together, so it is never briefly high."""
        self._claim(pin, self._gpio.OUT, initial=self._gpio.LOW)

    def claim_input(self, pin: int, pull_up: bool) -> None:
        self._claim(pin, self._gpio.IN, pull_up_down=self._gpio.PUD_UP if pull_up else self._gpio.PUD_DOWN)

    def is_high(self, pin: int) -> bool:
        return bool(_call(self._gpio.input, pin))

    def drive(self, pin: int, high: bool) -> None:
        _call(self._gpio.output, pin, high)

    def release(self, pin: int) -> None:
        self._claimed.remove(pin)
        _call(self._gpio.cleanup, pin)

    def close(self) -> None:
        for pin in sorted(self._claimed):
            self.release(pin)

    def _claim(self, pin: int, direction: int, **options: int) -> None:
        _call(self._gpio.setup, pin, direction, **options)
        self._claimed.add(pin)


def _call(function: Callable[..., object], pin: int, *arguments: int, **options: int) -> object:
    try:
        return function(pin, *arguments, **options)
    except Exception as error:  # RPi.GPIO raises RuntimeError, but rpi-lgpio lets lgpio's own class through
        raise GpioFault(f"GPIO {pin}: {error}. Check that no other program or overlay uses that pin.") from error
