"""Handlers of the commands that change a guest."""

from collections.abc import Sequence
from dataclasses import dataclass

from solegate.control.passes import PassEditor
from solegate.control.who import check_name_is_enough, checked, who_of
from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.protocol import commands
from solegate.protocol.arguments import GuestFields
from solegate.protocol.messages import iso_time
from solegate.protocol.results import Erased, GuestOrdered, PassesChanged, Saved
from solegate.roster.guest import PURPOSES, Changes, Consent, Guest, Wristband
from solegate.roster.lookup import Target, Who, find_or_new, matching, require
from solegate.roster.passes import Pass
from solegate.roster.stricter import conflicts
from solegate.roster.tags import is_same_tag
from solegate.runtime.clock import Clock
from solegate.site.audit import RunningModel
from solegate.site.writer import RosterWriter
from solegate.visits.names import group_meant

MOST_LOST = 10


@dataclass(frozen=True)
class GuestHandlers:
    writer: RosterWriter
    passes: PassEditor
    model: RunningModel
    clock: Clock

    def set_guest(self, command: commands.SetGuest) -> Saved:
        target, changes = self.plan(command)
        saved, guest = self.save(target, changes, command.operator), target.guest
        return saved.model_copy(update={"wristband_blocked": bool(guest and guest.has_blocked(command.wristband))})

    def assign_wristband(self, command: commands.AssignWristband) -> Saved:
        who = checked(Who(command.guest, command.customer))
        target = find_or_new(self.writer.roster, who, namesake=command.new)
        changes: Changes = {"wristband": Wristband(command.wristband)}
        if command.add_pass:
            changes["passes"] = self.passes.add(target.guest, command.add_pass)
        if not command.replace:
            check_name_is_enough(who, target.guest, changes, self.clock.now_s())
        return self.save(target, changes, command.operator)

    def block_wristband(self, command: commands.BlockWristband) -> GuestOrdered:
        guest = require(self.writer.roster, who_of(command))
        if guest.wristband is None:
            raise Refused(ErrorCode.NO_WRISTBAND, "That guest has no wristband.")
        self.writer.change(guest.key, {"wristband": guest.wristband._replace(blocked=True)}, command.operator)
        return GuestOrdered(guest_key=guest.key)

    def suspend(self, command: commands.Suspend) -> GuestOrdered:
        guest = require(self.writer.roster, who_of(command))
        self.writer.change(guest.key, {"suspended": command.on}, command.operator)
        return GuestOrdered(guest_key=guest.key)

    def set_pass(self, command: commands.SetPass) -> PassesChanged:
        guest = require(self.writer.roster, who_of(command))
        return self._save_passes(guest, self.passes.replace(guest, [command]), command.operator)

    def edit_pass(self, command: commands.EditPass) -> PassesChanged:
        guest = require(self.writer.roster, who_of(command))
        return self._save_passes(guest, self.passes.edit(guest, command), command.operator)

    def set_consent(self, command: commands.SetConsent) -> GuestOrdered:
        guest = require(self.writer.roster, who_of(command))
        changes: Changes = {}
        for purpose in PURPOSES:
            if (given := getattr(command, purpose)) is not None:
                changes[purpose] = Consent(given, iso_time(self.clock.now_s()), command.operator)
        if not changes:
            raise SolegateError("Say what the guest gave or withdrew consent to: recognition, learning or training.")
        if command.learning and (earlier := guest.consent("learning")) and earlier.given:
            changes["learning"] = earlier  # what has been learnt rests on it, and a repeat must not lose that
        if command.recognition is False:
            changes |= {"mat": None, "sole": None}
            if command.training is None and guest.consents_to("training"):  # or their strides would stay in training
                changes["training"] = changes["recognition"]
        self.writer.change(guest.key, changes, command.operator)
        return GuestOrdered(guest_key=guest.key)

    def erase(self, command: commands.Erase) -> Erased:
        who = who_of(command)
        if who.key and (record := self.writer.roster.record(who.key)) and record.erased:
            return Erased(guest_key=record.key, models=[])
        guest = require(self.writer.roster, who)
        self.writer.erase(guest, command.operator)
        return Erased(guest_key=guest.key, models=self.model.trained_on(guest))

    def plan(self, fields: GuestFields) -> tuple[Target, Changes]:
        """Check what `set_guest` asks, and return only what would change. Nothing is written."""
        who = self._meant(fields)
        target = find_or_new(self.writer.roster, who, namesake=fields.new)
        guest, given = target.guest, fields.model_fields_set
        changes: Changes = {}
        if fields.name and fields.name != target.name:
            changes["name"] = fields.name
        if guest and who.key and "customer" in given and fields.customer != guest.customer:
            if fields.customer and (others := self.writer.roster.customers(fields.customer)):
                raise Refused(ErrorCode.CUSTOMER_TAKEN, f"Guest {others[0].key} has that customer id already.")
            changes["customer"] = fields.customer
        if "wristband" in given and _is_another_wristband(guest, fields.wristband):
            changes["wristband"] = Wristband(fields.wristband) if fields.wristband else None
        held = guest.passes if guest else ()
        if fields.passes is not None and (passes := self.passes.replace(guest, fields.passes)) != held:
            changes["passes"] = passes
        if fields.add_pass and fields.passes is not None:
            raise Refused(ErrorCode.INVALID_PASS, "Give either `passes` or `add_pass`, and not both.")
        if fields.add_pass and (passes := self.passes.add(guest, fields.add_pass, fields.add_pass.id)) != held:
            changes["passes"] = passes
        if fields.groups is not None and (groups := self._groups(guest, fields.groups)) is not None:
            changes["groups"] = groups
        check_name_is_enough(who, guest, changes, self.clock.now_s())
        return target, changes

    def save(self, target: Target, changes: Changes, operator: str) -> Saved:
        """Write a guest who may be new. A wristband that is given leaves whoever had it."""
        wearers = self.writer.roster.wearers(band.id) if (band := changes.get("wristband")) else []
        others = [wearer.key for wearer in wearers if wearer.key != target.key]
        for other in others:
            self._change(other, {"wristband": None}, operator)
        changes = target.first_facts | changes
        guest = self._change(target.key, changes, operator) if changes else target.guest
        return Saved(
            guest_key=target.key,
            created=target.guest is None,
            taken_from=others,
            before=self.passes.describe(target.guest),
            after=self.passes.describe(guest),
        )

    def _change(self, key: str, changes: Changes, operator: str) -> Guest:
        """Write the changes. A blocked wristband that is replaced is remembered, because a server may send it again."""
        if "wristband" in changes and (guest := self.writer.roster.guest(key)) and guest.blocked_wristbands:
            given = changes["wristband"]
            lost = [number for number in guest.blocked_wristbands if not (given and is_same_tag(given.id, number))]
            changes = changes | {"lost_wristbands": lost[-MOST_LOST:]}
        return self.writer.change(key, changes, operator)

    def _groups(self, guest: Guest | None, names: Sequence[str]) -> list[str] | None:
        """The guest's groups from now on, or None if they stay. The same ones are written only to settle a conflict."""
        had, rules = guest.groups if guest else [], self.passes.maker.rules
        groups = sorted({name if name in had else group_meant(rules.require()[0], name) for name in names})
        return groups if groups != had or (guest and "groups" in conflicts(guest.record)) else None

    def _meant(self, fields: GuestFields) -> Who:
        roster, said = self.writer.roster, Who(fields.guest, fields.customer)
        if said.key:
            return Who(said.key)
        if fields.customer and roster.customers(fields.customer):
            return said
        name = fields.guest or fields.name
        if fields.customer and name and fields.wristband:  # name and wristband together find one who has no id yet
            known = [guest for guest in matching(roster, Who(name, None, fields.wristband)) if not guest.customer]
            if len(known) == 1:
                return Who(known[0].key)
        return checked(Who(name, fields.customer))

    def _save_passes(self, guest: Guest, passes: tuple[Pass, ...], operator: str) -> PassesChanged:
        """Write the passes even if they are unchanged, because writing settles a conflict."""
        after = self.writer.change(guest.key, {"passes": passes}, operator)
        return PassesChanged(guest_key=guest.key, before=self.passes.describe(guest), after=self.passes.describe(after))


def _is_another_wristband(guest: Guest | None, number: str | None) -> bool:
    """Whether `set_guest` should give it. Only `assign_wristband` puts one that was blocked back in use."""
    if guest is None:
        return number is not None
    return not (is_same_tag(number, guest.label("wristband")) or guest.has_blocked(number))
