"""Whether a guest's passes let them in."""

from collections.abc import Sequence

from solegate.access.reasons import Reason
from solegate.roster.passes import Pass


def holding(passes: Sequence[Pass], door: str, now_s: float) -> list[Pass]:
    return [each for each in passes if each.opens(door) and each.start_s <= now_s < each.end_s]


def windows(passes: Sequence[Pass], door: str) -> list[tuple[float, float]]:
    """When the passes hold at this door, for a gallery to test all its guests at once."""
    return [(each.start_s, each.end_s) for each in passes if each.opens(door)]


def why_not(passes: Sequence[Pass], door: str, now_s: float) -> Reason | None:
    """Why no pass holds, or None if one does. Of several reasons, it is the one that helps reception most."""
    if holding(passes, door, now_s):
        return None
    unspent = [each for each in passes if now_s < each.end_s]
    if any(each.opens(door) for each in unspent):
        return Reason.NOT_YET_VALID
    if any(each.opens(door) for each in passes):
        return Reason.EXPIRED
    if unspent:
        return Reason.WRONG_DOOR
    return Reason.EXPIRED if passes else Reason.NO_PASS
