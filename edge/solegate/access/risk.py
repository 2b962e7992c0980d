"""From the risks that an operator states to the rarity that a capture must reach."""

import math
from typing import ClassVar

from pydantic import Field

from solegate.schema import Strict

# An attempt is looked at up to four times: two strides, a quick scan and the ball. The shares add up to one, so the
# attempt as a whole keeps to the stated risk however the looks are correlated.
SHARES = (0.7, 0.2, 0.07, 0.03)
# On a lane the first two are whole walks. Few can walk again in a queue, so the first gets more.
LANE_SHARES = (0.85, 0.1, 0.035, 0.015)
# A walk with two strides divides its share again. The first alone only opens the door a second sooner, and the second
# alone is for a guest who was paired with another person's stride. On real feet, at the threshold for 2,000 guests,
# each tenth that was taken from the joint look refused one or two more of a hundred.
FIRST_ALONE, SECOND_ALONE, BOTH_STRIDES = 0.07, 0.03, 0.9


class Risks(Strict):
    shares: ClassVar[tuple[float, ...]] = SHARES

    impostor_percent: float = Field(0.1, gt=0, le=10)  # of impostors pass with another guest's claim
    stranger_percent: float = Field(1, gt=0, le=10)  # of strangers pass with no claim

    def needed_with_claim(self, look: int = 0) -> float:
        return -math.log10(self.shares[look] * self.impostor_percent / 100)

    def needed_among(self, guests: int, look: int = 0) -> float:
        """The rarity that a capture must reach with no claim. A stranger has one chance for each guest."""
        return -math.log10(self.shares[look] * self.stranger_percent / 100 / max(guests, 1))

    def on_lane(self) -> "Risks":
        """The same risks, shared out as on a lane."""
        return _LaneRisks(**dict(self))

    def needed_on_lane(self, guests: int) -> float:
        """The rarity that the two strides of a first walk must reach together, with no claim."""
        return self.on_lane().needed_among(guests) - math.log10(BOTH_STRIDES)


class _LaneRisks(Risks):
    shares = LANE_SHARES
