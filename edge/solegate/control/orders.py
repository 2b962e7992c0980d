"""Orders for the whole site: they are stored at once, and answered when the other units have confirmed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from solegate.control.call import Call, Later
from solegate.control.guests import GuestHandlers
from solegate.control.rules import RuleHandlers
from solegate.protocol import commands
from solegate.protocol.results import Confirmed, Ordered
from solegate.roster.guest import PURPOSES
from solegate.roster.record import SITE
from solegate.site.broker_save import BrokerSave
from solegate.site.confirmations import Confirmations
from solegate.site.writer import RosterWriter


@dataclass(frozen=True)
class OrderHandlers:
    guests: GuestHandlers
    rules: RuleHandlers
    writer: RosterWriter
    confirmations: Confirmations
    broker_save: BrokerSave
    is_apart: Callable[[], bool]

    def lockdown(self, command: commands.Lockdown) -> Later:
        self.writer.set_lockdown(command.on, command.operator)
        return self._confirmed(Ordered(only_here=self.is_apart()), SITE, "lockdown")

    def block_wristband(self, command: commands.BlockWristband) -> Later:
        blocked = self.guests.block_wristband(command)
        return self._confirmed(blocked, blocked.guest_key, "wristband")

    def suspend(self, command: commands.Suspend) -> Later:
        suspended = self.guests.suspend(command)
        return self._confirmed(suspended, suspended.guest_key, "suspended")

    def set_rules(self, command: commands.SetRules) -> Later:
        return self._confirmed(self.rules.set(command), SITE, "rules")

    def set_consent(self, command: commands.SetConsent) -> Later:
        recorded = self.guests.set_consent(command)
        # They are all in one record, so a unit that has one answer has the others.
        fact = next(purpose for purpose in PURPOSES if getattr(command, purpose) is not None)
        return self._confirmed(recorded, recorded.guest_key, fact)

    def erase(self, command: commands.Erase) -> Later:
        erased = self.guests.erase(command)
        return self._confirmed(erased, erased.guest_key, None)

    def _confirmed(self, result: Confirmed, key: str, fact: str | None) -> Later:
        def with_units(confirmed: list[str], unconfirmed: list[str]) -> Confirmed:
            return result.model_copy(update={"confirmed": confirmed, "unconfirmed": unconfirmed})

        def start(call: Call) -> None:
            ask = partial(self.confirmations.ask, key, fact, lambda *units: call.answer(with_units(*units)))
            call.store.on_commit(ask)
            call.store.on_commit(self.broker_save.request)

        return Later(start, so_far=with_units(*self.confirmations.so_far()))
