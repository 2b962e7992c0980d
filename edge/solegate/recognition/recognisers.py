"""The two models behind one interface, for the work that treats a stored stride and a stored scan alike."""

from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from solegate.arrays import Floats, Packed
from solegate.config import Config
from solegate.evidence import MODALITIES, Modality
from solegate.mat.geometry import Geometry
from solegate.mat.stride import Stride
from solegate.models.folder import ModelFolder, read_model
from solegate.models.mat import MatModel
from solegate.packing import pack, unpack

if TYPE_CHECKING:
    from solegate.models.sole import SoleModel
    from solegate.sole.sole import Sole

SAMPLED_STRIDES = 3  # the fewest that an enrolment has


@dataclass(frozen=True)
class StrideRecogniser:
    """Makes and compares stride templates. Each holds a row of the gallery, and samples to try on other guests."""

    model: MatModel
    is_quick: ClassVar = True  # one guest can be tried against all the others while the door waits

    def template(self, captures: Sequence[bytes], names: Collection[str]) -> bytes:
        return self.templates([captures], [names])[0]

    def template_of(self, strides: Sequence[Stride], names: Collection[str]) -> bytes:
        return self._templates_of([strides], [names])[0]

    def templates(self, captures: Sequence[Sequence[bytes]], names: Sequence[Collection[str]]) -> list[bytes]:
        """The templates of many guests at once. It raises if it would for any one of them."""
        return self._templates_of([[Stride.from_bytes(each) for each in own] for own in captures], names)

    def row(self, template: bytes) -> Packed:
        return np.frombuffer(unpack(template)[0], np.int8)

    def samples(self, template: bytes) -> bytes:
        return unpack(template)[1]

    def try_samples(self, samples: Sequence[bytes], templates: NDArray[Any]) -> tuple[Floats, Floats | None]:
        """The rarities of single strides, as (samples, strides, guests), and of two together."""
        queries = np.frombuffer(b"".join(samples), "<f2").astype(np.float32)
        queries = queries.reshape(len(samples), SAMPLED_STRIDES + 1, -1)
        single = self.model.compare_queries(np.concatenate(queries[:, :-1]), templates, strides=1).rarity
        joint = self.model.compare_queries(queries[:, -1], templates, strides=2).rarity
        return single.reshape(len(samples), SAMPLED_STRIDES, -1), joint

    def rarity(self, capture: bytes, templates: NDArray[Any] | Sequence[Any]) -> Floats:
        return self.model.compare([self.model.describe(Stride.from_bytes(capture))], np.asarray(templates)).rarity

    def _templates_of(self, strides: Sequence[Sequence[Stride]], names: Sequence[Collection[str]]) -> list[bytes]:
        described, made = self.model.describe_usable(strides), dict[int, bytes]()
        for count in set(map(len, described)):
            guests = [number for number, own in enumerate(described) if len(own) == count]
            descriptions = np.array([described[number] for number in guests])
            rows = self.model.templates(descriptions, [names[number] for number in guests])
            attempts = [*(descriptions[:, n % count, None] for n in range(SAMPLED_STRIDES)), descriptions[:, :2]]
            samples = np.stack([self.model.queries(attempt) for attempt in attempts], axis=1, dtype="<f2")
            for number, row, own in zip(guests, rows, samples, strict=True):
                made[number] = pack([row.tobytes(), own.tobytes()])
        return [made[number] for number in range(len(described))]


@dataclass(frozen=True)
class ScanRecogniser:
    model: "SoleModel"
    is_quick: ClassVar = False

    def template(self, captures: Sequence[bytes], names: Collection[str]) -> bytes:
        return self.model.template([sole for capture in captures for sole in unpack_soles(capture)])

    def templates(self, captures: Sequence[Sequence[bytes]], names: Sequence[Collection[str]]) -> list[bytes]:
        return list(map(self.template, captures, names))

    def row(self, template: bytes) -> bytes:
        return template

    def samples(self, template: bytes) -> bytes:
        return template

    def try_samples(self, samples: Sequence[bytes], templates: NDArray[Any]) -> tuple[Floats, Floats | None]:
        """The rarities of each guest's last scans, as (samples, 1, guests). Only a search's finalists are above 0."""
        guests = list(templates)
        return np.array([[self.model.search(self.model.probe_of(own), guests).rarity] for own in samples]), None

    def rarity(self, capture: bytes, templates: NDArray[Any] | Sequence[Any]) -> Floats:
        return self.model.search(self.model.describe(unpack_soles(capture)), list(templates)).rarity


Recogniser = StrideRecogniser | ScanRecogniser


class Recognisers:
    """The parts of a model, each loaded when it is first used. Using one that it lacks raises SolegateError."""

    def __init__(self, folder: ModelFolder | None = None, wanted: Collection[Modality] = MODALITIES) -> None:
        self.folder = folder
        self.modalities = frozenset(modality for modality in wanted if folder and modality in folder.parts)

    @cached_property
    def mat(self) -> MatModel:
        assert self.folder
        return MatModel(self.folder)

    @cached_property
    def sole(self) -> "SoleModel":
        from solegate.models.sole import SoleModel  # a unit with no scanner is spared OpenCV

        assert self.folder
        return SoleModel(self.folder)

    @property
    def geometry(self) -> Geometry:
        return self.mat.geometry if "mat" in self.modalities else Geometry()

    @property
    def version(self) -> str | None:
        return self.folder.version if self.folder else None

    @property
    def simulated(self) -> bool:
        return any(self.folder.parts[modality].simulated for modality in self.modalities if self.folder)

    @property
    def subjects(self) -> set[str]:
        parts = self.folder.parts.values() if self.folder else ()
        return {subject for part in parts for subject in part.subjects}

    def of(self, modality: Modality) -> Recogniser:
        return StrideRecogniser(self.mat) if modality == "mat" else ScanRecogniser(self.sole)

    def load(self, wanted: Set[Modality]) -> None:
        """Load these parts now, rather than in every worker. It is an error if the model has none of them."""
        for modality in wanted & self.modalities or wanted:
            self.of(modality)


def load_recognisers(config: Config) -> Recognisers:
    """Load a unit's installed model. `delivered.load_running` loads the one that it runs."""
    return recognisers_of(config, read_model(config.model) if config.model else None)


def recognisers_of(config: Config, folder: ModelFolder | None) -> Recognisers:
    """Load and check the parts of a model that the unit has a sensor for."""
    sensors: dict[Modality, object] = {"mat": config.mat, "sole": config.scanner}
    recognisers = Recognisers(folder, [modality for modality, sensor in sensors.items() if sensor])
    recognisers.load(recognisers.modalities)
    if "mat" in recognisers.modalities:
        recognisers.mat.check_geometry(config.geometry)
    return recognisers


def pack_soles(soles: Sequence["Sole"]) -> bytes:
    """The feet of one scan, as one capture."""
    return pack(sole.to_bytes() for sole in soles)


def unpack_soles(capture: bytes) -> list["Sole"]:
    from solegate.sole.sole import Sole

    return [Sole.from_bytes(sole) for sole in unpack(capture)]
