"""From the risks that an operator states to the rarity that a capture must reach."""

import math

from pydantic import Field

from solegate.schema import Strict

# An attempt is looked at up to four times: two strides, a quick scan and the ball. The shares add up to one, so the
# attempt as a whole keeps to the stated risk however the looks are correlated.
SHARES = (0.7, 0.2, 0.07, 0.03)


class Risks(Strict):
    impostor_percent: float = Field(0.1, gt=0, le=10)  # of impostors pass with another guest's claim
    stranger_percent: float = Field(1, gt=0, le=10)  # of strangers pass with no claim

    def needed_with_claim(self, look: int = 0) -> float:
        return -math.log10(SHARES[look] * self.impostor_percent / 100)

    def needed_among(self, guests: int, look: int = 0) -> float:
        """The rarity that a capture must reach with no claim. A stranger has one chance for each guest."""
        return -math.log10(SHARES[look] * self.stranger_percent / 100 / max(guests, 1))
