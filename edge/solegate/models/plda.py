"""The default method: heavy-tailed PLDA on each foot."""

from collections.abc import Collection, Sequence

import numpy as np

from solegate.arrays import Floats
from solegate.mat.features import step_features
from solegate.mat.stride import Stride
from solegate.models.folder import Part
from solegate.models.session import Graph

GRAPH = "mat-plda.onnx"


class Plda:
    def __init__(self, part: Part) -> None:
        self._embed = Graph(part.files[GRAPH])

    def describe(self, stride: Stride) -> Floats:
        return self._embed(np.stack([step_features(step, stride.geometry) for step in stride.steps]))

    def template(self, descriptions: Sequence[Floats], names: Collection[str]) -> Floats:
        return np.mean(descriptions, axis=0).ravel()  # type: ignore[no-any-return]

    def score(self, probes: Sequence[Floats], templates: Floats) -> Floats:
        return self.score_feet(np.mean(probes, axis=0), templates).sum(axis=0)  # type: ignore[no-any-return]

    def score_feet(self, probe: Floats, templates: Floats) -> Floats:
        return score_feet(probe, templates)


def score_feet(probe: Floats, templates: Floats) -> Floats:
    guests = templates.reshape(len(templates), 2, -1)
    distance = ((guests[..., :-1] - probe[:, :-1]) ** 2).sum(axis=2)
    return (np.log(5 + probe[:, -1]) - np.log(5 + distance)).T  # type: ignore[no-any-return]
