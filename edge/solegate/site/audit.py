"""The events that say how the roster changed, and who changed it."""

from dataclasses import dataclass, field

from solegate.protocol.describe import describe_passes
from solegate.roster.guest import PURPOSES, Guest
from solegate.roster.record import SITE, Record
from solegate.roster.stricter import conflicts
from solegate.runtime.event_log import EventLog
from solegate.site.membership import Membership

# The facts of a guest, under the names that `GuestInfo` gives them.
_SHOWN = {
    "name": "guest",
    "customer": "customer",
    "wristband": "wristband",
    "pass": "passes",
    "suspended": "suspended",
    "groups": "groups",
    "recognition": "recognition",
    "learning": "learning",
    "training": "training",
    "mat": "strides",
    "sole": "scans",
}


@dataclass
class RunningModel:
    version: str | None
    subjects: set[str]  # the labels of those whom it was trained on: keys or names
    kept: dict[str, set[str]] = field(default_factory=dict)  # the same of each delivered model that the unit keeps

    def trained_on(self, guest: Guest) -> list[str]:
        """The versions of every model that is known to have learnt from this guest."""
        cohorts = self.kept | ({self.version: self.subjects} if self.version else {})
        ours = (version for version, subjects in cohorts.items() if not subjects.isdisjoint((guest.key, guest.name)))
        return sorted({*guest.trained_models, *ours})


class Audit:
    def __init__(self, event_log: EventLog, membership: Membership, model: RunningModel) -> None:
        self._event_log, self._membership, self._model = event_log, membership, model

    def note(self, old: Record | None, new: Record, operator: str | None) -> None:
        """Record a change. It has an `operator` only at the unit that made it.

        That unit reports every change. Each other unit confirms that an order or a deletion has reached it.
        """
        before = Guest(old) if old else None
        if new.key == SITE:
            self._note_site(old or Record(SITE, {}), new, operator)
        elif new.erased:
            if old or self._membership.has_joined:  # a new unit does not confirm every erasure in the site's history
                models = self._model.trained_on(before) if before else []
                self._event_log.event("erased", key=new.key, models=models, operator=operator)
        else:
            guest = Guest(new)
            if operator:
                self._event_log.event("guest_changed", new.key, operator=operator, **_what_changed(before, guest))
            if before and before.enrolments.keys() - guest.enrolments.keys():
                self._event_log.event("biometrics_dropped", new.key)
            if before and not operator and _is_blocked(guest) and not _is_blocked(before):
                self._event_log.event("wristband_blocked", new.key)
            if before and not operator and guest.is_suspended and not before.is_suspended:
                self._event_log.event("suspended", new.key)
        if old or self._membership.has_joined:
            for fact in sorted(set(conflicts(new)).difference(conflicts(old) if old else ())):
                self._event_log.event("conflict", None if new.key == SITE else new.key, fact=fact)

    def _note_site(self, old: Record, new: Record, operator: str | None) -> None:
        was_written = {fact: bool(operator) and old.fact(fact) != new.fact(fact) for fact in ("lockdown", "rules")}
        if was_written["lockdown"] or bool(new["lockdown"]) != bool(old["lockdown"]):
            self._event_log.event("lockdown" if new["lockdown"] else "lockdown_ended", operator=operator)
        if was_written["rules"] or new["rules"] != old["rules"]:
            self._event_log.event("rules_changed", operator=operator)


def _is_blocked(guest: Guest) -> bool:
    return guest.wristband is not None and guest.wristband.blocked


def _what_changed(before: Guest | None, guest: Guest) -> dict[str, object]:
    """The fields that were written, with those of their values that do not tell who the guest is."""
    old = before.record if before else Record(guest.key, {})
    changed = [shown for fact, shown in _SHOWN.items() if old.fact(fact) != guest.record.fact(fact)]
    detail: dict[str, object] = {"created": before is None, "changed": changed}
    if "passes" in changed:
        detail["passes_before"] = describe_passes(before)
        detail["passes"] = describe_passes(guest)
    if "suspended" in changed:
        detail["suspended"] = guest.is_suspended
    if "wristband" in changed:
        detail["wristband"] = ("blocked" if band.blocked else "assigned") if (band := guest.wristband) else "removed"
    return detail | {purpose: guest.consents_to(purpose) for purpose in PURPOSES if purpose in changed}
