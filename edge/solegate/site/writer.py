"""Every change to the roster goes through here, so that the store, the galleries and the site all follow it."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from solegate.errors import SolegateError
from solegate.evidence import MODALITIES, Modality
from solegate.recognition.recognisers import Recognisers
from solegate.recognition.templates import TemplateKeeper
from solegate.roster.dossier import Dossier
from solegate.roster.merge import merge
from solegate.roster.record import KEY, SITE, TRAINED, Record
from solegate.roster.roster import MAX_GUESTS, Roster, bucket_of
from solegate.runtime.event_log import EventLog
from solegate.runtime.loop import Loop
from solegate.store.store import Store


class RosterWriter:
    def __init__(
        self, unit: str, store: Store, roster: Roster, recognisers: Recognisers, event_log: EventLog, loop: Loop
    ) -> None:
        self.roster = roster
        self.spread: Callable[[Record, bytes], None] = lambda _record, _digest_before: None
        self.keepers = {
            modality: TemplateKeeper(modality, recogniser, store, roster, unit)
            for modality, recogniser in recognisers.by_modality().items()
        }
        self.restored = bool(store.database.get("restored"))  # and not yet compared with the site's roster
        self.has_joined = bool(store.database.get("joined"))
        self._lockdown_is_owed = bool(store.database.get("lockdown_is_owed"))
        self._unit, self._store, self._recognisers = unit, store, recognisers
        self._event_log, self._loop = event_log, loop

    def load(self) -> None:
        for keeper in self.keepers.values():
            keeper.load()
        trained = [guest for subject in self._recognisers.subjects for guest in self.roster.matching(subject)]
        fact = f"{TRAINED}{self._recognisers.version}"
        # Noted on the guest, this outlives the model, and erasure can name it whichever unit is asked.
        self.absorb(Dossier(guest.changed(self._unit, {fact: True})) for guest in trained if not guest[fact])

    def find_or_new(self, name: str) -> Record:
        """A new guest is not in the roster until something is `set` on them."""
        if guest := self.roster.find(name):
            return guest
        if KEY.fullmatch(name):
            raise SolegateError("No guest has that key. They were erased, or have not yet reached this unit.")
        if len(self.roster) >= MAX_GUESTS:
            raise SolegateError(f"The site has {MAX_GUESTS:,} guests, which is the limit. Erase some who have left.")
        return Record.new(name, self._unit)

    def set(
        self, record: Record, facts: Mapping[str, Any], captures: Mapping[Modality, list[bytes]] | None = None
    ) -> None:
        self.put(Dossier(record.changed(self._unit, facts), captures or {}))

    @property
    def locked_down(self) -> bool:
        return self._lockdown_is_owed or self.roster.locked_down

    def set_lockdown(self, on: bool, apart: bool = False) -> None:
        """A unit that is `apart` may have missed higher versions, so it gives the order again once it has caught up."""
        with self._store.transaction():
            self.set(self.roster.record(SITE) or Record(SITE, {}), {"lockdown": on})
            self._store.database.set("lockdown_is_owed", on and apart)
            self._store.on_commit(lambda: setattr(self, "_lockdown_is_owed", on and apart))

    def put(self, dossier: Dossier) -> None:
        """A change made at this unit."""
        self._save(self.roster.record(dossier.record.key), dossier, spread=True)

    def absorb(self, dossiers: Iterable[Dossier]) -> None:
        """Merge in copies from elsewhere."""
        latest: dict[str, Record] = {}
        changes = []
        for dossier in dossiers:
            key = dossier.record.key
            old = latest.get(key) or self.roster.record(key)
            if dossier.record != old and (merged := merge(old, dossier.record)) != old:
                latest[key] = merged
                changes.append((old, Dossier(merged, dossier.captures)))
        if changes:
            with self._store.transaction():
                for old, new in changes:
                    self._save(old, new, spread=False)

    def dossier(self, record: Record) -> Dossier:
        return self._store.guests.dossier(record)

    def models_trained_on(self, guest: Record) -> list[str]:
        version = self._recognisers.version
        current = {version} if version and {guest.key, guest.name} & self._recognisers.subjects else set()
        return sorted(current.union(guest.trained_models))

    def note_restored(self) -> None:
        self._store.database.set("restored", True)
        self._store.on_commit(lambda: setattr(self, "restored", True))

    def note_caught_up(self) -> None:
        if self._lockdown_is_owed:
            self.set_lockdown(True)
        if self.restored or not self.has_joined:
            with self._store.transaction():
                self._store.database.set("restored", False)
                self._store.database.set("joined", True)
            self.restored, self.has_joined = False, True

    def _save(self, old: Record | None, new: Dossier, spread: bool) -> None:
        record = new.record
        with self._store.transaction():
            self._store.guests.save(old, new)
            if old and old.consents_to("training") and not record.consents_to("training"):
                self._store.observations.drop(record.key)
            self._store.on_commit(partial(self._follow, old, record, spread))
            self._confirm(old, record)

    def _confirm(self, old: Record | None, new: Record) -> None:
        """Each unit says for itself that a deletion or a lockdown has reached it."""
        if new.key == SITE:
            if bool(new["lockdown"]) != bool(old and old["lockdown"]):
                self._event_log.event("lockdown" if new["lockdown"] else "lockdown_ended")
        elif new.erased:
            if old or self.has_joined:  # a new unit does not confirm every erasure in the site's history
                self._event_log.event("erased", key=new.key, models=self.models_trained_on(old) if old else [])
        elif old and any(old[modality] and not new[modality] for modality in MODALITIES):
            self._event_log.event("biometrics_dropped", new.key)

    def _follow(self, old: Record | None, new: Record, spread: bool) -> None:
        digest_before = self.roster.digest(bucket_of(new.key)) if spread else b""
        self.roster.put(new)
        for keeper in self.keepers.values():
            keeper.follow(old, new)
            self._loop.post(partial(keeper.build_in_worker, self._loop))
        if spread:
            self.spread(new, digest_before)
