"""Invented visitors who behave at the doors as real ones do, and the truth about where they are."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from solegate.access.reasons import Reason
from solegate.protocol import commands
from solegate_tools.bench.baths import GUESTS, Message, StagedDoor
from solegate_tools.simulator.odd import SCENES
from solegate_tools.simulator.traffic import Move, Visitor
from solegate_tools.simulator.walker import Walker

TRIES = 3
UNTAPPED_SHARE = 0.3  # of those with only a wristband, who walk out past the reader
ODD_SHARE = 0.05  # of leavers, whose crossing is no clean stride
_NOT_BY_RULE = (Reason.NO_MATCH, Reason.AMBIGUOUS)


class Bathers:
    def __init__(self, doors: Mapping[str, StagedDoor]) -> None:
        self.truth = Counter[str]()
        self.refused_by_rule: dict[int, str] = {}  # visitors with a valid ticket, and the reason
        self.refused_as_another = 0  # times that a door took a guest for someone whose pass does not hold
        self._let_in_wrongly: set[str] = set()
        self.first_strides = Counter[bool]()  # of enrolled guests on the way in, by whether it let them in
        self.named_leavers = self.enrolled_leavers = self.misnamed = 0
        self._doors, self._rng = doors, np.random.default_rng(1)

    def act(self, move: Move) -> None:
        visitor, people = move.visitor, 1 + move.followers
        door = self._doors["sauna" if "sauna" in move.what else "entrance" if move.what == "enter" else "exit"]
        door.wait_until(move.after_s)
        if not visitor.tickets:
            self._walk(door, visitor.number)
            self._walk(door, visitor.number, leaving=True)
        elif move.what == "enter":
            self._enter(door, visitor, move.followers)
            self.truth["spa"] += people
        elif move.what == "enter_sauna":
            self._enter(door, visitor, 0)
            self.truth.update(spa=-1, sauna=1)
        elif move.what == "leave_sauna":
            self._leave(door, visitor, is_backwards=True)
            self.truth.update(spa=1, sauna=-1)
        else:
            self._leave(door, visitor, is_backwards=False)
            self._follow(door, move.followers)
            self.truth["spa"] -= people

    def _enter(self, door: StagedDoor, visitor: Visitor, followers: int) -> None:
        """Try a few times, stepping back in between. Then the desk opens the door."""
        if not (self._walks_in(door, visitor) if visitor.is_enrolled else self._taps_in(door, visitor)):
            door.ask(commands.Open(people=1 + followers, longer=True, operator="desk"))
            self._walk(door, visitor.number)
        self._follow(door, followers)

    def _walks_in(self, door: StagedDoor, visitor: Visitor) -> bool:
        for tried in range(TRIES):
            is_accepted = self._is_accepted(self._walk(door, visitor.number), visitor)
            self.first_strides[is_accepted] += not tried
            if is_accepted:
                return True
            self._walk(door, visitor.number, leaving=True)
        return False

    def _taps_in(self, door: StagedDoor, visitor: Visitor) -> bool:
        if is_accepted := self._is_accepted(door.tap(visitor.wristband), visitor):
            self._walk(door, visitor.number)
        return is_accepted

    def _is_accepted(self, messages: list[Message], visitor: Visitor) -> bool:
        """Also count each refusal by a rule, whether or not its verdict names the guest."""
        for verdict in messages:
            if verdict.get("decision") != "deny" or verdict["reason"] in _NOT_BY_RULE:
                continue
            if verdict["guest"] in (None, f"Guest {visitor.number}"):
                why = " after another was let in as them" * (verdict["guest"] in self._let_in_wrongly)
                self.refused_by_rule[visitor.number] = verdict["reason"] + why
            else:
                self.refused_as_another += 1
        return any(each.get("decision") == "accept" for each in messages)

    def _leave(self, door: StagedDoor, visitor: Visitor, is_backwards: bool) -> None:
        if not (visitor.is_enrolled or is_backwards) and self._rng.random() > UNTAPPED_SHARE:
            door.tap(visitor.wristband)
        scene = str(self._rng.choice(["sandals", "half_off", "short_steps", "walking_stick"]))
        scene = scene if self._rng.random() < ODD_SHARE else "barefoot"
        treads = SCENES[scene](Walker(visitor.number), self._rng, door.doorway.geometry)
        counts = door.doorway.play(treads, is_backwards)
        messages = door.play(counts if scene == "barefoot" else np.concatenate([counts, door.doorway.idle(1)]))
        names = [each["guest"] for each in messages if each.get("type") == "exit" and each["guest"]]
        self.enrolled_leavers += visitor.is_enrolled
        self.named_leavers += visitor.is_enrolled and f"Guest {visitor.number}" in names
        self.misnamed += any(name != f"Guest {visitor.number}" for name in names)

    def _follow(self, door: StagedDoor, people: int) -> None:
        for _ in range(people):
            self._walk(door, 2 * GUESTS + int(self._rng.integers(1 << 20)))

    def _walk(self, door: StagedDoor, person: int, leaving: bool = False) -> list[Message]:
        messages = door.play(door.doorway.walk(Walker(person), leaving))
        accepted = {each["guest"] for each in messages if each.get("decision") == "accept"} - {f"Guest {person}"}
        self._let_in_wrongly |= accepted
        self.misnamed += len(accepted)
        return messages
