"""The paper's method: an SVM for each person whom the model was trained on, all in one graph."""

from collections.abc import Collection, Sequence

import numpy as np

from solegate.arrays import Floats, Packed
from solegate.errors import SolegateError
from solegate.mat.paper import stride_features
from solegate.mat.stride import Stride
from solegate.models.folder import Part
from solegate.models.session import Graph

GRAPH = "mat-svm.onnx"


class Svm:
    """Scores strides with one SVM for each person.

    A stride's description is the answer of every SVM, and a guest's template is the index of their own SVM.
    """

    def __init__(self, part: Part) -> None:
        self._decide = Graph(part.files[GRAPH])
        self._numbers = {subject: number for number, subject in enumerate(part.subjects)}

    def describe(self, strides: Sequence[Stride]) -> list[Floats | None]:
        return [self._decide(stride_features(stride)[None]).ravel() for stride in strides]

    def templates(self, descriptions: Floats, names: Sequence[Collection[str]]) -> Packed:
        return np.array([[self._number_of(own)] for own in names], "<i4").view(np.int8)

    def queries(self, descriptions: Floats) -> Floats:
        return descriptions

    def score(self, queries: Floats, templates: Packed) -> Floats:
        return queries[:, templates.view("<i4")[:, 0]]

    def _number_of(self, names: Collection[str]) -> int:
        for name in names:
            if name in self._numbers:
                return self._numbers[name]
        raise SolegateError("This svm model was not trained on the guest. Add their strides and retrain, or use plda.")
