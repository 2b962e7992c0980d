"""Probes against a gallery of guests, through the models and the rules that a door uses."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from solegate.access.matching import first_look
from solegate.access.risk import Risks
from solegate.arrays import Floats
from solegate.errors import SolegateError
from solegate.evidence import Evidence, Modality
from solegate.mat.geometry import Geometry
from solegate.mat.stride import Stride
from solegate.models.folder import ModelFolder
from solegate.models.mat import MatModel
from solegate_tools.dataset.captures import Capture
from solegate_tools.display.spreadsheet import as_text

if TYPE_CHECKING:
    from solegate.models.sole import SoleModel


@dataclass(frozen=True)
class Templates:
    mat: Floats | None = None
    sole: bytes | None = None


@dataclass(frozen=True)
class Scores:
    """One probe against the guests who are enrolled with its kind of capture. With none, the capture failed."""

    guests: Sequence[str] = ()
    evidence: Evidence = field(default_factory=lambda: Evidence(np.empty(0, np.float32), np.empty(0, np.float32)))
    matchers: Mapping[str, Floats] = field(default_factory=dict)  # NaN where one abstains

    def column(self, name: str, guests: int) -> Floats:
        """`score`, `rarity` or a matcher. It is all NaN if the capture failed."""
        columns = {"score": self.evidence.score, "rarity": self.evidence.rarity, **self.matchers}
        return columns[name] if self.guests and name in columns else np.full(guests, np.nan, np.float32)


class Recognisers:
    """The parts of a model folder. Asking for one that it lacks raises SolegateError."""

    def __init__(self, folder: ModelFolder) -> None:
        self._folder = folder
        self.geometry = self.mat.geometry if "mat" in folder.parts else Geometry()

    @cached_property
    def mat(self) -> MatModel:
        return MatModel(self._folder)

    @cached_property
    def sole(self) -> "SoleModel":
        from solegate.models.sole import SoleModel

        return SoleModel(self._folder)

    def load(self, modalities: set[Modality]) -> None:
        """Now and once, rather than in every worker. It is an error if the model has none of these parts."""
        for modality in modalities & set(self._folder.parts) or modalities:
            getattr(self, modality)

    def enrol(self, names: Collection[str], captures: Sequence[Capture]) -> Templates:
        held = Capture.of_all(captures)
        if not captures:
            raise SolegateError("None of their files can be used.")
        return Templates(
            self.mat.template(held.strides, names) if held.strides else None,
            self.sole.template(held.soles) if held.soles else None,
        )


class Gallery:
    def __init__(self, recognisers: Recognisers, guests: Mapping[str, Templates]) -> None:
        self._recognisers = recognisers
        walkers = {name: guest.mat for name, guest in guests.items() if guest.mat is not None}
        self._walkers, self._mat_templates = list(walkers), np.array(list(walkers.values()), np.float32)
        self._soles = {name: guest.sole for name, guest in guests.items() if guest.sole is not None}
        self._described: WeakKeyDictionary[Stride, Floats] = WeakKeyDictionary()  # `evaluate` pairs a stride many ways

    def score(self, capture: Capture, *later: Capture) -> Scores:
        """Of a capture's strides the first counts. A later stride of the same attempt is scored jointly with it."""
        if capture.strides:
            probes = [self._describe(walk.strides[0]) for walk in (capture, *later)]
            return Scores(self._walkers, self._recognisers.mat.compare(probes, self._mat_templates))
        sole = self._recognisers.sole
        return Scores(list(self._soles), *sole.compare_fully(sole.describe(capture.soles), list(self._soles.values())))

    def score_feet(self, capture: Capture) -> Floats:
        """(2, guests): the left foot alone, and the right."""
        return self._recognisers.mat.compare_feet(self._describe(capture.strides[0]), self._mat_templates)

    def _describe(self, stride: Stride) -> Floats:
        if stride not in self._described:
            self._described[stride] = self._recognisers.mat.describe(stride)
        return self._described[stride]


def matcher_columns(scans: bool) -> tuple[str, ...]:
    if not scans:
        return ()
    from solegate.models.sole import COLUMNS

    return COLUMNS


def score_table(
    probes: Mapping[str, Scores], guests: Iterable[str], risks: Risks, matchers: Sequence[str] = ()
) -> Iterator[Sequence[str]]:
    """The header, then a row for every probe and guest."""
    yield ["probe", "guest", "score", "verify", "identify", "rarity", *matchers]
    labels = {guest: as_text(guest) for guest in guests}
    failed = ["", "0", "0", "", *("" for _ in matchers)]
    for probe, scores in probes.items():
        columns = [
            _numbers(scores.evidence.score),
            *(np.where(opens, "1", "0").tolist() for opens in first_look(scores.evidence, risks)),
            _numbers(scores.evidence.rarity),
            *(_numbers(scores.column(matcher, len(scores.guests))) for matcher in matchers),
        ]
        cells = dict(zip(scores.guests, zip(*columns, strict=True), strict=True))
        probe_label = as_text(probe)
        yield from ([probe_label, label, *cells.get(guest, failed)] for guest, label in labels.items())


def _numbers(values: Floats) -> list[str]:
    return [f"{value:.7g}" if value == value else "" for value in values.tolist()]
