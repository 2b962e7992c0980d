"""The gates of a whole site with no I/O: one log, one clock, and guests whose key is their name and their wristband."""

from collections import defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from solegate.access.door_rules import Rules
from solegate.access.gate import Gate
from solegate.access.happenings import Look, Situation, Tap, Walk
from solegate.access.passages import Entry
from solegate.access.premises import Premises
from solegate.access.presence import Presence
from solegate.roster.guest import Enrolment, Guest, Wristband, to_facts
from solegate.roster.layout import Layout
from solegate.roster.passes import Pass
from solegate.roster.record import Record
from solegate.roster.rules import SiteRules
from solegate.roster.uses import UNUSED, Use
from solegate.roster.versions import Author, changed
from solegate.site_time import SiteTime
from tests.support.gate import evidence

BERLIN = ZoneInfo("Europe/Berlin")
DOORS = {
    "entrance": {"leaves": "outside", "enters": "spa"},
    "sauna": {"leaves": "spa", "enters": "sauna"},
    "exit": {"leaves": "spa", "enters": "outside"},
}


def berlin(text, fold=0):
    return datetime.fromisoformat(text).replace(tzinfo=BERLIN, fold=fold).timestamp()


class Baths:
    def __init__(self, now="2027-03-02 10:00", has_mats=True, spa=(), sauna=(), **rules):
        zones = {"spa": dict(spa), "sauna": dict(sauna)}
        self.rules = SiteRules(**{"time_zone": "Europe/Berlin", "zones": zones, "doors": DOORS} | rules)
        self.time, self.layout = SiteTime.of(self.rules), Layout(self.rules.doors)
        self.gates = {door: Gate(Rules(door, has_mat=has_mats)) for door in DOORS}
        self.now_s, self.state, self.unheard = berlin(now), {}, {}
        self.guests, self.uses, self.log, self.events = {}, defaultdict(lambda: UNUSED), [], []

    def add(self, key, *passes, enrolled=False, **facts):
        facts = {"passes": passes or (Pass(),), "wristband": Wristband(key)} | facts
        facts["mat"] = Enrolment("", 5, 0) if enrolled else None
        self.guests[key] = Guest(changed(Record(key, {}), Author("", ""), to_facts(facts)))

    def guest(self, key):
        return self.guests.get(key)

    def wearers(self, wristband):
        return list(filter(None, [self.guest(wristband)]))

    @property
    def presence(self):
        presence, since_s = Presence(), self.time.between_closings(self.now_s)[0]
        for entry in self.log:
            if entry.time_s >= since_s:
                presence.apply(entry)
        return presence

    @property
    def counts(self):
        return tuple(self.presence.people_in([zone]) for zone in ("spa", "sauna"))

    def decide(self, door, happening):
        premises = Premises(
            self.rules,
            self.layout,
            self.time.wall_minute,
            self.time.between_closings(self.now_s)[0],
            self.presence,
            lambda guest, allowed: self.uses[guest, allowed.serial],
            self.unheard,
        )
        outcome = self.gates[door].decide(happening, Situation(self.now_s, self, premises=premises, **self.state))
        self.log += [Entry(self.now_s, f"{door}/1", len(self.log) + n, *note) for n, note in enumerate(outcome.notes)]
        self.events += [(notice.type, notice.guest, notice.detail) for notice in outcome.notices]
        if spent := outcome.spending:
            use = self.uses[spent.guest, spent.serial]
            self.uses[spent.guest, spent.serial] = Use(
                min(use.first_s, self.now_s), self.now_s, use.visits + spent.visits
            )
        return outcome

    def tap(self, door, key, after_s=60, **how):
        self.now_s += after_s
        return self.decide(door, Tap(self.now_s, key, **how)).decision.reason

    def walk(self, door, key=None, after_s=60, **how):
        """A stride that is plainly that guest's, or nobody's. Returns the verdict's reason, if there is one."""
        self.now_s += after_s
        is_leaving = self.layout.joins[door].is_way_out != how.get("leaving", False)
        keys = list(self.presence.inside if is_leaving else self.guests)
        look = Look(keys, np.ones(len(keys), bool), evidence([9 * (each == key) for each in keys]))
        decision = self.decide(door, Walk(self.now_s, self.now_s + 1, None if "flaw" in how else look, **how)).decision
        return decision and decision.reason

    def seen(self, kind):
        return [(guest, detail) for event, guest, detail in self.events if event == kind]
