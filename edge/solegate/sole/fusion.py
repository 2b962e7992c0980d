"""Several matchers' scores as one: by calibrated evidence, and in the paper's two ways.

Scores are arrays over trials, with NaN where a matcher abstains.
"""

from collections.abc import Mapping

import numpy as np

from solegate.arrays import Floats
from solegate.schema import Strict

# Creases and ridges are particular to one foot, and count in full. The other five mostly measure size and shape, which
# they share with each other and with any look-alike: together they make one matcher, which alone opens no door.
IN_FULL = ("creases", "minutiae")
MAX_OUTLINE_RARITY = 2.0
OUTLINE_MATCHERS = 5
PAPER_MATCHERS = ("eigenfeet", "minutiae", "shape")

Scores = Mapping[str, Floats]


class Scale(Strict):
    """Where one matcher's scores fell for people held out of training."""

    impostor_mean: float
    impostor_spread: float
    genuine_mean: float
    equal_error_score: float

    def rarity(self, scores: Floats) -> Floats:
        """How rarely an impostor reaches each score, as -log10 of the chance. Never negative; 0 for an abstention.

        It assumes a logistic curve, whose tail is heavier than a normal one.
        """
        logit = (scores - self.impostor_mean) / self.impostor_spread * (np.pi / np.sqrt(3))
        return np.asarray(np.logaddexp(0, np.nan_to_num(logit, nan=-np.inf)) / np.log(10), np.float32)

    def percent(self, scores: Floats) -> Floats:
        """Scale scores to the paper's range: 0 for the usual impostor, 100 for the usual guest."""
        span = max(self.genuine_mean - self.impostor_mean, self.impostor_spread)
        return np.asarray(100 * (scores - self.impostor_mean) / span, np.float32).clip(0, 100)


def fuse(scores: Scores, scales: Mapping[str, Scale]) -> Floats:
    """Add the matchers' rarities into one score, with those of the outline capped and averaged.

    A matcher that abstains, or that training never saw work, adds nothing, so it can only make a pass harder.
    """
    rarities = {name: scale.rarity(scores[name]) for name, scale in scales.items()}
    terms = [
        rarity if name in IN_FULL else np.minimum(rarity, MAX_OUTLINE_RARITY) / OUTLINE_MATCHERS
        for name, rarity in rarities.items()
    ]
    return np.asarray(np.sum(terms, axis=0))


def paper_sum(scores: Scores, scales: Mapping[str, Scale]) -> Floats:
    percents = [scales[name].percent(scores[name]) for name in PAPER_MATCHERS if name in scales]
    return np.asarray(np.nansum(percents, axis=0))


def paper_vote(scores: Scores, scales: Mapping[str, Scale]) -> Floats:
    """How many of the three pass their own threshold. Two are a majority."""
    votes = [scores[name] >= scales[name].equal_error_score for name in PAPER_MATCHERS if name in scales]
    return np.asarray(np.sum(votes, axis=0), np.float32)
