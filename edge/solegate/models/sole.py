"""The sole's recogniser."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from solegate.arrays import Floats
from solegate.errors import SolegateError
from solegate.evidence import Evidence
from solegate.models.calibration import Calibration
from solegate.models.folder import ModelFolder
from solegate.models.session import Graph
from solegate.sole.fusion import Scale, fuse, paper_sum, paper_vote
from solegate.sole.matchers import creases
from solegate.sole.matchers.eigenfeet import Eigenfeet
from solegate.sole.sole import Sole
from solegate.sole.template import (
    MATCHERS,
    SIDES,
    UNTRAINED,
    Foot,
    compare_feet,
    describe_foot,
    from_template,
    last_creases,
    sketch_bytes,
    sketch_distances,
    to_template,
)
from solegate.sole.threads import for_each_foot

EIGENFEET_FILE = "sole-eigenfeet.onnx"
COLUMNS = (*MATCHERS, "paper_sum", "paper_vote")
MAX_SCANS_PER_FOOT = 2
MIN_SHORTLIST = 200
SHORTLIST_SHARE = 0.2
FINALISTS = 4
TEMPLATE_LAYOUT = 2  # as in `models.mat`

Probe = tuple[Foot, ...]


class SoleDetails(BaseModel):
    features: Literal[1] = 1  # raise it when a matcher changes, because the scales below then no longer fit
    scales: dict[str, Scale]  # by matcher
    calibration: Calibration  # of the fused score of one foot against one scan


class SoleModel:
    """Describes soles, makes guests' templates and compares the two. It never changes, so any thread may call it."""

    def __init__(self, folder: ModelFolder) -> None:
        if "sole" not in folder.parts:
            raise SolegateError(f"{folder.path} knows no soles. Train it on a manifest that lists scans.")
        part = folder.parts["sole"]
        try:
            details = SoleDetails.model_validate(part.details)
            eigenfeet = Graph(part.files[EIGENFEET_FILE])
        except (ValidationError, KeyError):
            raise SolegateError(f"{folder.path} is damaged or from another version. Train it again.") from None
        self._matchers = {**UNTRAINED, "eigenfeet": Eigenfeet(eigenfeet)}
        self._sketch_bytes = sketch_bytes(eigenfeet.output_size)
        self.scales = details.scales
        self.calibration = details.calibration
        self.reads_ridges = "minutiae" in details.scales  # if not, a fine scan of the ball adds nothing
        self.digest = f"{part.digest}-{TEMPLATE_LAYOUT}"
        self.simulated = part.simulated
        self.subjects = part.subjects

    def describe(self, soles: Sequence[Sole]) -> Probe:
        return tuple(for_each_foot(lambda sole: describe_foot(sole, self._matchers), soles))

    def template(self, soles: Sequence[Sole]) -> bytes:
        """Make a guest's template from the last two scans of each foot."""
        if not soles:
            raise SolegateError("There is no sole to make a template from. Enrol the guest again.")
        by_side = ([sole for sole in soles if sole.side == side] for side in SIDES)
        return to_template(self.describe([sole for scans in by_side for sole in scans[-MAX_SCANS_PER_FOOT:]]))

    def probe_of(self, template: bytes) -> Probe:
        """The last scan of each foot of a template, to be tried against other guests."""
        return tuple({foot.side: foot for foot in from_template(template, self._sketch_bytes)}.values())

    def search(self, probe: Probe, templates: Sequence[bytes]) -> Evidence:
        """Score a probe with every matcher, against the few guests who pass two cheaper rounds."""
        return self._judge(probe, templates, self._finalists(probe, templates))[0]

    def compare_fully(self, probe: Probe, templates: Sequence[bytes]) -> tuple[Evidence, dict[str, Floats]]:
        """Run every matcher on every guest. Returns the evidence, and scores for each of `COLUMNS` (NaN: abstained)."""
        evidence, scores = self._judge(probe, templates, range(len(templates)))
        fusions = {"paper_sum": paper_sum(scores, self.scales), "paper_vote": paper_vote(scores, self.scales)}
        return evidence, scores | fusions

    def _finalists(self, probe: Probe, templates: Sequence[bytes]) -> list[int]:
        """The few guests worth comparing in full. Shape and eigenfeet pick a shortlist, and creases pick from that."""
        if len(templates) <= FINALISTS:
            return list(range(len(templates)))

        size = max(MIN_SHORTLIST, round(SHORTLIST_SHARE * len(templates)))
        shortlist = np.argsort(sketch_distances(probe, templates))[:size]

        def by_creases(foot: Foot) -> list[float]:
            own = foot.features["creases"]
            enrolled = (last_creases(templates[guest], self._sketch_bytes, foot.side) for guest in shortlist)
            return [max(0, creases.compare(own, theirs)) if own and theirs else 0 for theirs in enrolled]

        best = np.max(for_each_foot(by_creases, probe), axis=0)
        return list(shortlist[np.argsort(best, kind="stable")[-FINALISTS:]])

    def _judge(
        self, probe: Probe, templates: Sequence[bytes], guests: Iterable[int]
    ) -> tuple[Evidence, dict[str, Floats]]:
        """Score a probe against these guests. Returns the fused evidence and each matcher's scores.

        Two feet are averaged: they are too alike to add up, and a mean is no likelier to be high than one foot.
        """
        fused, tries = np.zeros(len(templates), np.float32), np.ones(len(templates), np.float32)
        scores = np.full((len(MATCHERS), len(templates)), np.nan, np.float32)
        for guest in guests:
            if pairs := self._pairs(probe, templates[guest]):
                best = np.array([self._best_scan(foot, scans) for foot, scans in pairs])
                mean = np.where(np.isnan(best).any(axis=0), np.fmax.reduce(best), best.mean(axis=0))
                fused[guest], scores[:, guest] = mean[0], mean[1:]
                tries[guest] = max(len(scans) for _, scans in pairs)
        # The best of several enrolled scans gives an impostor that many tries.
        rarity = np.maximum(self.calibration.evidence(fused).rarity - np.log10(tries), 0)
        return Evidence(fused, rarity), dict(zip(MATCHERS, scores, strict=True))

    def _best_scan(self, foot: Foot, scans: Sequence[Foot]) -> Floats:
        """The fused score and then each matcher's, against the enrolled scan that fits best."""
        compared = [compare_feet(foot, scan, self._matchers) for scan in scans]
        scores = {name: np.array([each[name] for each in compared], np.float32) for name in MATCHERS}
        fused = fuse(scores, self.scales)
        return np.array([fused, *scores.values()])[:, fused.argmax()]

    def _pairs(self, probe: Probe, template: bytes) -> list[tuple[Foot, list[Foot]]]:
        """Each foot of the probe that the guest has enrolled, with the scans of it."""
        enrolled = from_template(template, self._sketch_bytes)
        pairs = ((foot, [scan for scan in enrolled if scan.side == foot.side]) for foot in probe)
        return [(foot, scans) for foot, scans in pairs if scans]
