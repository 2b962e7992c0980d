"""Which footfalls belong to one crossing, and when no more can come."""

from bisect import insort
from collections.abc import Sequence

from solegate.mat.crossing import feet_on, heading_of
from solegate.mat.footfall import Footfall

_FLIGHT_S = 0.3  # from toe-off on one mat to heel strike on the other. A walker's steps overlap; a runner's do not.
_UNSEEN_S = 0.7  # the same, if the rest of the step was off the mat
_AXLE_S = 1.5  # between the wheels of one trolley or wheelchair
_MOST_FOOTFALLS = 32  # so that a mat that is never released holds up no more than this

PressedSince = Sequence[float]  # when the contact that is on each mat began; infinite if it is empty


class Grouper:
    """Groups footfalls into crossings. Wheels are kept apart from feet, so a trolley's follower has their own group."""

    def __init__(self) -> None:
        self._feet: list[Footfall] = []
        self._wheels: list[Footfall] = []

    @property
    def is_waiting(self) -> bool:
        return bool(self._feet or self._wheels)

    def add(self, footfalls: Sequence[Footfall]) -> None:
        for footfall in footfalls:
            insort(self._wheels if footfall.kind == "wheel" else self._feet, footfall, key=lambda each: each.start_s)

    def complete(self, now_s: float, pressed_since: PressedSince) -> list[list[Footfall]]:
        """Hand over the groups that nothing more can join. A dropped key or a lifted bag is no crossing."""
        done = []
        for group, awaits_more in ((self._feet, _awaits_feet), (self._wheels, _awaits_wheels)):
            if group and (len(group) >= _MOST_FOOTFALLS or not awaits_more(group, now_s, pressed_since)):
                done.append(group.copy())
                group.clear()
        return [group for group in done if any(each.kind not in ("tip", "lifted") for each in group)]


def _awaits_wheels(group: list[Footfall], now_s: float, pressed_since: PressedSince) -> bool:
    return min(now_s, *pressed_since) <= max(wheel.end_s for wheel in group) + _AXLE_S


def _awaits_feet(group: list[Footfall], now_s: float, pressed_since: PressedSince) -> bool:
    near, far = (0, 1) if heading_of(group) > 0 else (1, 0)
    deadline_s = max(each.end_s + (_UNSEEN_S if each.flaw == "off_mat" else _FLIGHT_S) for each in group)
    if not feet_on(near, group) + feet_on(far, group):
        return min(now_s, *pressed_since) <= deadline_s
    if feet_on(near, group) > feet_on(far, group):
        return min(now_s, pressed_since[far]) <= deadline_s
    # The next guest may already be on the near mat. Only a contact older than the far step can be part of this one.
    return pressed_since[near] < max(footfall.start_s for footfall in group if footfall.mat == far)
