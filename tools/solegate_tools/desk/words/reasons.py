"""Why a door decided as it did, and what reception can do about it."""

from typing import Literal, NamedTuple

from solegate.access.reasons import Reason
from solegate.mat import crossing
from solegate.sole import refusal
from solegate_tools.desk.words.errors import plainly

Cure = Literal["ticket", "wristband", "guest", "find", "open", "place", "count", "lockdown"]


class Explanation(NamedTuple):
    what: str
    advice: str = ""
    cure: Cure | None = None  # the button that is offered


_TECHNICIAN = "Call your technician."
_AGAIN = "Ask them to try again."
_EXPLANATIONS: dict[str, Explanation] = {
    Reason.IDENTIFIED: Explanation("Known by their feet."),
    Reason.VERIFIED: Explanation("Wristband and feet agree."),
    Reason.WRISTBAND: Explanation("By wristband."),
    Reason.LEAVING: Explanation("On their way out."),
    Reason.NO_MATCH: Explanation("The door does not know these feet.", "Ask them to walk again, or to tap.", "open"),
    Reason.AMBIGUOUS: Explanation("This could be either of two guests.", "Ask for their name.", "find"),
    Reason.UNKNOWN_WRISTBAND: Explanation("The wristband belongs to nobody.", "Give it to its wearer.", "find"),
    Reason.BLOCKED_WRISTBAND: Explanation("The wristband is blocked.", "Check who is wearing it.", "wristband"),
    Reason.NO_PASS: Explanation("They have no ticket.", cure="ticket"),
    Reason.EXPIRED: Explanation("Their ticket has ended.", cure="ticket"),
    Reason.NOT_YET_VALID: Explanation("Their ticket has not begun yet.", cure="ticket"),
    Reason.WRONG_DOOR: Explanation("Their ticket is not for this door.", cure="ticket"),
    Reason.WRONG_ZONE: Explanation("Their ticket is not for this area.", cure="ticket"),
    Reason.OUTSIDE_HOURS: Explanation("Their ticket is for other hours.", cure="ticket"),
    Reason.TIME_IS_UP: Explanation("Their time is up.", cure="ticket"),
    Reason.NO_VISITS_LEFT: Explanation("Their card has no visits left.", cure="ticket"),
    Reason.SUSPENDED: Explanation("They are suspended.", "A manager can end that.", "guest"),
    Reason.RELEASE_PENDING: Explanation("They have only just been let in.", "Ask them to wait a few seconds."),
    Reason.NO_CARD: Explanation("They have no wristband whose number this door can use.", cure="wristband"),
    Reason.ZONE_CLOSED: Explanation("The area is closed now.", "Tell them when it opens."),
    Reason.ZONE_RESERVED: Explanation("The area is kept for a group now.", "Check their groups.", "guest"),
    Reason.ZONE_FULL: Explanation("The area is full.", "They can go in when someone leaves.", "count"),
    Reason.ALREADY_INSIDE: Explanation("They were not seen to leave.", "Check that it is really them.", "place"),
    Reason.LOCKDOWN: Explanation("The site is locked down.", "A manager can end that.", "lockdown"),
    Reason.CATCHING_UP: Explanation("The door has yet to catch up with the others.", _TECHNICIAN),
    Reason.DAMAGED_STORE: Explanation("The door's memory is damaged.", _TECHNICIAN),
    Reason.UNSTORED_ORDER: Explanation("The door cannot save a change.", _TECHNICIAN),
    Reason.UNREADABLE_RULES: Explanation("The door needs an update.", _TECHNICIAN),
    Reason.CONTROLLER_AWAY: Explanation("The door cannot reach its controller.", _TECHNICIAN),
    Reason.NO_RELAY: Explanation("Only its controller can open this door."),
    Reason.TAP_FIRST: Explanation("This door needs a tap first.", "Ask them to tap, and then walk.", "open"),
    Reason.NO_CLOCK: Explanation("The door does not know the time.", _TECHNICIAN, "open"),
    Reason.NO_RULES: Explanation("The door does not know the tickets yet.", _TECHNICIAN, "open"),
    Reason.NO_MODEL: Explanation("This door cannot recognise feet yet.", "Ask them to tap their wristband.", "open"),
    Reason.SIMULATED_MODEL: Explanation("The door is set up for a demonstration.", _TECHNICIAN, "open"),
    Reason.SCANNER_FAULT: Explanation("The scanner has failed.", "Ask them to walk, or to tap.", "open"),
    Reason.SENSOR_FAULT: Explanation("Part of the mat is out of order.", _TECHNICIAN, "open"),
    Reason.STALE: Explanation("The door was too slow.", _AGAIN),
    Reason.NOT_ENROLLED: Explanation("The door has none of their feet.", cure="guest"),
    Reason.BACKING_OFF: Explanation("Too many tries have failed.", "Ask them to wait a minute.", "open"),
    Reason.UNFAMILIAR: Explanation("That was not like a usual stride.", _AGAIN, "open"),
}


def explain(reason: str) -> Explanation:
    if reason in _EXPLANATIONS:
        return _EXPLANATIONS[reason]
    if advice := crossing.ADVICE.get(reason) or refusal.ADVICE.get(reason):
        what, _, cure = plainly(advice).partition(". ")
        return Explanation(f"{what}.", cure, "open")
    return Explanation(f"The door says: {reason.replace('_', ' ')}.")  # from a newer release
