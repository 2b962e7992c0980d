"""One model at a door, with the judges as its guests, its impostors and its strangers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from solegate.access.matching import first_look
from solegate.access.risk import Risks
from solegate.arrays import Doubles
from solegate.errors import SolegateError
from solegate.recognition.recognisers import Recognisers
from solegate_tools.dataset.captures import Capture
from solegate_tools.evaluation.scoring import Scorer, Scores, make_templates

ENROLLED = 5  # strides, as at reception
LEAST_PROBES, MOST_PROBES = 2, 10
LEAST_STRIDES = 3 + LEAST_PROBES
TOP_SHARE, LEAST_TOP = 0.01, 10  # the best scores of intruders, which are enough to average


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


class Trial:
    """Deals the judges to two doors. Each is a guest at one, and an intruder at the other, which knows nothing of them.

    A person whom the model cannot enrol, and a stride that it cannot use, count as refused.
    """

    def __init__(self, model: Recognisers, judges: Mapping[str, Sequence[Capture]], guests: int, risks: Risks) -> None:
        self._risks, self._needed = risks, risks.needed_among(guests)
        names = list(judges)
        enrolled = {name: min(ENROLLED, len(strides) - LEAST_PROBES) for name, strides in judges.items()}
        doors = [_door(model, {name: judges[name][: enrolled[name]] for name in names[half::2]}) for half in (0, 1)]
        self._judges = []
        for number, name in enumerate(names):
            probes = judges[name][enrolled[name] :][-MOST_PROBES:]
            own, other = ([_score(doors[(number + turn) % 2], probe) for probe in probes] for turn in (0, 1))
            self._judges.append(_Judge(name, own, other))

    @property
    def intruders_rarity(self) -> float | None:
        """The mean rarity of the intruders' best scores, or None if the model compared nobody."""
        rarities = np.concatenate([scores.evidence.rarity for judge in self._judges for scores in judge.at_other_door])
        top = np.sort(rarities)[-max(LEAST_TOP, round(TOP_SHARE * len(rarities))) :]
        return float(top.mean()) if len(top) else None

    def shares(self, handicap: float = 0) -> Shares:
        """What the door's rules make of the scores, with every threshold raised by `handicap`."""
        return Shares(*np.array([self._shares_of(judge, handicap) for judge in self._judges]).T)

    def _shares_of(self, judge: _Judge, handicap: float) -> Doubles:
        tries = []
        for at_own, at_other in zip(judge.at_own_door, judge.at_other_door, strict=True):
            own, other = (replace(s.evidence, rarity=s.evidence.rarity - handicap) for s in (at_own, at_other))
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
