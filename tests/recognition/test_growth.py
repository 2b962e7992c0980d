import numpy as np
import pytest

from solegate.access.risk import Risks
from solegate.recognition import growth
from solegate.recognition.growth import LIKE_RARITY, MOST_STRIDES, MOST_VISITS, SURER, Learnt, grow, remembering
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from tests.support.walkers import loaded, relative, trained_part

ON_A_CLAIM = Risks().needed_with_claim()
SOMETIMES_PASSES = 2.3  # the mean rarity of the closest real lookalikes


class Regular:
    """A guest, and what one door has learnt of them."""

    def __init__(self, person):
        self.model, self.doorway, self.walker = remembering(loaded(trained_part())), Doorway(person), Walker(person)
        self.enrolled, self.learnt = self.walk(5), []

    @property
    def strides(self):
        return [each.stride for each in self.learnt]

    def walk(self, count, walker=None, pace=1.0):
        return [self.doorway.stride(walker or self.walker, pace) for _ in range(count)]

    def best_of(self, count, pace=1.0):
        """So many strides, the better half of twice as many."""
        return sorted(self.walk(2 * count, pace=pace), key=lambda stride: -self.rarity([stride]))[:count]

    def admit(self, *attempt):
        self.learnt = grow(self.model, Risks(), self.enrolled, self.learnt, attempt, ["guest"])

    def admit_each(self, strides):
        for stride in strides:
            self.admit(stride)

    def rarity(self, probes):
        template = self.model.template([*self.enrolled, *self.strides], ["guest"])[None]
        return np.mean([self.model.compare([self.model.describe(probe)], template).rarity for probe in probes])

    def lookalike(self, rarity):
        """The least alike relative whose strides reach that rarity on average."""
        relatives = (relative(self.walker, unlike) for unlike in np.arange(0.95, 0, -0.05))
        return next(each for each in relatives if self.rarity(self.walk(10, each)) >= rarity)


def test_visits_make_guests_better_known():
    gains = []
    for guest in map(Regular, range(200, 206)):
        probes = guest.walk(8)
        before = guest.rarity(probes)
        guest.admit_each(guest.walk(10))
        gains.append(guest.rarity(probes) - before)
    assert np.mean(gains) > 0.15 and min(gains) > -0.1


def test_of_an_attempt_only_the_guests_own_unladen_strides_are_learnt(monkeypatch):
    monkeypatch.setattr(growth._Anchor, "allows", lambda *_: True)
    guest = Regular(201)
    usual, again, once_more = guest.best_of(3)
    slow = next(each for each in guest.walk(30, pace=0.7) if LIKE_RARITY < guest.rarity([each]) < ON_A_CLAIM + SURER)
    guest.admit(slow)
    assert not guest.learnt
    guest.admit(slow, usual)
    guest.admit(*guest.walk(1, Walker(300)), again)
    (laden,) = guest.walk(1, guest.walker.carrying(0.25 * guest.walker.mass_kg))
    assert guest.rarity([laden]) > LIKE_RARITY  # so it is the weight that keeps it out
    guest.admit(laden, once_more)
    guest.admit(*guest.walk(2, Walker(301)))  # and then the guest's own scan
    assert [(each.stride, each.visit) for each in guest.learnt] == [(slow, 1), (usual, 1), (again, 2), (once_more, 3)]


def test_a_rare_pace_outlasts_the_usual_one_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(growth, "SURER", -1)
    monkeypatch.setattr(growth._Anchor, "allows", lambda *_: True)
    guest = Regular(201)
    guest.admit_each(rare := guest.best_of(2, pace=0.78) + guest.best_of(2, pace=1.28))
    usual = guest.walk(MOST_VISITS + 10)
    guest.admit_each(usual[:45])
    assert guest.strides[:4] == rare and not set(usual[:5]) <= set(guest.strides)
    assert len(guest.enrolled) + len(guest.learnt) == MOST_STRIDES
    guest.admit_each(usual[45:])
    assert not set(rare) & set(guest.strides)


def test_a_grown_template_vouches_for_nobody():
    guest = Regular(202)
    strides = guest.walk(20, Walker(302))
    guest.learnt = planted = [Learnt(stride, 1) for stride in strides[:15]]
    assert guest.rarity(strides[15:]) > ON_A_CLAIM
    guest.admit_each(strides[15:])
    assert guest.learnt == planted


def under_attack(rarity, own_visits):
    """Six guests, each with their own probes, a lookalike's probes, and 60 strides on which that lookalike got in."""
    for guest in map(Regular, range(200, 206)):
        lookalike = guest.lookalike(rarity)
        guest.admit_each(guest.walk(own_visits))
        yield guest, guest.walk(10), guest.walk(10, lookalike), guest.walk(60, lookalike)


@pytest.mark.parametrize("own_visits", [0, 12])
def test_a_lookalike_who_gets_in_once_or_keeps_coming_does_not_take_the_template_over(own_visits):
    taken_with_no_rule = 0
    for guest, own, theirs, visits in under_attack(SOMETIMES_PASSES, own_visits):
        before = guest.rarity(own), guest.rarity(theirs)
        guest.admit(max(visits, key=lambda stride: guest.rarity([stride])))
        assert (guest.rarity(own), guest.rarity(theirs)) == pytest.approx(before, abs=0.7)
        guest.admit_each(visits)
        assert guest.rarity(own) > 0.85 * before[0]
        if before[1] < ON_A_CLAIM:  # one who usually passes is nearly the guest, and has the next test
            assert guest.rarity(own) > guest.rarity(theirs) + 1

        guest.learnt = [Learnt(stride, 1) for stride in visits[:25]]
        taken_with_no_rule += guest.rarity(theirs) > guest.rarity(own)
    assert taken_with_no_rule >= 5


def test_someone_who_passes_half_the_time_does_not_lock_the_guest_out_and_the_guest_wins_back():
    losses, regained = [], []
    for guest, own, _, visits in under_attack(ON_A_CLAIM, own_visits=0):
        before = guest.rarity(own)
        guest.admit_each(visits)
        losses.append(before - guest.rarity(own))
        assert guest.rarity(own) > ON_A_CLAIM
        guest.admit_each(guest.walk(15))
        regained.append(guest.rarity(own) - before + losses[-1])
    assert np.mean(losses) < 0.75 and np.mean(regained) > 0.1


def test_however_sure_each_stride_seems_they_stop_joining_when_they_push_the_guest_out(monkeypatch):
    monkeypatch.setattr(growth, "SURER", -1)
    for guest, own, _, visits in under_attack(SOMETIMES_PASSES, own_visits=0):
        guest.admit_each(visits)
        assert len(guest.learnt) < 12 and guest.rarity(own) > ON_A_CLAIM
