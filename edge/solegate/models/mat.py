"""The mat's recogniser, whichever method its model holds."""

from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import Literal, Protocol

import numpy as np
from pydantic import BaseModel, ValidationError

from solegate.arrays import Floats, Packed
from solegate.errors import PoorCapture, SolegateError
from solegate.evidence import Evidence
from solegate.mat.geometry import Geometry
from solegate.mat.stride import Stride
from solegate.models.calibration import Calibration
from solegate.models.folder import ModelFolder, Part
from solegate.models.plda import Plda, score_feet
from solegate.models.svm import Svm

MethodName = Literal["plda", "svm"]
TEMPLATE_LAYOUT = 2  # it is part of the digest, so no release reads a cached template that another laid out


class Method(Protocol):
    def describe(self, strides: Sequence[Stride]) -> list[Floats | None]: ...

    def templates(self, descriptions: Floats, names: Sequence[Collection[str]]) -> Packed: ...

    def queries(self, descriptions: Floats) -> Floats: ...

    def score(self, queries: Floats, templates: Packed) -> Floats: ...


_METHODS: dict[MethodName, Callable[[Part], Method]] = {"plda": Plda, "svm": Svm}


class MatDetails(BaseModel):
    """What the model's card says of every method. A method adds keys of its own."""

    method: MethodName
    geometry: Geometry
    calibration: Calibration
    joint_calibration: Calibration  # of two strides scored together


class MatModel:
    """Describes strides, makes guests' templates and compares the two. It never changes, so any thread may call it."""

    def __init__(self, folder: ModelFolder) -> None:
        if "mat" not in folder.parts:
            raise SolegateError(f"{folder.path} knows no strides. Train it on a manifest that lists mat recordings.")
        part = folder.parts["mat"]
        try:
            details = MatDetails.model_validate(part.details)
            self._method = _METHODS[details.method](part)
        except (ValidationError, KeyError, TypeError):
            raise SolegateError(f"{folder.path} is damaged or from another version. Train it again.") from None
        self._path = folder.path
        self._calibrations = {1: details.calibration, 2: details.joint_calibration}
        self.method = details.method
        self.geometry = details.geometry
        self.calibration = details.calibration
        self.digest = f"{part.digest}-{TEMPLATE_LAYOUT}"
        self.simulated = part.simulated
        self.subjects = part.subjects

    def describe(self, stride: Stride) -> Floats:
        """Turn a stride into a probe for `compare`. Raises PoorCapture if the stride is not of two bare feet."""
        (description,) = self._describe([stride])
        if description is None:
            raise PoorCapture("unfamiliar", "This is like no barefoot stride that the model was trained on.")
        return description

    def describe_usable(self, guests: Sequence[Sequence[Stride]]) -> list[list[Floats]]:
        """Describe those of each guest's strides that the model can use. Raises PoorCapture if a guest has none."""
        described = iter(self._describe([stride for own in guests for stride in own]))
        usable = [[each for each in islice(described, len(own)) if each is not None] for own in guests]
        if not all(usable):
            raise PoorCapture(
                "unfamiliar", "The model can use none of the guest's strides. Enrol them again, barefoot."
            )
        return usable

    def template(self, strides: Sequence[Stride], names: Collection[str]) -> Packed:
        """A guest's row of the gallery, from those strides that the model can use.

        Only `svm` needs `names`, to find the guest among those whom it was trained on.
        """
        return np.asarray(self.templates(np.array(self.describe_usable([strides])), [names])[0])

    def templates(self, descriptions: Floats, names: Sequence[Collection[str]]) -> Packed:
        """The rows of guests who have equally many strides, from (guests, strides, description)."""
        return self._method.templates(descriptions, names)

    def queries(self, attempts: Floats) -> Floats:
        """What scoring needs of (attempts, strides, description). An attempt's strides are scored together."""
        return self._method.queries(attempts[:, 0] if attempts.shape[1] == 1 else attempts.mean(axis=1))

    def compare_queries(self, queries: Floats, templates: Packed, strides: int) -> Evidence:
        """Score many queries, each of so many strides, as (queries, guests)."""
        scores = self._method.score(queries, templates) if len(templates) else np.empty((len(queries), 0), np.float32)
        return self._calibrations[strides].evidence(scores)

    def compare(self, probes: Sequence[Floats], templates: Packed) -> Evidence:
        """Score one stride, or two of one attempt, against each guest. No guest's score depends on another's."""
        evidence = self.compare_queries(self.queries(np.array([probes])), templates, len(probes))
        return Evidence(evidence.score[0], evidence.rarity[0])

    def compare_feet(self, probe: Floats, templates: Packed) -> Floats:
        """(2, guests): what the left and the right foot score alone. These scores are not calibrated."""
        if not isinstance(self._method, Plda):
            raise SolegateError(f"The {self.method} method scores only whole strides. Use plda.")
        return score_feet(self.queries(probe[None, None]), templates)[:, 0]

    def share_admitted(self, rarity: float, strides: int = 1) -> float:
        """The share of guests expected to reach this rarity with one stride, or with two scored jointly."""
        return self._calibrations[strides].share_admitted(rarity)

    def check_geometry(self, geometry: Geometry) -> None:
        """Raise unless the sensors lie as on the model's mat. Strides are forces, so their sampling does not matter."""
        if differences := [
            f"{name} {getattr(self.geometry, name)}, not {getattr(geometry, name)}"
            for name in ("columns", "rows", "pitch_mm", "disc_mm", "spacing_mm", "only")
            if getattr(self.geometry, name) != getattr(geometry, name)
        ]:
            raise SolegateError(
                f"{self._path} is for another mat ({'; '.join(differences)}). "
                "Train a model on this mat, and enrol guests on it."
            )

    def _describe(self, strides: Sequence[Stride]) -> list[Floats | None]:
        """Describe strides all at once, which is many times quicker than one by one. An unfamiliar one gives None."""
        for stride in {id(each.geometry): each for each in strides}.values():
            self.check_geometry(stride.geometry)
        return self._method.describe(strides) if strides else []
