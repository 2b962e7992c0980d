"""Handlers of the commands that work the door."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from solegate.access.happenings import Claim, Open
from solegate.access.outcome import Refusal
from solegate.access.reasons import Reason
from solegate.control.who import who_of
from solegate.entrance.door_time import DoorTime
from solegate.entrance.doorkeeper import CLOSURES, Doorkeeper
from solegate.errors import ErrorCode, Refused
from solegate.protocol import commands
from solegate.protocol.results import Changed, Done
from solegate.roster.lookup import require
from solegate.roster.roster import Roster

if TYPE_CHECKING:
    from solegate.entrance.scan_judge import ScanJudge

_PASSES = {
    Reason.NO_PASS: "That guest has no pass.",
    Reason.EXPIRED: "That guest's pass has expired.",
    Reason.NOT_YET_VALID: "That guest's pass is not yet valid.",
    Reason.WRONG_DOOR: "That guest's pass is for another door.",
    Reason.WRONG_ZONE: "That guest's pass is for another zone.",
    Reason.OUTSIDE_HOURS: "That guest's pass does not hold at this hour.",
    Reason.TIME_IS_UP: "That guest's time is up.",
    Reason.NO_VISITS_LEFT: "That guest's pass has no visits left.",
    Reason.NO_RULES: "This door lacks the site's rules, and so cannot tell whether that guest's pass holds.",
    Reason.NO_CLOCK: "This door does not know the time, and so cannot tell whether that guest's pass holds.",
}
_OTHER_RULES = {
    Reason.SUSPENDED: "That guest is suspended. End that with `solegate suspend --off`.",
    Reason.ZONE_CLOSED: "The zone is closed now. See `solegate rules`.",
    Reason.ZONE_RESERVED: "The zone is kept for another group now. See `solegate rules`.",
    Reason.ZONE_FULL: "The zone is full. If the count is wrong, correct it with `solegate inside count`.",
    Reason.ALREADY_INSIDE: "That guest has not been seen to leave. If they have, say so with `solegate inside place`.",
    Reason.RELEASE_PENDING: "Another door is released for that guest. Try again when that has lapsed.",
    Reason.TAP_FIRST: "This door compares feet only after a tap. Have the guest tap, or say who it is with `claim`.",
    Reason.NO_RELAY: "Only the access controller can open this door. Open it there.",
}


@dataclass(frozen=True)
class DoorHandlers:
    doorkeeper: Doorkeeper
    door_time: DoorTime
    roster: Roster
    scan_judge: "ScanJudge | None"

    def open(self, command: commands.Open) -> Done:
        order = Open(self.door_time.now_s(), command.people, command.longer, command.operator)
        _raise_on(self.doorkeeper.handle(order).refusal)
        return Done()

    def claim(self, command: commands.Claim) -> Changed:
        guest = require(self.roster, who_of(command))
        _raise_on(self.doorkeeper.handle(Claim(self.door_time.now_s(), guest)).refusal)
        return Changed(guest_key=guest.key)

    def scan(self, _command: commands.Scan) -> Done:
        if self.scan_judge is None or not self.scan_judge.has_model:
            raise Refused(ErrorCode.WRONG_UNIT, "This unit has no scanner, or no model that knows soles.")
        _raise_on(self.scan_judge.start())
        return Done()


def _raise_on(refusal: Refusal | None) -> None:
    if refusal is None:
        return
    if refusal.reason in CLOSURES:
        raise Refused(ErrorCode.DOOR_CLOSED, CLOSURES[refusal.reason])
    if refusal.reason in _PASSES:
        raise Refused(ErrorCode.NO_PASS, f"{_PASSES[refusal.reason]} See `solegate pass`.")
    if refusal.reason in _OTHER_RULES:
        raise Refused(ErrorCode.NOT_ADMITTED, _OTHER_RULES[refusal.reason])
    if refusal.reason == Reason.BACKING_OFF:
        raise Refused(
            ErrorCode.BACKING_OFF, f"Too many tries have failed on this guest's claim. Wait {refusal.wait_s:.0f} s."
        )
    raise Refused(
        ErrorCode.NOT_ENROLLED, "This door has nothing to check that guest's feet against. Use a wristband, or `open`."
    )
