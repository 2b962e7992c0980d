import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from solegate.recognition.correction import Correction, ImpostorTrials, fit_correction

EVERY_RARITY = np.linspace(0, 12, 241, dtype=np.float32)


def rarities_of(shift, spread=1.0, count=400_000):
    """What the model says of impostors who score so many deviations higher than it expects."""
    deviations = shift + spread * norm.ppf((np.arange(count) + 0.5) / count)
    return np.float32(-norm.logsf(deviations) / math.log(10)).clip(0, 12)


def fitted(rarities, guests):
    trials = ImpostorTrials()
    trials.add(rarities)
    return fit_correction(trials, math.comb(guests, 2))


@pytest.mark.parametrize("guests", [20, 200, 900])
@pytest.mark.parametrize("shift", [0.3, 1])
def test_the_stated_risk_holds_for_guests_who_are_more_alike_than_the_model_expects(guests, shift):
    rarities = rarities_of(shift)
    corrected = fitted(rarities, guests).apply(rarities)
    for rarity in (2, 3, 4):
        assert np.mean(rarities >= rarity) > 2 * 10**-rarity
        assert 0.25 * 10**-rarity < np.mean(corrected >= rarity) <= 1.02 * 10**-rarity


def test_a_gallery_that_fits_costs_next_to_nothing_and_one_that_is_easier_lowers_no_threshold():
    assert fitted(rarities_of(0), 200).needed(5) == pytest.approx(5, abs=0.1)
    assert fitted(rarities_of(-0.5), 200) == Correction()


def test_a_large_gallery_follows_its_lookalikes_where_the_bulk_is_as_expected():
    rarities = rarities_of(0)
    rarities[:200] = 7  # one trial in 2,000
    correction = fitted(rarities, 900)
    assert correction.needed(2) < 2.1 and correction.needed(4) >= 7


@pytest.mark.parametrize("guests", [0, 1, 5])
def test_a_few_guests_leave_the_model_as_it_is(guests):
    assert fitted(rarities_of(1), guests) == Correction()


@given(st.lists(st.floats(0, 12, width=32), min_size=1, max_size=50), st.integers(2, 100_000))
def test_a_correction_keeps_the_order_and_never_makes_a_match_rarer(rarities, guests):
    corrected = fitted(np.float32(rarities), guests).apply(EVERY_RARITY)
    assert (np.diff(corrected) >= -1e-5).all() and (corrected <= EVERY_RARITY + 1e-4).all() and corrected.min() >= 0
