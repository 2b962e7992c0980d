"""Which crossings of a lane's two pairs are one walk.

The four mats are evenly spaced, so a walker lands on the far pair just before their other foot leaves the near one.
That moment tells them from someone a second behind, however fast either walks. All times are on one clock.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from solegate.mat.crossing import Crossing

# From the last toe-off on the near pair to the first touch of the far one.
_USUAL_PAUSE_S = -0.1  # both feet are down for a sixth of a stance
_SHORTEST_PAUSE_S = -0.6  # half way to the person a second ahead
_LONGEST_PAUSE_S = 1.0  # after a step that missed its mat, at a slow pace
_SLOWEST_CROSSING_S = 2.0  # of someone who does not stop
_REPORT_S = 0.3  # for a detector to say that a crossing has ended
_LINGER_S = 10  # for which someone who has stopped between the pairs is still expected
_LONGEST_STOP_S = 60  # of someone who waits on a mat, in a queue


@dataclass(eq=False)
class LaneWalk:
    """The crossings of whoever went along the lane together, in the order in which they were made."""

    crossings: list[Crossing]
    resumes: "LaneWalk | None" = None  # the walk of the same person, which ended when they stopped between the pairs
    is_through: bool = False  # set by the door once it has let them in, or has seen them take an open door

    @property
    def near(self) -> Crossing:
        return self.crossings[0]

    @property
    def people(self) -> int:
        """Those who were on one pair together and then drew apart are a walk each."""
        return min(crossing.people for crossing in self.crossings)


class Lane:
    def __init__(self) -> None:
        self._under_way: deque[LaneWalk] = deque()  # entering on foot and due on the second pair, the foremost first
        self._lingering: list[LaneWalk] = []  # finished without reaching the far pair; once for each person
        self._unannounced: list[Crossing] = []  # of the far pair, with none of the near pair before them
        self._finished: deque[LaneWalk] = deque()
        self._standing: dict[int, Crossing] = {}  # by pair: someone has stopped on it, and not yet stepped off

    @property
    def foremost(self) -> LaneWalk | None:
        """The first of those who have crossed only the first pair so far."""
        return self._under_way[0] if self._under_way else None

    def take_finished(self) -> Iterator[LaneWalk]:
        """Hand over each walk that nothing more can join, in the order in which people reach the door."""
        while self._finished:
            yield self._finished.popleft()

    def add(self, pair: int, crossing: Crossing) -> None:
        if self._join_standing(pair, crossing):
            return
        since_s = crossing.began_s - _LINGER_S
        self._lingering = [walk for walk in self._lingering if walk.near.ended_s > since_s]
        self._unannounced = [each for each in self._unannounced if each.ended_s > since_s]
        if pair == (0 if crossing.direction == "in" else 1):
            self._add_near(crossing)
        elif not (self._join_under_way(crossing) or self._join_lingering(crossing)):
            self._unannounced.append(crossing)
            self._finished.append(LaneWalk([crossing]))

    def advance(self, now_s: float = math.inf) -> None:
        """Stop waiting for those whose second crossing is overdue. By default, that is everyone."""
        while self._under_way and now_s > _due_by_s(self._under_way[0].near):
            self._finish_at_near_pair(self._under_way.popleft())

    def _join_standing(self, pair: int, crossing: Crossing) -> bool:
        """Take it for the end of a stop on that pair. A disc forgets a steady load, so a stop is two crossings."""
        stop = self._standing.pop(pair, None)
        if crossing.flaw != "standing":
            return False
        if stop is None or crossing.began_s > stop.ended_s + _LONGEST_STOP_S:
            self._standing[pair] = crossing
            return False
        if pair == 0 and self._under_way and (walk := self._under_way[-1]).near.began_s == stop.began_s:
            walk.crossings[0] = replace(walk.near, ended_s=crossing.ended_s)
        return True

    def _add_near(self, near: Crossing) -> None:
        """Begin a walk, but not for those whose far crossing was heard of first, as from a bridge that was late."""
        ahead = [far for far in self._unannounced if _follows(far, near)]
        self._unannounced = [far for far in self._unannounced if far not in ahead]
        if (people := near.people - sum(far.people for far in ahead)) <= 0:
            return
        walk = LaneWalk([replace(near, people=people)])
        if _kind(near) == "entering":
            self._under_way.append(walk)
        else:  # there is nothing to recognise, so nothing is gained by waiting
            self._finish_at_near_pair(walk)

    def _join_under_way(self, far: Crossing) -> bool:
        """Finish the walk whose timing fits best, and those of the people whom it has left behind."""
        while self._under_way and self._under_way[0].near.ended_s + _LONGEST_PAUSE_S < far.began_s:
            self._finish_at_near_pair(self._under_way.popleft())
        fitting = [walk for walk in self._under_way if _follows(far, walk.near)]
        if not fitting:
            return False
        best = min(fitting, key=lambda walk: abs(far.began_s - walk.near.ended_s - _USUAL_PAUSE_S))
        while self._under_way[0] is not best and not (far.people > 1 and self._under_way[0] in fitting):
            self._finish_at_near_pair(self._under_way.popleft())
        people = far.people  # if there are several, they may have closed up since the near pair
        while people > 0 and self._under_way and self._under_way[0].near.began_s < far.ended_s:
            walk = self._under_way.popleft()
            people -= walk.people
            walk.crossings.append(far)
            self._finished.append(walk)
        return True

    def _join_lingering(self, far: Crossing) -> bool:
        """Take it for someone who had stopped. Their walk is over, so only a clean stride inwards is any news."""
        walks = [walk for walk in self._lingering if _kind(walk.near) == _kind(far)][: far.people]
        for walk in walks:
            self._lingering.remove(walk)
        if walks and far.stride and far.direction == "in":
            self._finished.append(LaneWalk([far], resumes=walks[0]))
        return bool(walks)

    def _finish_at_near_pair(self, walk: LaneWalk) -> None:
        self._lingering += [walk] * walk.people
        self._finished.append(walk)


def _kind(crossing: Crossing) -> str:
    way = "entering" if crossing.direction == "in" else "leaving"
    return f"{way} on wheels" if crossing.flaw == "wheels" else way


def _follows(far: Crossing, near: Crossing) -> bool:
    """Whether the far crossing begins when someone of the near one would get there without stopping."""
    earliest_s = near.ended_s + _SHORTEST_PAUSE_S if near.people == 1 else near.began_s - _SHORTEST_PAUSE_S
    return _kind(far) == _kind(near) and earliest_s <= far.began_s <= near.ended_s + _LONGEST_PAUSE_S


def _due_by_s(near: Crossing) -> float:
    if near.flaw == "standing":
        return near.ended_s + _LINGER_S
    return near.ended_s + _LONGEST_PAUSE_S + min(near.ended_s - near.began_s, _SLOWEST_CROSSING_S) + _REPORT_S
