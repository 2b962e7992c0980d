"""The two models behind one face, for the work that treats a stored stride and a stored scan alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Floats
from solegate.config import Config
from solegate.evidence import Modality
from solegate.mat.stride import Stride
from solegate.models.folder import ModelFolder, read_model
from solegate.models.mat import MatModel
from solegate.packing import pack, unpack

if TYPE_CHECKING:
    from solegate.models.sole import SoleModel
    from solegate.sole.sole import Sole


@dataclass(frozen=True)
class StrideRecogniser:
    model: MatModel

    def template(self, captures: Sequence[bytes], names: Collection[str]) -> bytes:
        return self.model.template([Stride.from_bytes(capture) for capture in captures], names).astype("<f4").tobytes()

    def row(self, template: bytes) -> Floats:
        return np.frombuffer(template, "<f4")

    def rarity(self, capture: bytes, templates: NDArray[Any] | Sequence[Any]) -> Floats:
        return self.model.compare([self.model.describe(Stride.from_bytes(capture))], np.asarray(templates)).rarity


@dataclass(frozen=True)
class ScanRecogniser:
    model: "SoleModel"

    def template(self, captures: Sequence[bytes], names: Collection[str]) -> bytes:
        return self.model.template([sole for capture in captures for sole in unpack_soles(capture)])

    def row(self, template: bytes) -> bytes:
        return template

    def rarity(self, capture: bytes, templates: NDArray[Any] | Sequence[Any]) -> Floats:
        return self.model.search(self.model.describe(unpack_soles(capture)), list(templates)).rarity


Recogniser = StrideRecogniser | ScanRecogniser


@dataclass(frozen=True)
class Recognisers:
    """The parts of a model that this unit has a sensor for."""

    folder: ModelFolder | None = None
    mat: MatModel | None = None
    sole: "SoleModel | None" = None

    @property
    def version(self) -> str | None:
        return self.folder.version if self.folder else None

    @property
    def simulated(self) -> bool:
        return any(model.simulated for model in (self.mat, self.sole) if model)

    @property
    def subjects(self) -> set[str]:
        parts = self.folder.parts.values() if self.folder else ()
        return {subject for part in parts for subject in part.subjects}

    def by_modality(self) -> dict[Modality, Recogniser]:
        recognisers: dict[Modality, Recogniser] = {}
        if self.mat:
            recognisers["mat"] = StrideRecogniser(self.mat)
        if self.sole:
            recognisers["sole"] = ScanRecogniser(self.sole)
        return recognisers


def load_recognisers(config: Config) -> Recognisers:
    """Only the parts that this unit has a sensor for."""
    if config.model is None:
        return Recognisers()
    folder, mat, sole = read_model(config.model), None, None
    if config.mat and "mat" in folder.parts:
        mat = MatModel(folder)
        mat.check_geometry(config.geometry)
    if config.scanner and "sole" in folder.parts:
        from solegate.models.sole import SoleModel

        sole = SoleModel(folder)
    return Recognisers(folder, mat, sole)


def pack_soles(soles: Sequence["Sole"]) -> bytes:
    """The feet of one scan, as one capture."""
    return pack(sole.to_bytes() for sole in soles)


def unpack_soles(capture: bytes) -> list["Sole"]:
    from solegate.sole.sole import Sole  # a unit with no scanner is spared OpenCV

    return [Sole.from_bytes(sole) for sole in unpack(capture)]
