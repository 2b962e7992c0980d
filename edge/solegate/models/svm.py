"""The paper's method: an SVM for each person whom the model was trained on, all in one graph."""

from collections.abc import Collection, Sequence

import numpy as np

from solegate.arrays import Floats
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

    def describe(self, stride: Stride) -> Floats:
        return self._decide(stride_features(stride)[None]).ravel()

    def template(self, descriptions: Sequence[Floats], names: Collection[str]) -> Floats:
        for name in names:
            if name in self._numbers:
                return np.array([self._numbers[name]], np.float32)
        raise SolegateError("This svm model was not trained on the guest. Add their strides and retrain, or use plda.")

    def query(self, description: Floats) -> Floats:
        return description

    def score(self, queries: Floats, templates: Floats) -> Floats:
        return queries[:, templates[:, 0].astype(np.intp)]
