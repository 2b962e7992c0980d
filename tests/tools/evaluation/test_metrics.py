import numpy as np
import pytest
from pyeer.cmc_stats import get_cmc_curve
from pyeer.eer_stats import calculate_roc, get_eer_values

from solegate_tools.evaluation.metrics import Comparisons, equal_error_rate, error_curve, match_curve, ranks, share

PEOPLE, PROBES = 12, 120
OWN = np.arange(PROBES) % PEOPLE


def score_matrix(seed, decimals=6):
    scores = np.random.default_rng(seed).normal(size=(PROBES, PEOPLE)) + 2 * (OWN[:, None] == np.arange(PEOPLE))
    return scores.round(decimals).astype(np.float32)


def flat(scores):
    return Comparisons(scores.ravel(), np.repeat(OWN, PEOPLE), np.tile(np.arange(PEOPLE), PROBES))


@pytest.mark.parametrize("decimals", [6, 1], ids=["distinct", "tied"])
@pytest.mark.parametrize("seed", range(3))
def test_the_curve_and_its_equal_error_rate_agree_with_pyeer(seed, decimals):
    trials = flat(score_matrix(seed, decimals))
    _, fmr, fnmr = calculate_roc(trials.scores[trials.genuine].tolist(), trials.scores[~trials.genuine].tolist())
    assert np.array(error_curve(trials))[:, :-1] == pytest.approx(np.array([fmr, fnmr]))
    _, low, high, _ = get_eer_values(fmr, fnmr)
    rate = equal_error_rate(trials)
    assert low - 1e-9 <= rate.value <= high + 1e-9
    assert rate.value == pytest.approx(np.maximum(fmr, fnmr).min())
    assert rate.low < rate.value < rate.high


def test_the_match_curve_agrees_with_pyeer():
    scores = score_matrix(0)
    searches = {
        probe: ([own], [(guest, row[guest]) for guest in np.argsort(-row)])
        for probe, (own, row) in enumerate(zip(OWN, scores, strict=True))
    }
    assert match_curve(ranks(scores, OWN), PEOPLE) == pytest.approx(get_cmc_curve(searches, PEOPLE))


def test_a_failed_capture_is_an_error_at_every_threshold():
    scores = (OWN[:, None] == np.arange(PEOPLE)).astype(np.float32)
    assert equal_error_rate(flat(scores)).value == 0
    scores[:12] = np.nan
    assert equal_error_rate(flat(scores)).value == pytest.approx(0.1)
    assert match_curve(ranks(scores, OWN), PEOPLE)[-1] == pytest.approx(0.9)


def test_scores_that_say_nothing_earn_nothing():
    scores = np.zeros((PROBES, PEOPLE), np.float32)
    assert equal_error_rate(flat(scores)).value == 1
    assert set(ranks(scores, OWN)) == {PEOPLE}


def test_errors_of_one_person_leave_more_doubt_than_the_same_errors_spread_out():
    one_person, everyone = share(OWN == 0, OWN), share(np.arange(PROBES) < 10, OWN)
    assert one_person.value == everyone.value
    assert one_person.low == 0 < everyone.low
    assert one_person.high > 1.5 * everyone.high


def test_no_errors_are_not_certainty():
    assert str(share(np.zeros(PROBES, bool), OWN)) == "0% (0 to 3.0)"


def test_intervals_cover_the_true_rate_when_people_differ():
    rng, people = np.random.default_rng(0), np.repeat(np.arange(60), 20)
    estimates = [share(rng.random(len(people)) < rng.beta(1, 4, 60)[people], people) for _ in range(60)]
    assert np.mean([each.low <= 0.2 <= each.high for each in estimates]) >= 0.85
