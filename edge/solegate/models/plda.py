"""The default method: heavy-tailed PLDA. A new guest needs no training.

A foot scores by how near it lies to the guest's, against how far both lie from the average person's: it means little
to resemble someone who resembles everyone. Distances count by their logarithm, as under Student's t, so one odd step
cannot outweigh a good one.
"""

from collections.abc import Collection, Sequence
from enum import IntEnum

import numpy as np

from solegate.arrays import Floats
from solegate.errors import PoorCapture
from solegate.mat.features import Features
from solegate.mat.stride import Stride
from solegate.models.folder import Part
from solegate.models.repair import REPAIR_GRAPH, repaired_prints
from solegate.models.session import Graph

PLDA_GRAPH = "mat-plda.onnx"
USUAL_STRIDES = 5  # the enrolment that scores are calibrated for

# Squared distances are in units of a typical foot's from the average person's.
NEAR = 0.07  # what is added to each, so that no match is infinitely good
USUAL_SCATTER = 0.3  # steps that lie this near the mean of an enrolment count much alike
MAX_CREDIT = 8  # an odder foot earns no more for it
UNFAMILIAR = 12  # a stride that lies this far out is refused, unless the model's card has a limit of its own
PROBE_CREDIT, GUEST_CREDIT = 0.84, 0.12  # for being unusual. Fitted by logistic regression on real feet.


class View(IntEnum):
    """The views in a description, which is (views, 2 feet, dimensions). Each is linear, so strides can be averaged."""

    PROBE = 0  # where the foot lies, scaled by how much one person's steps differ
    GUEST = 1  # where a guest who enrolled with it is expected, on the same scale
    PROBE_ODDITY = 2  # scaled by how much all people's steps differ
    GUEST_ODDITY = 3  # scaled by how much their enrolments differ


class Plda:
    def __init__(self, part: Part) -> None:
        self._features = Features(**part.details.get("features", {}))
        self._unfamiliar = float(part.details.get("unfamiliar", UNFAMILIAR))
        self._repair = Graph(part.files[REPAIR_GRAPH])
        self._project = Graph(part.files[PLDA_GRAPH])

    def describe(self, stride: Stride) -> Floats:
        prints = repaired_prints(stride.steps, stride.geometry, self._repair)
        description = self._project(self._features.measure(prints))
        if not _squared(description[View.PROBE_ODDITY]).mean() < self._unfamiliar:
            raise PoorCapture("unfamiliar", "This is like no barefoot stride that the model was trained on.")
        return description

    def template(self, descriptions: Sequence[Floats], names: Collection[str]) -> Floats:
        return make_template(np.array(descriptions))

    def query(self, description: Floats) -> Floats:
        return make_queries(description).ravel()

    def score(self, queries: Floats, templates: Floats) -> Floats:
        left, right = score_feet(queries, templates)
        return np.asarray(left + right)


def make_template(descriptions: Floats) -> Floats:
    """A guest's template. It holds, for each foot, where it is expected, the square of that, and its credit."""
    views = _robust_mean(descriptions)
    credit = GUEST_CREDIT * _credit(views[View.GUEST_ODDITY])
    return np.column_stack([views[View.GUEST], _squared(views[View.GUEST]), credit]).ravel()


def make_queries(descriptions: Floats) -> Floats:
    """What scoring needs of one description or of many. For each foot: where it lies, and its credit."""
    credit = PROBE_CREDIT * _credit(descriptions[..., View.PROBE_ODDITY, :, :])
    return np.concatenate([descriptions[..., View.PROBE, :, :], credit[..., None]], axis=-1)


def score_feet(queries: Floats, templates: Floats) -> Floats:
    """Score each foot of each query against each guest, as (2 feet, queries, guests).

    The distance is multiplied out, so that the gallery is read once and never copied.
    """
    guests = templates.reshape(len(templates), 2, -1).transpose(1, 2, 0)
    expected, square, credit = guests[:, :-2], guests[:, None, -2], guests[:, None, -1]
    feet = queries.reshape(len(queries), 2, -1).swapaxes(0, 1)
    place, own_credit = feet[..., :-1], feet[..., -1:]
    scores: Floats = (-2 * place) @ expected
    scores += square
    scores += (NEAR + _squared(place))[..., None]
    np.subtract(credit, np.log(scores, out=scores), out=scores)
    scores += own_credit
    return scores


def _robust_mean(descriptions: Floats) -> Floats:
    """Average the descriptions, giving less weight to steps far from the others. First strides are often halting."""
    mean: Floats = descriptions.mean(axis=0)
    for _ in range(2):
        weight = 1 / (USUAL_SCATTER + _squared(descriptions[:, View.PROBE] - mean[View.PROBE]))[:, None, :, None]
        mean = (weight * descriptions).sum(axis=0) / weight.sum(axis=0)
    return mean


def _credit(oddity: Floats) -> Floats:
    return np.asarray(np.log(NEAR + np.minimum(_squared(oddity), MAX_CREDIT)))


def _squared(vectors: Floats) -> Floats:
    return np.asarray(np.vecdot(vectors, vectors))
