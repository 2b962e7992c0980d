"""Estimating a property of the mats as the median of what admitted guests' strides say."""

from statistics import median

FEWEST_GUESTS = 5
_MOST_GUESTS = 60
_MEDIAN_NOISE = 1.25  # the standard error of a median, against that of a mean
_SURE = 2  # standard errors


class Poll:
    """Each of the latest guests has one vote, and the median wins. So no one guest can steer it, however they walk.

    Votes stay in memory. `start` is the figure that holds until they show it to be wrong.
    """

    def __init__(self, start: float, noise: float) -> None:
        """`noise` is the standard deviation of one vote."""
        self._start, self._noise = start, noise
        self._votes: dict[str, float] = {}

    def vote(self, guest: str, value: float) -> None:
        self._votes.pop(guest, None)
        self._votes[guest] = value
        if len(self._votes) > _MOST_GUESTS:
            del self._votes[next(iter(self._votes))]

    def restart(self, start: float) -> None:
        self._start, self._votes = start, {}

    @property
    def has_quorum(self) -> bool:
        return len(self._votes) >= FEWEST_GUESTS

    @property
    def result(self) -> float:
        """The median, drawn towards the start by as much as noise explains of their difference."""
        if not self.has_quorum:
            return self._start
        change = median(self._votes.values()) - self._start
        return self._start + (change - self._margin**2 / change if abs(change) > self._margin else 0)

    @property
    def is_disputed(self) -> bool:
        """Whether the votes are clearly against the result, but still too few to change it."""
        return bool(self._votes) and abs(median(self._votes.values()) - self.result) > 1.5 * self._margin

    @property
    def _margin(self) -> float:
        return float(_SURE * _MEDIAN_NOISE * self._noise / len(self._votes) ** 0.5)
