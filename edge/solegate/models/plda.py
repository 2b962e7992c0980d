"""The default method: heavy-tailed PLDA. A new guest needs no training.

A foot scores by how near it lies to the guest's, against how far both lie from the average person's: it means little
to resemble someone who resembles everyone. Distances count by their logarithm, as under Student's t, so one odd step
cannot outweigh a good one.
"""

from collections.abc import Collection, Sequence
from enum import IntEnum

import numpy as np

from solegate.arrays import Floats, Packed
from solegate.kernel.distances import distances, pack_points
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

    def describe(self, strides: Sequence[Stride]) -> list[Floats | None]:
        steps = [step for stride in strides for step in stride.steps]
        features = self._features.measure(repaired_prints(steps, strides[0].geometry, self._repair))
        descriptions = self._project.map(features.reshape(len(strides), 2, -1))
        familiar = _squared(descriptions[:, View.PROBE_ODDITY]).sum(axis=1) < 2 * self._unfamiliar
        return [each if is_familiar else None for each, is_familiar in zip(descriptions, familiar, strict=True)]

    def templates(self, descriptions: Floats, names: Sequence[Collection[str]]) -> Packed:
        return make_template(descriptions)

    def queries(self, descriptions: Floats) -> Floats:
        return make_queries(descriptions).reshape(len(descriptions), -1)

    def score(self, queries: Floats, templates: Packed) -> Floats:
        left, right = score_feet(queries, templates)
        return np.asarray(left + right)


def make_template(descriptions: Floats) -> Packed:
    """A guest's template from (strides, description), or those of many from (guests, strides, description).

    It holds, for each foot, where it is expected and its credit.
    """
    views = _robust_mean(descriptions)
    credit = GUEST_CREDIT * _credit(views[..., View.GUEST_ODDITY, :, :])
    feet = pack_points(views[..., View.GUEST, :, :], np.exp(-credit))
    return feet.reshape(*feet.shape[:-2], -1)


def make_queries(descriptions: Floats) -> Floats:
    """What scoring needs of one description or of many. For each foot: where it lies, and its credit."""
    credit = PROBE_CREDIT * _credit(descriptions[..., View.PROBE_ODDITY, :, :])
    return np.concatenate([descriptions[..., View.PROBE, :, :], credit[..., None]], axis=-1)


def score_feet(queries: Floats, templates: Packed) -> Floats:
    """Score each foot of each query against each guest, as (2 feet, queries, guests).

    A score is both credits less the logarithm of the distance. The kernel takes the credits as factors of the distance.
    """
    feet = queries.reshape(len(queries), 2, -1).swapaxes(0, 1)
    scores = distances(feet[..., :-1], np.exp(-feet[..., -1]), templates.reshape(len(templates), 2, -1), NEAR)
    return np.asarray(np.negative(np.log(scores, out=scores), out=scores))


def _robust_mean(descriptions: Floats) -> Floats:
    """Average the descriptions, giving less weight to steps far from the others. First strides are often halting."""
    places = descriptions[..., View.PROBE, :, :]
    shares = np.full(places.shape[:-1], 1 / places.shape[-3], np.float32)
    for _ in range(2):
        centre = np.einsum("...sf,...sfd->...fd", shares, places)
        weights = 1 / (USUAL_SCATTER + _squared(places - centre[..., None, :, :]))
        shares = weights / weights.sum(axis=-2, keepdims=True)
    return np.asarray(np.einsum("...sf,...svfd->...vfd", shares, descriptions))


def _credit(oddity: Floats) -> Floats:
    return np.asarray(np.log(NEAR + np.minimum(_squared(oddity), MAX_CREDIT)))


def _squared(vectors: Floats) -> Floats:
    return np.asarray(np.vecdot(vectors, vectors))
