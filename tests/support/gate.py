"""The gate alone, with invented guests and evidence."""

import numpy as np

from solegate.access.door_rules import Rules
from solegate.access.gate import Gate
from solegate.access.happenings import (
    Claim,
    HalfWalk,
    Look,
    Open,
    Quiet,
    ScanBegun,
    ScanEnded,
    Situation,
    Tap,
    Walk,
    as_one_walk,
)
from solegate.evidence import Evidence
from solegate.roster.guest import Consent, Enrolment, Guest, Wristband, to_facts
from solegate.roster.passes import Pass
from solegate.roster.record import Record
from solegate.roster.versions import Author, changed
from tests.support.records import holding

NOW_S = 1000  # for passes
EXPIRED = (Pass(until_s=NOW_S - 1),)


def evidence(rarity):
    return Evidence(np.asarray(rarity, np.float32), np.asarray(rarity, np.float32))


class Door:
    """A guest's key is their name and their wristband too. By default each is enrolled, and has a pass."""

    def __init__(self, keys, passes=(), unenrolled=(), **rules):
        self.keys, self.gate, self.closed = list(keys), Gate(Rules("door", **rules)), {}
        self.passes, self._unenrolled = dict(passes), unenrolled

    def guest(self, key):
        if key not in self.keys and key not in self._unenrolled:
            return None
        changes = {
            "passes": self.passes.get(key, (Pass(),)),
            "wristband": Wristband(key),
            "training": Consent(True, "", ""),
            "mat": None if key in self._unenrolled else Enrolment("", 5, 0),
        }
        return Guest(changed(Record(key, {}), Author("", ""), to_facts(changes)))

    def wearers(self, wristband):
        return list(filter(None, [self.guest(wristband)]))

    def decide(self, happening):
        return self.gate.decide(happening, Situation(NOW_S, self, **self.closed))

    def look(self, *rarity, joint=None):
        """The first guests reach these rarities, and the rest none."""
        valid = np.array(
            [key not in self.passes or bool(holding(self.passes[key], "door", NOW_S)) for key in self.keys]
        )
        alone, both = (np.pad(np.float32(each), (0, len(valid) - len(each))) for each in (rarity, joint or rarity))
        return Look(self.keys, valid.astype(bool), evidence(alone), alone, lambda _, rows: both[rows])

    def claim(self, key, at_s):
        """The seconds to wait."""
        refusal = self.decide(Claim(at_s, self.guest(key))).refusal
        return refusal.wait_s if refusal else 0

    def tap(self, key, at_s):
        return self.decide(Tap(at_s, key))

    def open(self, at_s, people=1):
        return self.decide(Open(at_s, people, False, "desk"))

    def walk(self, look, began_s, ended_s=None, **how):
        return self.decide(Walk(began_s, began_s if ended_s is None else ended_s, look, **how))

    def walk_lane(self, first, second, began_s):
        """The outcome that ends a walk along a lane. `second` may be None, for a flaw."""
        parts = [
            Walk(began_s, began_s + 1.2, first, stride="1st"),
            Walk(began_s + 1.1, began_s + 2.3, second, stride="2nd"),
        ]
        early = self.decide(HalfWalk(parts[0]))
        return early if early.decision else self.decide(as_one_walk(parts))

    def begin_scan(self, at_s):
        return self.decide(ScanBegun(at_s)).scan

    def end_scan(self, attempt, look, at_s, ball_is_left=False):
        return self.decide(ScanEnded(at_s, attempt, look, None, ball_is_left))

    def kept(self, at_s):
        return list(self.decide(Quiet(at_s)).keep)
