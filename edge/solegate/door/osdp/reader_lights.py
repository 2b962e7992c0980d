"""The door's signals as commands for an OSDP reader's light and buzzer. Their times are in tenths of a second."""

from osdp import LEDColor
from osdp.commands import LED, Buzzer, PermanentLEDParams, TemporaryLEDParams

from solegate.door.lights import Signal


def _for_a_moment(colour: LEDColor, on: int, off: int) -> LED:
    return LED(temporary=TemporaryLEDParams(on_color=colour, on_count=on, off_count=off, timer_count=15))


def _from_now_on(colour: LEDColor, on: int, off: int, between: LEDColor = LEDColor.Black) -> LED:
    return LED(permanent=PermanentLEDParams(on_color=colour, on_count=on, off_color=between, off_count=off))


COMMANDS: dict[Signal, list[LED | Buzzer]] = {
    "accept": [_for_a_moment(LEDColor.Green, 1, 0), Buzzer(on_count=1, off_count=1, rep_count=1)],
    "retry": [_for_a_moment(LEDColor.Amber, 2, 2), Buzzer(on_count=1, off_count=3, rep_count=2)],
    "deny": [_for_a_moment(LEDColor.Red, 1, 0), Buzzer(on_count=6, off_count=1, rep_count=1)],
    "idle": [_from_now_on(LEDColor.Black, 1, 0)],
    "busy": [_from_now_on(LEDColor.Amber, 1, 0)],
    "updating": [_from_now_on(LEDColor.Amber, 5, 5, between=LEDColor.Green)],
    "fault": [_from_now_on(LEDColor.Red, 1, 19)],
}
