"""Every change to the roster goes through here, so that the store, the galleries and the site all follow it."""

import secrets
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from solegate.broadcast import Broadcast
from solegate.evidence import MODALITIES, Modality
from solegate.roster.dossier import Dossier
from solegate.roster.guest import TRAINED, Changes, Guest, to_facts
from solegate.roster.lookup import Who, matching
from solegate.roster.merge import merge, without_biometrics
from solegate.roster.record import SITE, Record
from solegate.roster.roster import Roster
from solegate.roster.rules import SiteRules
from solegate.roster.uses import passes_after_use
from solegate.roster.versions import Author, changed
from solegate.runtime.clock import Clock
from solegate.site.audit import Audit, RunningModel
from solegate.site.late_orders import LateOrders
from solegate.site.unstored import Unstored
from solegate.store.database import StoreFault
from solegate.store.store import Store

RETENTION = "retention"  # the operator of what is deleted by age


@dataclass
class _Uncommitted:
    """What the transaction under way has changed."""

    before: dict[str, Guest | None] = field(default_factory=dict)
    made_here: set[str] = field(default_factory=set)


class RosterWriter:
    """Writes records.

    The roster changes at once, so a transaction sees its own changes, and is put back if that fails.
    """

    def __init__(self, unit: str, store: Store, roster: Roster, audit: Audit, clock: Clock, unstored: Unstored) -> None:
        self.roster = roster
        self.changed: Broadcast[[str, Guest | None]] = Broadcast()  # a record's key, and the guest as they were
        self.made_here: Broadcast[[Collection[str]]] = Broadcast()
        self.late_orders = LateOrders()
        # A store can be put back from a copy, so only one run of a unit is sure to have seen its own earlier changes.
        self._author = Author(unit, secrets.token_urlsafe(6))
        self._store, self._audit, self._clock, self._unstored = store, audit, clock, unstored
        self._uncommitted: _Uncommitted | None = None
        store.learnt.drop_unfounded(roster)

    def change(
        self, key: str, changes: Changes, operator: str, captures: Mapping[Modality, list[bytes]] | None = None
    ) -> Guest:
        """Write some of a guest's facts. A new key makes a new guest."""
        facts = to_facts(changes, self.roster.guest(key))
        if self.roster.record(key) is None:
            facts["created"] = round(self._clock.now_s())
        return Guest(self._write(key, facts, operator, captures))

    def set_lockdown(self, on: bool, operator: str) -> None:
        self._write(SITE, {"lockdown": on}, operator)

    def set_rules(self, rules: SiteRules, operator: str) -> None:
        self._write(SITE, {"rules": rules.to_fact()}, operator)

    def erase(self, guest: Guest, operator: str) -> None:
        self._save(Dossier(Record(guest.key, {})), operator)

    def drop_biometrics(self, guest: Guest) -> None:
        """Delete what has been kept long enough. Unlike a withdrawal, this yields to a pass renewed elsewhere."""
        with self._store.transaction():
            self._store.observations.drop(guest.key)
            if guest.enrolments:
                self._save(Dossier(without_biometrics(guest.record)), RETENTION)

    def note_trained(self, model: RunningModel) -> None:
        """Mark the guests whom the model learnt from. The mark outlives the model, so erasure can name it."""
        fact = f"{TRAINED}{model.version}"
        trained = [guest.record for subject in model.subjects for guest in matching(self.roster, Who(subject))]
        self._merge_in([Dossier(changed(each, self._author, {fact: True})) for each in trained if not each[fact]], None)

    def absorb(self, dossiers: Iterable[Dossier]) -> None:
        """Merge in copies from other units."""
        dossiers = list(dossiers)
        try:
            self._merge_in(dossiers, None)
        except StoreFault:
            self._unstored.keep(partial(self._merge_in, dossiers, None), is_at_broker=True)
            raise

    def absorb_tombstones(self, bucket: str, keys: Collection[str]) -> None:
        """Merge in an archive's tombstones. Most are of guests whom we never knew, and those need no event."""
        live = self.roster.bucket(bucket)
        self.absorb([Dossier(Record(key, {})) for key in keys if key in live])
        tombstones = self.roster.tombstones(bucket)
        if new := sorted(set(keys).difference(tombstones.as_list())):
            self._store.guests.add_tombstones(new)
            self.roster.add_tombstones(bucket, new)

    def restore(self, dossier: Dossier, operator: str) -> None:
        """Merge in a guest from a backup."""
        self._merge_in([dossier], operator)

    def dossier(self, record: Record) -> Dossier:
        return self._store.guests.dossier(record)

    def _write(
        self, key: str, facts: Mapping[str, Any], operator: str, captures: Mapping[Modality, list[bytes]] | None = None
    ) -> Record:
        old = self.roster.record(key)
        assert old is None or not old.erased
        self.late_orders.check(key, facts)
        record = changed(old or Record(key, {}), self._author, facts)
        self._save(Dossier(record, captures or {}), operator)
        return record

    def _merge_in(self, dossiers: list[Dossier], operator: str | None) -> None:
        if news := [dossier for dossier in dossiers if dossier.record != self.roster.record(dossier.record.key)]:
            with self._store.transaction():
                for theirs in news:
                    ours = self.roster.record(theirs.record.key)
                    merged = merge(ours, theirs.record)
                    self.late_orders.note(ours, merged)
                    if (operator or self._clock.trusted) and (
                        kept := self._wrongly_lapsed(merged, ours, theirs.record)
                    ):
                        self._save(Dossier(changed(merged, self._author, kept), theirs.captures), operator or RETENTION)
                    elif merged != ours:
                        self._save(Dossier(merged, theirs.captures), operator)

    def _wrongly_lapsed(self, merged: Record, *copies: Record | None) -> dict[str, Any]:
        """The enrolments that one copy has deleted by age and the other still holds, of a guest whose pass runs on.

        Deleting by age leaves an enrolment's version as it was. A withdrawal or a new enrolment has one of its own.
        """
        lapsed: dict[str, Any] = {
            modality: fact.value
            for copy in filter(None, copies)
            for modality in MODALITIES
            if (fact := copy.fact(modality)).value and merged.fact(modality) == fact._replace(value=None)
        }
        guest = Guest(merged)
        passes = passes_after_use(guest, self._store.pass_uses.of) if lapsed else ()
        runs_on = any(self._clock.now_s() < each.end_s for each in passes)
        return lapsed if runs_on and guest.consents_to("recognition") else {}

    def _save(self, new: Dossier, operator: str | None) -> None:
        """Store a record. It has an `operator` only if the change was made here, and is then ours to spread."""
        record, key = new.record, new.record.key
        old, before = self.roster.record(key), self.roster.guest(key)
        with self._store.transaction():
            uncommitted = self._uncommitted or self._begin()
            uncommitted.before.setdefault(key, before)
            if operator:
                uncommitted.made_here.add(key)
            self._store.guests.save(old, new)
            if before and before.consents_to("training") and not Guest(record).consents_to("training"):
                self._store.observations.drop(key)
            if before and before.learning_basis not in (None, Guest(record).learning_basis):
                self._store.learnt.drop(key)
            self._store.on_rollback(partial(self.roster.put, old) if old else partial(self.roster.remove, key))
            self.roster.put(record)
            self._audit.note(old, record, operator)

    def _begin(self) -> _Uncommitted:
        self._store.high_water.count_roster_change()
        self._uncommitted = _Uncommitted()
        self._store.on_commit(partial(self._announce, self._uncommitted))
        self._store.on_rollback(self._end)
        return self._uncommitted

    def _end(self) -> None:
        self._uncommitted = None

    def _announce(self, committed: _Uncommitted) -> None:
        self._end()
        for key, before in committed.before.items():
            self.changed.send(key, before)
        if committed.made_here:
            self.made_here.send(committed.made_here)
