"""Each disc's gain against the others', from many guests' steps. All gains here are logarithms."""

import numpy as np

from solegate.arrays import Doubles, Indices

# Measured on real steps, on the default mat.
_TOUCH_NOISE = 0.5  # of one comparison of weight 1
_BIAS = 0.06  # that no number of them averages away
# In weights. A disc in the middle of the path gains about 0.5 from a stride.
_LASTING, _RECENT = 100, 6
_CHANGED = 0.55  # between the recent and the lasting mean: 3.5 standard errors
_OUTLYING = 3  # standard errors
_LIMITS = np.log([0.25, 3])


class Gains:
    """Keeps a lasting and a recent mean for each disc. Where the two part, the disc was changed, and starts afresh.

    Arrays are (mats, sensors).
    """

    def __init__(self, mean: Doubles, weight: Doubles) -> None:
        self.mean, self.weight = mean, weight
        self._recent = mean.copy()

    def note(self, gain: Doubles, weight: Doubles) -> None:
        self.weight = np.minimum(self.weight + weight, _LASTING)
        for mean, memory in ((self.mean, self.weight), (self._recent, np.minimum(self.weight, _RECENT))):
            mean += (gain - mean) * np.minimum(weight / np.maximum(memory, 1e-9), 1)
        changed = abs(self._recent - self.mean) > _CHANGED
        self.mean[changed], self.weight[changed] = self._recent[changed], _RECENT

    def forget(self, channels: Indices) -> None:
        self.mean.flat[channels] = self._recent.flat[channels] = self.weight.flat[channels] = 0

    def believed(self) -> Doubles:
        """The gains, drawn towards the middle by as much as noise explains of their differences.

        So even discs are left alone. One disc that stands far out is believed whatever the others do.
        """
        if not self.weight.any():
            return np.zeros_like(self.mean)
        apart = self.mean - np.average(self.mean, weights=self.weight)
        noise = _TOUCH_NOISE**2 / np.maximum(self.weight, 1e-6) + _BIAS**2
        variety = max(np.average(apart**2 - noise, weights=noise**-2), 0)
        expected = np.maximum(variety, apart**2 - _OUTLYING**2 * noise)
        return np.asarray((apart * expected / (expected + noise)).clip(*_LIMITS))
