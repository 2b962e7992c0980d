"""Every change to the roster goes through here, so that the store, the galleries and the site all follow it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from solegate.broadcast import Broadcast
from solegate.evidence import Modality
from solegate.roster.dossier import Dossier
from solegate.roster.guest import TRAINED, Changes, Guest, to_facts
from solegate.roster.lookup import Who, matching
from solegate.roster.merge import merge, without_biometrics
from solegate.roster.record import SITE, Record
from solegate.roster.roster import Roster, bucket_of
from solegate.site.audit import Audit, RunningModel
from solegate.store.store import Store


@dataclass
class _Uncommitted:
    """What the transaction under way has changed."""

    before: dict[str, Guest | None] = field(default_factory=dict)
    made_here: dict[str, set[str]] = field(default_factory=dict)  # keys, by bucket
    digests_before: dict[str, bytes] = field(default_factory=dict)


class RosterWriter:
    """The roster changes at once, so a transaction sees its own changes. It is put back if the transaction fails."""

    def __init__(self, unit: str, store: Store, roster: Roster, audit: Audit) -> None:
        self.roster = roster
        self.guest_changed: Broadcast[[str, Guest | None]] = Broadcast()  # a key, and the guest as they were
        self.made_here: Broadcast[[str, list[Record], bytes]] = Broadcast()  # a bucket, and its digest before
        self._unit, self._store, self._audit = unit, store, audit
        self._uncommitted: _Uncommitted | None = None
        self._lockdown_is_owed = bool(store.database.get("lockdown_is_owed"))

    @property
    def locked_down(self) -> bool:
        return self._lockdown_is_owed or self.roster.locked_down

    def change(
        self, key: str, changes: Changes, operator: str, captures: Mapping[Modality, list[bytes]] | None = None
    ) -> Guest:
        """Write some of a guest's facts. A new key makes a new guest."""
        record = self._record(key).changed(self._unit, to_facts(changes))
        self._save(Dossier(record, captures or {}), operator, made_here=True)
        return Guest(record)

    def erase(self, guest: Guest, operator: str) -> None:
        self._save(Dossier(Record(guest.key, {})), operator, made_here=True)

    def drop_biometrics(self, guest: Guest) -> None:
        """Delete what has been kept long enough. Unlike a withdrawal, this yields to a pass renewed elsewhere."""
        with self._store.transaction():
            self._store.observations.drop(guest.key)
            if guest.enrolments:
                self._save(Dossier(without_biometrics(guest.record)), "retention", made_here=True)

    def set_lockdown(self, on: bool, operator: str | None, apart: bool = False) -> None:
        """Order a lockdown or its end. A unit that is `apart` gives the order again once it has caught up."""
        with self._store.transaction():
            self._save(Dossier(self._record(SITE).changed(self._unit, {"lockdown": on})), operator, made_here=True)
            self._store.database.set("lockdown_is_owed", on and apart)
            self._store.on_commit(lambda: setattr(self, "_lockdown_is_owed", on and apart))

    def note_caught_up(self) -> None:
        if self._lockdown_is_owed:
            self.set_lockdown(True, None)

    def note_trained(self, model: RunningModel) -> None:
        """Mark the guests whom the model learnt from. The mark outlives the model, so erasure can name it."""
        fact = f"{TRAINED}{model.version}"
        trained = [guest.record for subject in model.subjects for guest in matching(self.roster, Who(subject))]
        self.absorb(Dossier(record.changed(self._unit, {fact: True})) for record in trained if not record[fact])

    def absorb(self, dossiers: Iterable[Dossier], operator: str | None = None) -> None:
        """Merge in copies from other units, or from a backup that `operator` restores."""
        if news := [dossier for dossier in dossiers if self._merged(dossier)]:
            with self._store.transaction():
                for dossier in news:
                    if merged := self._merged(dossier):  # again, since two of them may be of one guest
                        self._save(merged, operator, made_here=False)

    def dossier(self, record: Record) -> Dossier:
        return self._store.guests.dossier(record)

    def _record(self, key: str) -> Record:
        record = self.roster.record(key)
        assert record is None or not record.erased
        return record or Record(key, {})

    def _merged(self, theirs: Dossier) -> Dossier | None:
        """None if their copy changes nothing."""
        ours = self.roster.record(theirs.record.key)
        if theirs.record == ours or (merged := merge(ours, theirs.record)) == ours:
            return None
        return Dossier(merged, theirs.captures)

    def _save(self, new: Dossier, operator: str | None, made_here: bool) -> None:
        record, key, bucket = new.record, new.record.key, bucket_of(new.record.key)
        old, before = self.roster.record(key), self.roster.guest(key)
        with self._store.transaction():
            uncommitted = self._uncommitted or self._begin()
            uncommitted.before.setdefault(key, before)
            if made_here:
                uncommitted.made_here.setdefault(bucket, set()).add(key)
                if bucket not in uncommitted.digests_before:
                    uncommitted.digests_before[bucket] = self.roster.digest(bucket)
            self._store.guests.save(old, new)
            if before and before.consents_to("training") and not Guest(record).consents_to("training"):
                self._store.observations.drop(key)
            self._store.on_rollback(partial(self.roster.put, old) if old else partial(self.roster.remove, key))
            self.roster.put(record)
            self._audit.note(old, record, operator)

    def _begin(self) -> _Uncommitted:
        self._uncommitted = _Uncommitted()
        self._store.on_commit(partial(self._announce, self._uncommitted))
        self._store.on_rollback(self._end)
        return self._uncommitted

    def _end(self) -> None:
        self._uncommitted = None

    def _announce(self, committed: _Uncommitted) -> None:
        self._end()
        for key, before in committed.before.items():
            self.guest_changed.send(key, before)
        for bucket, keys in committed.made_here.items():
            records = self.roster.bucket(bucket)
            self.made_here.send(bucket, [records[key] for key in keys], committed.digests_before[bucket])
