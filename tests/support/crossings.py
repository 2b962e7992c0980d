"""Running the detector over simulated samples."""

import numpy as np

from solegate.mat.detection import Detector
from solegate.mat.geometry import Geometry
from solegate.mat.stream import Block, Gap


def detect(*parts, geometry=None, detector=None):
    """The crossings in a stream of counts, blocks and gaps."""
    detector = detector or Detector(geometry or Geometry())
    samples = [part if isinstance(part, Block | Gap) else Block(part) for part in parts]
    return [crossing for each in samples for crossing in detector.feed(each)] + detector.finish()


def outcomes(crossings):
    return [(crossing.direction, crossing.flaw) for crossing in crossings]


def force_error(stride, treads, door):
    """The largest error in any sensor's impulse, as a share of the largest impulse."""
    measured = np.array([step.force_n.sum(axis=0) for step in stride.steps])
    pressed = np.array([tread.on_mat(mat, door.geometry).sum(axis=0) for mat, tread in enumerate(treads)])
    return abs(measured - pressed * door.gain.reshape(2, -1)).max() / pressed.max()
