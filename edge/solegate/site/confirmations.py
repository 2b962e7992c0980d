"""Asking the other units whether an order has reached them, and telling them when theirs has reached us."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from solegate.link.session import MqttMessage, Session
from solegate.link.topics import units_topic
from solegate.protocol.messages import Message
from solegate.roster.roster import Roster
from solegate.roster.stricter import keeps_out
from solegate.site.known_units import KnownUnits
from solegate.site.peers import Peers
from solegate.site.uplink import Uplink

WAIT_S = 3
OnEnd = Callable[[list[str], list[str]], object]  # the units that have confirmed, and those that have not


class _Question(Message):
    token: str
    key: str
    fact: str | None  # None for an erasure
    counter: int
    keeps_out: bool


@dataclass
class _Asked:
    deadline: float
    on_end: OnEnd
    confirmed: set[str] = field(default_factory=set)


class Confirmations:
    def __init__(self, site: str, unit: str, roster: Roster, uplink: Uplink, peers: Peers, known: KnownUnits) -> None:
        self._site, self._unit, self._roster = site, unit, roster
        self._uplink, self._peers, self._known = uplink, peers, known
        self._asked: dict[str, _Asked] = {}
        self._owed: list[tuple[float, _Question]] = []
        uplink.session_began.subscribe(self._listen)

    def so_far(self) -> tuple[list[str], list[str]]:
        """How an order stands when only this unit has it."""
        return self._sorted(set())

    def ask(self, key: str, fact: str | None, on_end: OnEnd) -> None:
        """Call `on_end` once every unit that can has stored this fact as we hold it, or after a few seconds."""
        token, record = secrets.token_hex(8), self._roster.record(key)
        self._asked[token] = _Asked(time.monotonic() + WAIT_S, on_end)
        if record and self._uplink.session and self._able():
            counter, _, value = record.fact(fact or "")
            question = _Question(
                token=token, key=key, fact=fact, counter=counter, keeps_out=keeps_out(fact or "", value)
            )
            self._uplink.session.publish(units_topic(self._site, "ask"), question.model_dump_json().encode())
        self.tick()

    def tick(self) -> None:
        """Answer what can now be answered, and end what has waited long enough."""
        now = time.monotonic()
        self._owed = [(until, question) for until, question in self._owed if now < until and not self._answer(question)]
        for token, asked in list(self._asked.items()):
            if now > asked.deadline or self._able() <= asked.confirmed:
                del self._asked[token]
                asked.on_end(*self._sorted(asked.confirmed))

    def follow(self, key: str, _before: object) -> None:
        if any(question.key == key for _, question in self._owed):
            self.tick()

    def _sorted(self, others: set[str]) -> tuple[list[str], list[str]]:
        """Split the units into confirmed and unconfirmed. We cannot confirm for another unit that has our name."""
        confirmed = others if self._uplink.has_a_twin else {self._unit, *others}
        return sorted(confirmed), sorted({self._unit, *self._known.others} - confirmed)

    def _able(self) -> set[str]:
        return {unit for unit, peer in self._peers.with_our_key.items() if not peer.is_old}

    def _listen(self, session: Session) -> None:
        session.subscribe(units_topic(self._site, "ask"), self._on_question)
        session.subscribe(units_topic(self._site, "stored", "+"), self._on_answer)

    def _on_question(self, message: MqttMessage) -> None:
        with suppress(ValueError):
            if not self._answer(question := _Question.model_validate_json(message.payload)):
                self._owed.append((time.monotonic() + WAIT_S, question))

    def _on_answer(self, message: MqttMessage) -> None:
        if asked := self._asked.get(message.payload.decode(errors="replace")):
            asked.confirmed.add(message.topic.rpartition("/")[2])
            self.tick()

    def _answer(self, question: _Question) -> bool:
        record, session = self._roster.record(question.key), self._uplink.session
        if record is None or session is None or self._uplink.has_a_twin:
            return False
        has_it = record.erased or (
            question.fact is not None
            and record.fact(question.fact).counter >= question.counter
            and keeps_out(question.fact, record[question.fact]) == question.keeps_out
        )
        if has_it:
            session.publish(units_topic(self._site, "stored", self._unit), question.token.encode())
        return has_it
