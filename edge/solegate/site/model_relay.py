"""Passing the delivered model on to a unit that was off, or has joined since.

    model/runs/UNIT     the delivery that a unit obeys, every few seconds
    model/ask/UNIT      a request to that unit for one piece
    model/piece/UNIT    the answer, for the unit that asked

All are sealed with the present site key, and none is retained. So the broker keeps no model, and a new key or a
broker that lost its store needs no repair.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from solegate.errors import SolegateError
from solegate.link.session import MqttMessage, Session
from solegate.link.topics import units_topic
from solegate.models.folder import pack_model
from solegate.protocol.delivery import Delivery, Piece
from solegate.protocol.messages import Message
from solegate.runtime.loop import Every, Loop
from solegate.schema import Label
from solegate.site.model_switch import LANE, ModelSwitch
from solegate.site.site_key import SiteKey
from solegate.site.uplink import Uplink

ANNOUNCE_S = 2
ANSWER_S = 10  # for a piece, before whoever announces next is asked


class _Request(Message):
    unit: Label
    delivery: Delivery
    offset: int


class ModelRelay:
    def __init__(self, site: str, unit: str, switch: ModelSwitch, key: SiteKey, uplink: Uplink, loop: Loop) -> None:
        self._unit, self._switch, self._key, self._uplink, self._loop = unit, switch, key, uplink, loop
        self._topic = partial(units_topic, site, "model")
        self._announcing = Every(ANNOUNCE_S)
        self._holder, self._asked_at = "", -math.inf
        uplink.session_began.subscribe(self._listen)

    def tick(self) -> None:
        if self._announcing.is_due() and (delivery := self._switch.running):
            self._send("runs", self._unit, delivery.model_dump_json().encode())

    def _listen(self, session: Session) -> None:
        self._asked_at = -math.inf
        session.subscribe(self._topic("runs", "+"), partial(self._open, self._on_runs))
        session.subscribe(self._topic("ask", self._unit), partial(self._open, self._on_ask))
        session.subscribe(self._topic("piece", self._unit), partial(self._open, self._on_piece))

    def _open(self, hear: Callable[[str, bytes], None], message: MqttMessage) -> None:
        if cipher := self._key.site_cipher:
            with suppress(SolegateError, ValueError):  # it is under another key, or out of date. More will come.
                hear(message.topic.rpartition("/")[2], cipher.open(message.payload, message.topic))

    def _on_runs(self, unit: str, payload: bytes) -> None:
        delivery = Delivery.model_validate_json(payload)
        if time.monotonic() - self._asked_at > ANSWER_S and self._switch.wants(delivery):
            self._holder = unit
            self._ask_for(delivery)

    def _ask_for(self, delivery: Delivery) -> None:
        self._asked_at = time.monotonic()
        request = _Request(unit=self._unit, delivery=delivery, offset=self._switch.arrivals.received(delivery))
        self._send("ask", self._holder, request.model_dump_json().encode())

    def _on_ask(self, _unit: str, payload: bytes) -> None:
        request = _Request.model_validate_json(payload)
        folder = self._switch.delivered.folder_of(request.delivery)

        def cut() -> bytes:
            return Piece.of(request.delivery, pack_model(folder) if folder else b"", request.offset).to_bytes()

        def answer(piece: Future[bytes]) -> None:
            if not piece.exception():
                self._send("piece", request.unit, piece.result())

        if request.delivery == self._switch.running:
            self._loop.run_in_worker(LANE, cut, answer)

    def _on_piece(self, _unit: str, payload: bytes) -> None:
        piece, self._asked_at = Piece.from_bytes(payload), -math.inf
        if self._switch.wants(piece.delivery):
            self._switch.take(piece)
        if self._switch.wants(piece.delivery):
            self._ask_for(piece.delivery)

    def _send(self, level: str, unit: str, payload: bytes) -> None:
        if (session := self._uplink.session) and (cipher := self._key.site_cipher):
            topic = self._topic(level, unit)
            session.publish_lossy(topic, cipher.seal(payload, topic))
