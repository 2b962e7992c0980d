import numpy as np
import pytest
from scipy import stats

from solegate.errors import SolegateError
from solegate_tools.training.calibration import Trials, exponential_tail, fit_calibration, normal_tail

TAILS = [(stats.norm, normal_tail), (stats.expon, exponential_tail)]


def trials(law=stats.norm, pairs=3000):
    impostor = law.ppf((np.arange(50_000) + 0.5) / 50_000).astype(np.float32)
    return Trials(np.linspace(*law.isf([1e-2, 1e-8]), 1000, dtype=np.float32), impostor, pairs)


def rarity(calibration, score):
    return calibration.evidence(np.float32([score])).rarity[0]


@pytest.mark.parametrize(("law", "tail"), TAILS)
@pytest.mark.parametrize("true", [0.5, 1, 2, 4, 5])
def test_rarity_is_near_the_truth_and_not_above_it(law, tail, true):
    assert 0.95 * true < rarity(fit_calibration(trials(law), tail), law.isf(10**-true)) < true + 0.02


@pytest.mark.parametrize(("law", "tail"), TAILS)
def test_fewer_people_vouch_for_less(law, tail):
    few, many = (fit_calibration(trials(law, pairs), tail) for pairs in (30, 3000))
    assert (few.measured_rarity, many.measured_rarity) == (1, 3)
    assert rarity(few, law.isf(1e-5)) < rarity(many, law.isf(1e-5)) - 0.3


def test_one_pair_of_lookalikes_does_not_bend_the_far_end_of_a_normal_tail():
    lookalikes = trials()
    lookalikes.impostor[:20] = 6
    assert 6.5 < rarity(fit_calibration(lookalikes, normal_tail), stats.norm.isf(1e-7)) < 7


def test_what_was_measured_overrules_the_tail():
    lookalikes = trials()
    lookalikes.impostor[:150] = 6
    assert rarity(fit_calibration(lookalikes, normal_tail), 5.9) < 2.7


def test_the_share_admitted_is_that_of_held_out_guests():
    calibration = fit_calibration(trials(stats.expon))
    assert calibration.share_admitted(5) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("tail", [normal_tail, exponential_tail])
def test_scores_that_never_differ_are_refused(tail):
    with pytest.raises(SolegateError, match="cannot be told apart"):
        fit_calibration(Trials(np.ones(9, np.float32), np.ones(99, np.float32), 10), tail)
