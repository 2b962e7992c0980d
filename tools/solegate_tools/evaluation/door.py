"""Whole attempts through the real gate, with a claim and among any number of guests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from solegate.access.door_rules import Rules
from solegate.access.gate import Gate
from solegate.access.happenings import (
    Attempt,
    Claim,
    HalfWalk,
    Happening,
    Look,
    ScanBegun,
    ScanEnded,
    Situation,
    Walk,
    as_one_walk,
)
from solegate.access.risk import Risks
from solegate.arrays import Floats, Indices
from solegate.evidence import Evidence
from solegate.roster.guest import Enrolment, Guest, to_facts
from solegate.roster.passes import Pass
from solegate.roster.record import Fact, Record
from solegate_tools.evaluation.metrics import Estimate, share
from solegate_tools.evaluation.protocol import Fold, attempt
from solegate_tools.parallel import each

FIRST, SECOND, JOINT = range(3)
NEVER = 3
MAX_TRIALS = 20_000  # of each kind; of more, a random sample goes through the gate
WEAK = 2.0  # a rarity that 99 impostors in 100 stay under


class _Everyone:
    """A roster in which every key is of an enrolled guest whose pass always holds."""

    _CHANGES = to_facts({"passes": (Pass(),), "mat": Enrolment("", 1, 0), "sole": Enrolment("", 1, 0)})

    def guest(self, key: str | None) -> Guest:
        return Guest(Record(key or "", {name: Fact(value=value) for name, value in self._CHANGES.items()}))

    def wearers(self, wristband: str) -> list[Guest]:
        return []


_EVERYONE = _Everyone()
_SITUATION = Situation(0, _EVERYONE)


@dataclass(frozen=True)
class Visit:
    """A probe and, on a mat, the same person's next stride. Rarities are (FIRST | SECOND | JOINT, guests)."""

    walker: int
    others: Indices
    own_rarities: Floats
    other_rarities: Floats


@dataclass(frozen=True)
class Admitted:
    """Shares let in at the first capture, and by the second. On a lane, those are the two pairs of one walk."""

    guests: tuple[Estimate, Estimate]
    intruders: tuple[Estimate, Estimate]
    misnamed: Estimate | None = None  # guests let in as someone else


class DoorTrials:
    def __init__(self, folds: Sequence[Fold], scanner: bool) -> None:
        self._folds, self._scanner = folds, scanner
        self._visits = [visit for fold in folds for visit in _visits(fold, scanner)]
        self._walkers = np.array([visit.walker for visit in self._visits])
        self._others = np.hstack([visit.other_rarities for visit in self._visits])
        self._impostors = np.nan_to_num(self._others[:, np.isfinite(self._others[FIRST])])
        self.comparisons = self._impostors.shape[1]
        self.real_guests = min(len(visit.others) for visit in self._visits)

    def with_claim(self, lane: bool = False) -> Admitted:
        pairs = np.hstack([np.broadcast_arrays(visit.walker, visit.others) for visit in self._visits])
        drawn = np.random.default_rng(0).permutation(pairs.shape[1])[:MAX_TRIALS]
        guests = [self._enter(visit.own_rarities, ["own"], lane, claim=True)[0] for visit in self._visits]
        impostors = [captures for captures, _ in self._enter_each(self._others[:, drawn], ["other"], lane, claim=True)]
        return Admitted(_by_capture(guests, self._walkers), _by_capture(impostors, *pairs[:, drawn]))

    def among(self, guests: int, lane: bool = False) -> Admitted:
        """Attempts with no claim. Beyond `real_guests`, the gallery is filled with real impostor comparisons."""
        rng = np.random.default_rng(guests)
        keys = ["own", *map(str, range(1, guests))]
        as_guest, as_stranger = [], []
        for visit in self._visits:
            drawn = rng.integers(self.comparisons, size=max(0, guests - len(visit.others)))
            crowd = np.hstack([rng.permutation(visit.other_rarities, axis=1), self._impostors.take(drawn, axis=1)])
            as_guest.append(self._enter(np.hstack([visit.own_rarities, crowd[:, : guests - 1]]), keys, lane))
            as_stranger.append(self._enter(crowd[:, :guests], keys, lane)[0])
        named = [captures if guest == "own" else NEVER for captures, guest in as_guest]
        misnamed = share(np.array([guest not in ("own", None) for _, guest in as_guest]), self._walkers)
        first, second = (self._with_doubt(rate, guests) for rate in _by_capture(as_stranger, self._walkers))
        return Admitted(_by_capture(named, self._walkers), (first, second), self._with_doubt(misnamed, guests))

    def behind_a_guest(self, guests: int, lane: bool = False) -> tuple[Estimate, ...]:
        """How often another person's second stride opens the door as the guest: on a claim, and among so many.

        At worst, the guest's own stride was a good one and is refused all the same. So the gate is not shown its score.
        """
        if not (rows := self._followers):
            return ()
        keys, pairs = [str(number) for number in range(guests)], np.array([row[:2] for row in rows]).T
        trials = np.array([(0, second, joint) for _, _, second, joint in rows], np.float32).T
        outcomes = self._enter_each(trials, keys[:1], lane, claim=True), self._enter_each(trials, keys, lane)
        return tuple(share(np.array([guest == keys[0] for _, guest in entered]), *pairs) for entered in outcomes)

    @cached_property
    def _followers(self) -> list[tuple[int, int, float, float]]:
        return [row for fold in self._folds for row in _followers(fold, MAX_TRIALS // len(self._folds))]

    def _with_doubt(self, errors: Estimate, guests: int) -> Estimate:
        """Widen the interval for false matches that the real comparisons missed: up to 3 in their number."""
        if guests <= self.real_guests:
            return errors
        unseen = 1 - math.exp(-3 * guests / self.comparisons)
        return Estimate(errors.value, 0, errors.high + (1 - errors.high) * unseen)

    def _enter_each(
        self, trials: Floats, keys: Sequence[str], lane: bool, claim: bool = False
    ) -> list[tuple[int, str | None]]:
        """`_enter` for each column of rarities, which are against the first guest. The other guests match nothing.

        Nearly all of an intruder's trials are weak. If the gate refuses the best that those could be, it refuses each.
        """

        def enter(trial: Floats) -> tuple[int, str | None]:
            return self._enter(np.pad(trial[:, None], ((0, 0), (0, len(keys) - 1))), keys, lane, claim)

        refused = NEVER, None
        is_worth_trying = (np.fmax.reduce(trials) > WEAK) | (enter(np.full(3, WEAK, np.float32)) != refused)
        return [enter(trial) if worth else refused for trial, worth in zip(trials.T, is_worth_trying, strict=True)]

    def _enter(self, rarities: Floats, keys: Sequence[str], lane: bool, claim: bool = False) -> tuple[int, str | None]:
        """How many captures it took to open the door, and for whom it opened."""
        gate = Gate(Rules("door", recognises=frozenset({"sole" if self._scanner else "mat"}), is_lane=lane))
        if claim:
            gate.decide(Claim(0, _EVERYONE.guest(keys[0])), _SITUATION)
        valid, joint = np.ones(len(keys), np.bool_), partial(_joint, rarities)
        first, second = (
            None if np.isnan(alone[0]) else Look(keys, valid, Evidence(alone, alone), alone, joint)
            for alone in rarities[:JOINT]
        )
        happenings: Sequence[Happening] = [Walk(0, 0, first), Walk(0, 0, second)]
        if self._scanner:
            happenings = [ScanEnded(0, gate.decide(ScanBegun(0), _SITUATION).scan or Attempt(), first)]
        elif lane:
            happenings = [HalfWalk(Walk(0, 0, first)), as_one_walk([Walk(0, 0, first), Walk(0, 0, second)])]
        for captures, happening in enumerate(happenings, 1):
            if (decision := gate.decide(happening, _SITUATION).decision) and decision.answer == "accept":
                return captures, decision.guest
        return NEVER, None


def _joint(rarities: Floats, _earlier: Floats, rows: Indices) -> Floats:
    """The joint rarities that `_visits` has worked out. Where it could not, the second stride stands alone."""
    return np.asarray(np.where(np.isnan(rarities[JOINT, rows]), rarities[SECOND, rows], rarities[JOINT, rows]))


def _visits(fold: Fold, scanner: bool) -> list[Visit]:
    own, numbers = fold.own, np.array(list(fold.guests.values()))
    rarities = np.full((len(own), 3, len(numbers)), np.nan, np.float32)
    rarities[:, FIRST] = fold.matrix("rarity")
    if not scanner and (pairs := _successive(own)):
        firsts, seconds = np.transpose(pairs)
        joint = each(lambda pair: attempt(fold.scorer, *(fold.probes[n] for n in pair)), pairs, "Second strides")
        rarities[firsts, SECOND] = rarities[seconds, FIRST]
        rarities[firsts, JOINT] = [scores.column("rarity", len(numbers)) for scores in joint]
    return [
        Visit(numbers[column], np.delete(numbers, column), looks[:, [column]], np.delete(looks, column, axis=1))
        for column, looks in zip(own, rarities, strict=True)
    ]


def _followers(fold: Fold, most: int) -> list[tuple[int, int, float, float]]:
    """Probes that follow a random one of another guest: who, behind whom, and their rarity alone and jointly."""
    rng, own, alone, numbers = np.random.default_rng(0), fold.own, fold.matrix("rarity"), list(fold.guests.values())
    leaders = [np.flatnonzero(own == guest) for guest in range(len(numbers))]
    trials = np.argwhere(np.arange(len(numbers))[:, None] != own)
    near, rows = Risks().needed_with_claim(), []
    for guest, probe in rng.permutation(trials[np.isin(trials[:, 0], own)])[:most]:
        leader, together = rng.choice(leaders[guest]), alone[probe, guest]
        if together >= near:  # under that, a door does not score the two together
            joint = attempt(fold.scorer, fold.probes[leader], fold.probes[probe])
            together = joint.column("rarity", len(numbers))[guest]
        rows.append((numbers[own[probe]], numbers[guest], alone[probe, guest], together))
    return rows


def _successive(own: Indices) -> list[tuple[int, int]]:
    """Each probe with the same person's next. Their last goes with their first."""
    runs = [np.flatnonzero(own == guest).tolist() for guest in np.unique(own)]
    return [pair for run in runs if len(run) > 1 for pair in zip(run, run[1:] + run[:1], strict=True)]


def _by_capture(captures: list[int], walkers: Indices, guests: Indices | None = None) -> tuple[Estimate, Estimate]:
    return share(np.array(captures) <= 1, walkers, guests), share(np.array(captures) <= 2, walkers, guests)
