"""Handlers of the commands that find guests, and say how they stand and what they have done. They work in turns."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from solegate.access.happenings import Situation
from solegate.access.passes import HeldPass
from solegate.control.call import Later, in_slices
from solegate.control.who import who_of
from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.protocol.describe import describe_guest
from solegate.protocol.lookups import Found, History, Standing
from solegate.protocol.messages import GuestInfo
from solegate.roster.guest import Guest
from solegate.roster.lookup import require
from solegate.roster.roster import Roster
from solegate.roster.rules import OUTSIDE
from solegate.roster.search import GuestSearch
from solegate.runtime.clock import Clock
from solegate.runtime.event_log import EventLog
from solegate.runtime.loop import Loop
from solegate.site.known_units import KnownUnits
from solegate.store.history import Wanted, latest_seqs
from solegate.store.store import Store


@dataclass(frozen=True)
class LookupHandlers:
    index: GuestSearch
    roster: Roster
    store: Store
    event_log: EventLog
    known: KnownUnits
    situation: Callable[[], Situation]
    clock: Clock
    loop: Loop

    def search(self, command: commands.Search) -> Later:
        if bool(command.text) == command.in_conflict:
            raise SolegateError("Give either `text` or `in_conflict`.")
        return in_slices(self.loop, self._search(command))

    def check(self, command: commands.Check) -> Standing:
        """Ask the doors' own rules about a guest. Nothing is spent, and nothing opens."""
        guest, situation = require(self.roster, who_of(command)), self.situation()
        premises, joins = situation.premises, situation.premises.layout.joins
        ways_in = sorted(door for door in {*self.known.doors, *joins} if not (door in joins and joins[door].is_way_out))
        visit = premises.presence.inside.get(guest.key)
        return Standing(
            guest=self._describe(guest),
            doors={door: situation.closure or situation.why_not(guest, door) for door in ways_in},
            outer_doors=[door for door in ways_in if door not in joins or joins[door].leaves == OUTSIDE],
            passes={
                each.id: HeldPass(each, premises.use_of(guest.key, each)).why_not(situation.now)
                for each in guest.passes
            },
            zone=visit.zone if visit else None,
        )

    def history(self, command: commands.ReadHistory) -> Later:
        is_of_one = command.guest or command.customer or command.wristband
        wanted = Wanted(
            topic=command.topic,
            guest=require(self.roster, who_of(command)).key if is_of_one else None,
            operator=command.by,
            until_s=command.until.timestamp() if command.until else math.inf,
        )
        within = range(self.store.journal.first_seq, min(command.before_seq, self.event_log.last_seq + 1))
        return in_slices(self.loop, self._history(wanted, within, command.most))

    def _search(self, command: commands.Search) -> Generator[None, None, Found]:
        search = self.index.matching(command.text, self.clock.now_s()) if command.text else self.index.in_conflict()
        guests = yield from search
        return Found(guests=list(map(self._describe, guests[: command.most])), more=len(guests) > command.most)

    def _history(self, wanted: Wanted, within: range, most: int) -> Generator[None, None, History]:
        seqs = yield from latest_seqs(self.store.database, wanted, within, most)
        # All in one turn, so that none names a guest who was erased meanwhile.
        rows: list[dict[str, Any]] = [message for seq in seqs for _, message in self.event_log.read(seq, 1)]
        return History(messages=rows)

    def _describe(self, guest: Guest) -> GuestInfo:
        return describe_guest(guest, self.roster, self.clock.now_s(), self.store.pass_uses.of)
