"""Probes against a gallery of guests, through the models and the rules that a door uses."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from solegate.access.matching import first_look, two_strides, whole_walk
from solegate.access.risk import Risks
from solegate.arrays import Floats
from solegate.errors import PoorCapture, SolegateError
from solegate.evidence import Evidence, Modality
from solegate.mat.stride import Stride
from solegate.recognition.calibrated import CalibratedGallery
from solegate.recognition.looks import look_at_scan, look_at_stride
from solegate.recognition.recognisers import Recognisers, StrideRecogniser
from solegate_tools.dataset.captures import Capture
from solegate_tools.display.spreadsheet import as_text

if TYPE_CHECKING:
    from solegate.sole.sole import Sole

Templates = dict[Modality, bytes]


@dataclass(frozen=True)
class Scores:
    """One probe against the guests who are enrolled with its kind of capture. With none, the capture failed."""

    guests: Sequence[str] = ()
    evidence: Evidence = field(default_factory=lambda: Evidence(np.empty(0, np.float32), np.empty(0, np.float32)))
    matchers: Mapping[str, Floats] = field(default_factory=dict)  # NaN where one abstains
    on_lane: bool = False

    def column(self, name: str, guests: int) -> Floats:
        """The values of `score`, `rarity` or a matcher. They are all NaN if the capture failed."""
        columns = {"score": self.evidence.score, "rarity": self.evidence.rarity, **self.matchers}
        return columns[name] if self.guests and name in columns else np.full(guests, np.nan, np.float32)


def make_templates(recognisers: Recognisers, names: Collection[str], captures: Sequence[Capture]) -> Templates:
    held = Capture.of_all(captures)
    if not captures:
        raise SolegateError("None of their files can be used.")
    templates: Templates = {}
    if held.strides:
        templates["mat"] = StrideRecogniser(recognisers.mat).template_of(held.strides, names)
    if held.soles:
        templates["sole"] = recognisers.sole.template(held.soles)
    return templates


class Scorer:
    """Scores captures against a door's own kind of gallery, in which every guest's pass holds."""

    def __init__(self, recognisers: Recognisers, guests: Mapping[str, Templates]) -> None:
        self.recognisers = recognisers
        self._galleries = {each: CalibratedGallery(recognisers.of(each)) for each in recognisers.modalities}
        for name, templates in guests.items():
            for modality, template in templates.items():
                self._galleries[modality].enrol(name, template)
        for gallery in self._galleries.values():
            gallery.calibrate()
        self._described: WeakKeyDictionary[Stride, Floats] = WeakKeyDictionary()  # `evaluate` pairs a stride many ways

    def score(self, *captures: Capture) -> Scores:
        """Score one capture, or the second stride of an attempt with the first. Of a file, the first walk counts."""
        *earlier, capture = captures
        if capture.soles:
            sole, gallery = self.recognisers.sole, self._galleries["sole"]
            found, matchers = sole.compare_fully(sole.describe(capture.soles), list(gallery.templates))
            return Scores(gallery.keys, look_at_scan(found, gallery.keys, gallery, now_s=0).evidence, matchers)
        if capture.on_lane:
            return self._score_on_lane(capture.strides[: capture.on_lane])
        look = look_at_stride(self.recognisers.mat, self._describe(capture), self._galleries["mat"], now_s=0)
        rarity = two_strides(look, self._describe(earlier[0]) if earlier else None, Risks())
        return Scores(look.guests, Evidence(look.evidence.score, rarity))

    def search(self, soles: "Sequence[Sole]") -> Scores:
        """Score soles as quickly as a door does with no claim: only the likeliest guests are compared in full."""
        model, gallery = self.recognisers.sole, self._galleries["sole"]
        found = model.search(model.describe(soles), list(gallery.templates))
        return Scores(gallery.keys, look_at_scan(found, gallery.keys, gallery, now_s=0).evidence)

    def score_feet(self, capture: Capture) -> Floats:
        """(2, guests): the score of the left foot alone, and of the right."""
        return self.recognisers.mat.compare_feet(self._describe(capture), self._galleries["mat"].templates)

    def _score_on_lane(self, strides: Sequence[Stride]) -> Scores:
        """As at the door, a stride that the model cannot use leaves the other to stand alone."""
        model, looks = self.recognisers.mat, []
        for stride in strides:
            try:
                looks.append(look_at_stride(model, model.describe(stride), self._galleries["mat"], now_s=0))
            except PoorCapture:
                if not looks and stride is strides[-1]:
                    raise
        *first, last = looks
        rarity = whole_walk(first[0], last, Risks().on_lane()) if first else last.evidence.rarity
        return Scores(last.guests, Evidence(last.evidence.score, rarity), on_lane=True)

    def _describe(self, capture: Capture) -> Floats:
        if (stride := capture.strides[0]) not in self._described:
            self._described[stride] = self.recognisers.mat.describe(stride)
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
        rules = risks.on_lane() if scores.on_lane else risks
        columns = [
            _numbers(scores.evidence.score),
            *(np.where(opens, "1", "0").tolist() for opens in first_look(scores.evidence, rules)),
            _numbers(scores.evidence.rarity),
            *(_numbers(scores.column(matcher, len(scores.guests))) for matcher in matchers),
        ]
        cells = dict(zip(scores.guests, zip(*columns, strict=True), strict=True))
        probe_label = as_text(probe)
        yield from ([probe_label, label, *cells.get(guest, failed)] for guest, label in labels.items())


def _numbers(values: Floats) -> list[str]:
    return [f"{value:.7g}" if value == value else "" for value in values.tolist()]
