"""A gallery that checks the model's calibration, by trying its guests against each other as impostors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from solegate.arrays import Floats, Indices
from solegate.broadcast import Broadcast
from solegate.models.calibration import measured_rarity
from solegate.recognition.correction import Correction, fit_correction
from solegate.recognition.cross_check import Findings, cross_check
from solegate.recognition.gallery import ALWAYS, Gallery, Snapshot, Windows
from solegate.recognition.lookalikes import NOTABLE_MARGIN, Closest, Lookalikes, chance_rarity
from solegate.recognition.recognisers import Recogniser

TURNOVER = 0.25  # of the guests. When so many have come, gone or grown, all are tried again.
MARGIN_FROM = 1.5  # a lower rarity decides nothing, and is left as it is
SURE_ENOUGH = 3.0  # a guest who is matched this well, and has not been tried yet, is tried at once
MOST_AT_ONCE = 2
MISFIT_RARITIES = (1.75, 3)  # the lowest takes 19 guests to measure, and the highest is near what a claim needs


@dataclass(frozen=True)
class Check:
    """Work for `cross_check`, with all that it needs away from the loop."""

    samples: dict[str, bytes]
    gallery: Snapshot
    is_whole: bool  # every guest is tried, so the findings replace those before


class CalibratedGallery(Gallery):
    def __init__(self, recogniser: Recogniser) -> None:
        super().__init__()
        self.recogniser = recogniser
        self.corrections = {1: Correction(), 2: Correction()}  # by the number of captures that are scored together
        self.found_lookalike: Broadcast[[str, str]] = Broadcast()  # a new guest, and whom they resemble
        self._samples: dict[str, bytes] = {}
        self._untried: dict[str, bool] = {}  # and whether to report a lookalike of the guest
        self._findings, self._lookalikes = Findings(), Lookalikes()
        self._changes = 0  # since all were last tried
        self._unchanged: Snapshot | None = None  # kept from one check to the next, because a guest may wait for a copy

    @property
    def untried(self) -> int:
        return len(self._untried)

    @property
    def measured_rarity(self) -> float:
        return measured_rarity(self._pairs)

    @property
    def misfit(self) -> float:
        """How many times as often as the model says the guests match each other. It is 1 if they are too few to say."""
        lowest, highest = MISFIT_RARITIES
        rarity = min(self.measured_rarity, highest)
        return self._findings.single.share_reaching(rarity) / math.pow(10, -rarity) if rarity >= lowest else 1

    @property
    def _pairs(self) -> int:
        """How many pairs of guests the trials rest on. It is capped, because a pair may have been tried twice."""
        return min(round(self._findings.pairs), math.comb(len(self.keys), 2))

    def enrol(self, key: str, template: bytes, windows: Windows = ALWAYS) -> None:
        """Put in a template as the recogniser made it. A guest who is there already keeps their lookalikes."""
        if key not in self:
            self._untried[key] = True
            self._samples[key] = self.recogniser.samples(template)
        self._changes += 1
        self._unchanged = None
        self.put(key, self.recogniser.row(template), windows)

    def remove(self, key: str) -> None:
        if self._samples.pop(key, None) is not None:
            self._untried.pop(key, None)
            self._lookalikes.remove(key)
            self._changes += 1
            self._unchanged = None
        super().remove(key)

    def correct(self, model_rarity: Floats, now_s: float, captures: int = 1, rows: Indices | None = None) -> Floats:
        """Turn the model's rarities, of every guest or of some rows, into those that hold at this door."""
        rarity = self.corrections[captures].apply(model_rarity).copy()
        high = np.flatnonzero(rarity > MARGIN_FROM)
        keys = [self.keys[row] for row in (high if rows is None else rows[high]).tolist()]
        if self._untried and self.recogniser.is_quick:
            best = sorted(zip(rarity[high].tolist(), keys, strict=True), reverse=True)[:MOST_AT_ONCE]
            self._try_now([key for reached, key in best if reached >= SURE_ENOUGH and key in self._untried])
        for index, key in zip(high.tolist(), keys, strict=True):
            if key in self._lookalikes and (closest := self._closest(key, now_s)):
                rarity[index] = max(rarity[index] - closest.cost(float(model_rarity[index])), MARGIN_FROM)
        return rarity

    def lookalikes(self, now_s: float) -> Iterator[tuple[str, str]]:
        """Each guest whose threshold is notably stricter, and because of whom."""
        for key in self._lookalikes.guests(reaching=chance_rarity(len(self.keys)) + NOTABLE_MARGIN):
            if (closest := self._closest(key, now_s)) and closest.margin >= NOTABLE_MARGIN:
                yield key, closest.key

    def expect_no_news(self) -> None:
        """Report no lookalikes of the guests who are still untried, because they are new only to this gallery."""
        self._untried = dict.fromkeys(self._untried, False)

    def calibrate(self, most: int | None = None) -> None:
        """Try all guests, or only `most`, against each other on this thread. No lookalike is reported."""
        self.expect_no_news()
        keys = self.keys[:most]
        check = Check({key: self._samples[key] for key in keys}, Snapshot(keys, self.templates[:most]), is_whole=True)
        if is_all := len(keys) == len(self.keys):
            self._changes = 0
        findings = cross_check(self.recogniser, check.samples, check.gallery)
        self._note_trials(check, findings)
        list(self._note_lookalikes(check, findings, has_met_all=is_all))

    def next_check(self, most: int) -> Check | None:
        """The work that is due: all guests after much change, if that is quick, or else up to `most` new ones."""
        if self.recogniser.is_quick and self._changes and self._changes >= TURNOVER * len(self.keys):
            self._changes = 0
            return Check(dict(self._samples), self.snapshot(), is_whole=True)
        newest = {key: self._samples[key] for key in islice(reversed(self._untried), most)}
        self._unchanged = (self._unchanged or self.snapshot()) if newest else None
        return Check(newest, self._unchanged, is_whole=False) if self._unchanged else None

    def take_in(self, check: Check, findings: Findings) -> Iterator[None]:
        """Take in what a check found. It yields often, and guests may come and go meanwhile."""
        self._note_trials(check, findings)
        yield from self._note_lookalikes(check, findings, has_met_all=True)

    def _note_trials(self, check: Check, findings: Findings) -> None:
        if check.is_whole:
            self._findings = Findings()
        self._findings.absorb_trials(findings)
        pairs = self._pairs
        self.corrections = {
            1: fit_correction(self._findings.single, pairs),
            2: fit_correction(self._findings.joint, pairs),
        }

    def _note_lookalikes(self, check: Check, findings: Findings, has_met_all: bool) -> Iterator[None]:
        """Keep the lookalikes of the guests who have not changed since the check, and report those of new guests."""

        def is_as_tried(key: str) -> bool:
            return self._samples.get(key) is check.samples[key]

        news: dict[frozenset[str], tuple[str, str]] = {}
        notable = chance_rarity(len(self.keys)) + NOTABLE_MARGIN
        for key, other, rarity in findings.lookalikes:
            if is_as_tried(key) and other in self:
                self._lookalikes.add(key, other, rarity)
                if rarity >= notable and self._untried.get(key):
                    news[frozenset((key, other))] = key, other
            yield
        for key in filter(is_as_tried, check.samples) if has_met_all else ():
            self._untried.pop(key, None)
            yield
        for key, other in dict(news.values()).items():
            self.found_lookalike.send(key, other)

    def _try_now(self, keys: list[str]) -> None:
        if keys:
            check = Check({key: self._samples[key] for key in keys}, Snapshot(self.keys, self.templates), False)
            findings = cross_check(self.recogniser, check.samples, check.gallery)
            list(self._note_lookalikes(check, findings, has_met_all=True))

    def _closest(self, key: str, now_s: float) -> Closest | None:
        return self._lookalikes.closest(key, len(self.keys), partial(self.may_enter, now_s=now_s))
