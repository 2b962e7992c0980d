"""From the crossings of a lane's two pairs to the gate: one walk gets one verdict, as soon as it can be given."""

import math
from dataclasses import replace
from functools import partial

from solegate.access.happenings import HalfWalk, RestOfWalk, Walk, as_one_walk
from solegate.access.outcome import Admission
from solegate.entrance.door_time import DoorTime
from solegate.entrance.mats import Mats
from solegate.entrance.walks import WalkJudge
from solegate.mat.crossing import Crossing
from solegate.mat.lane import Lane, LaneWalk


class LaneJudge:
    """Judges a lane's walks in order, so that the door never opens in front of someone who has no verdict yet."""

    def __init__(self, mats: Mats, walks: WalkJudge, door_time: DoorTime) -> None:
        self._mats, self._walks, self._door_time = mats, walks, door_time
        self._lane = Lane()
        self._tried: dict[LaneWalk, Admission | None] = {}  # on the first pair alone, until the walk is finished

    def listen(self) -> None:
        for number, pair in enumerate(self._mats.pairs):
            pair.crossed.subscribe(partial(self._on_crossing, number))
        self._mats.fed.subscribe(self._follow_up)

    def _on_crossing(self, pair: int, crossing: Crossing, _read_at: float) -> None:
        self._lane.add(pair, crossing)

    def _follow_up(self, read_at: float) -> None:
        no_more_can_come = self._mats.ended or self._mats.pairs[1].is_silent(read_at)
        self._lane.advance(math.inf if no_more_can_come else self._door_time.when_read_s(read_at))
        for walk in self._lane.take_finished():
            self._finish(walk, read_at)
        if (foremost := self._lane.foremost) and foremost not in self._tried:
            self._tried[foremost] = None  # also if the store fails, or it would be tried again with every block
            self._tried[foremost] = self._try_first_pair(self._parts(foremost, read_at)[0], read_at)

    def _try_first_pair(self, first: Walk, read_at: float) -> Admission | None:
        return self._walks.submit(HalfWalk(first), first.stride, read_at).admission

    def _finish(self, walk: LaneWalk, read_at: float) -> None:
        was_tried, admission = walk in self._tried, self._tried.pop(walk, None)
        first, *rest = parts = self._parts(walk, read_at, admission.decision.guest if admission else None)
        if rest and not was_tried:
            admission = self._try_first_pair(first, read_at)
        if admission:
            walk.is_through = True
            self._walks.submit(RestOfWalk(admission, rest[0] if rest else None), None, read_at)
            return
        whole = replace(
            as_one_walk(parts), people=walk.people, is_through=bool(walk.resumes and walk.resumes.is_through)
        )
        outcome = self._walks.submit(whole, whole.stride, read_at)
        crossed = any(notice.type in ("door_opened", "passage", "tailgate") for notice in outcome.notices)
        walk.is_through = crossed or outcome.accepts

    def _parts(self, walk: LaneWalk, read_at: float, admitted: str | None = None) -> list[Walk]:
        """Compare each crossing with the gallery afresh. A guest or the model may have changed since the first."""
        now_s = self._door_time.when_read_s(read_at)
        began_s = walk.crossings[0].began_s
        return [
            replace(self._walks.look_at(each, read_at, began_s, admitted), decided_s=now_s) for each in walk.crossings
        ]
