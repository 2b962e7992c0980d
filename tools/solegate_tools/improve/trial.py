"""One model at a door, with the judges as its guests, its impostors and its strangers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from solegate.access.matching import first_look
from solegate.access.risk import Risks
from solegate.arrays import Doubles
from solegate.errors import SolegateError
from solegate.recognition.recognisers import Recognisers
from solegate_tools.dataset.captures import Capture
from solegate_tools.evaluation.scoring import Scorer, Scores, make_templates
from solegate_tools.parallel import each

ENROLLED = 5  # strides, as at reception
LEAST_PROBES, MOST_PROBES = 2, 10
LEAST_STRIDES = 3 + LEAST_PROBES
TAIL = np.array([0.2, 0.02])  # shares of the intruders' scores that fix a tail. A dozen judges give enough for these.


@dataclass(frozen=True)
class Shares:
    """For each judge, the share of their tries that opens the door at the first stride."""

    with_claim: Doubles
    without_claim: Doubles  # among as many guests as the site has
    as_impostor: Doubles
    as_stranger: Doubles  # among half of the judges

    @property
    def as_guest(self) -> Doubles:
        return (self.with_claim + self.without_claim) / 2


@dataclass(frozen=True)
class _Judge:
    name: str
    at_own_door: Sequence[Scores]
    at_other_door: Sequence[Scores]

    @property
    def own_scores(self) -> Doubles:
        by_guest = (dict(zip(scores.guests, scores.evidence.score, strict=True)) for scores in self.at_own_door)
        return np.array([scores.get(self.name, -np.inf) for scores in by_guest])


class Trial:
    """Deals the judges to two doors. Each is a guest at one, and an intruder at the other, which knows nothing of them.

    A person whom the model cannot enrol, and a stride that it cannot use, count as refused.
    """

    def __init__(self, model: Recognisers, judges: Mapping[str, Sequence[Capture]], guests: int, risks: Risks) -> None:
        self._risks, self._needed = risks, risks.needed_among(guests)
        names = list(judges)
        enrolled = {name: min(ENROLLED, len(strides) - LEAST_PROBES) for name, strides in judges.items()}
        doors = [_door(model, {name: judges[name][: enrolled[name]] for name in names[half::2]}) for half in (0, 1)]

        def walk(number: int) -> _Judge:
            name = names[number]
            probes = judges[name][enrolled[name] :][-MOST_PROBES:]
            own, other = ([_score(doors[(number + turn) % 2], probe) for probe in probes] for turn in (0, 1))
            return _Judge(name, own, other)

        self._judges = each(walk, range(len(names)), "Trying the judges")

    def shares(self) -> Shares:
        """What the door's rules make of the scores."""
        return Shares(*np.array([self._shares_of(judge) for judge in self._judges]).T)

    def at_equal_risk(self) -> Doubles:
        """`Shares.as_guest`, with thresholds from a normal tail through this trial's intruders.

        The model's own calibration has no part in it. So a model that only has lower thresholds gains nothing here.
        """
        intruders = np.concatenate([scores.evidence.score for judge in self._judges for scores in judge.at_other_door])
        if not len(intruders):
            return np.zeros(len(self._judges))
        line = np.polyfit(-ndtri(TAIL), np.quantile(intruders, 1 - TAIL), 1)
        thresholds = np.polyval(line, -ndtri(10 ** -np.array([self._risks.needed_with_claim(), self._needed])))
        return np.array([np.mean(judge.own_scores[:, None] >= thresholds) for judge in self._judges])

    def _shares_of(self, judge: _Judge) -> Doubles:
        tries = []
        for at_own, at_other in zip(judge.at_own_door, judge.at_other_door, strict=True):
            own, other = at_own.evidence, at_other.evidence
            is_theirs = np.array(at_own.guests, object) == judge.name
            verified, identified = first_look(own, self._risks)
            as_impostor, as_stranger = first_look(other, self._risks)
            tries.append(
                (
                    verified[is_theirs].any(),
                    (identified & (own.rarity >= self._needed))[is_theirs].any(),
                    as_impostor.sum() / max(len(as_impostor), 1),
                    as_stranger.any(),
                )
            )
        shares: Doubles = np.mean(tries, axis=0)
        return shares


def _door(model: Recognisers, enrolments: Mapping[str, Sequence[Capture]]) -> Scorer:
    guests = {}
    for name, captures in enrolments.items():
        with suppress(SolegateError):
            guests[name] = make_templates(model, [name], captures)
    return Scorer(model, guests)


def _score(door: Scorer, probe: Capture) -> Scores:
    try:
        return door.score(probe)
    except SolegateError:
        return Scores()
