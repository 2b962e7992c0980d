"""Keeping a gallery true to the roster: templates come from the cache, or are built from the enrolments."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from solegate.errors import SolegateError
from solegate.evidence import Modality
from solegate.recognition.gallery import Gallery
from solegate.recognition.recognisers import Recogniser
from solegate.roster.record import Record
from solegate.roster.roster import Roster
from solegate.runtime.loop import Loop
from solegate.store.store import Store

BATCH = 32  # guests whose templates share one sync


@dataclass(frozen=True)
class Order:
    guest: Record
    captures: list[bytes]


class TemplateKeeper:
    def __init__(self, modality: Modality, recogniser: Recogniser, store: Store, roster: Roster, door: str) -> None:
        self.modality, self.recogniser, self.gallery = modality, recogniser, Gallery()
        self.unusable: dict[str, str] = {}  # guest: why this model can make nothing of their enrolment
        self._store, self._roster, self._door = store, roster, door
        self._wanted: dict[str, None] = {}
        self._building = False

    def load(self) -> None:
        """Fill the gallery. A new model makes every template afresh here, so no guest has to enrol again."""
        for key, template in self._store.templates.of_model(self.modality, self.recogniser.model.digest):
            if guest := self._roster.guest(key):
                self._show(guest, template)
        self._wanted = {g.key: None for g in self._roster if g.key not in self.gallery and g[self.modality]}
        while orders := self._take_orders():
            self._file(orders, self._build(orders))

    def follow(self, old: Record | None, new: Record) -> None:
        """A template that is out of date goes at once. `build_in_worker` makes the new one."""
        if new[self.modality] == (old and old[self.modality]):
            self.gallery.set_window(new.key, new.pass_.window(self._door))
            return
        self.gallery.remove(new.key)
        self.unusable.pop(new.key, None)
        if new[self.modality]:
            self._wanted[new.key] = None

    def build_in_worker(self, loop: Loop) -> None:
        if not self._building and (orders := self._take_orders()):
            self._building = True
            loop.run_in_worker("templates", partial(self._build, orders), partial(self._built, loop, orders))

    def _built(self, loop: Loop, orders: Sequence[Order], templates: Future[list[bytes | SolegateError]]) -> None:
        self._building = False
        self._file(orders, templates.result())
        self.build_in_worker(loop)

    def _take_orders(self) -> list[Order]:
        orders: list[Order] = []
        while self._wanted and len(orders) < BATCH:
            guest = self._roster.guest(self._wanted.popitem()[0])  # the newest first: they are at the door
            if guest and guest[self.modality]:
                orders.append(Order(guest, self._store.guests.captures(guest.key, self.modality)))
        return orders

    def _build(self, orders: Sequence[Order]) -> list[bytes | SolegateError]:
        """Safe on any thread."""
        templates: list[bytes | SolegateError] = []
        for order in orders:
            try:
                templates.append(self.recogniser.template(order.captures, (order.guest.key, order.guest.name)))
            except SolegateError as error:
                templates.append(error)
        return templates

    def _file(self, orders: Sequence[Order], templates: Sequence[bytes | SolegateError]) -> None:
        fresh = []
        for order, template in zip(orders, templates, strict=True):
            guest = self._roster.guest(order.guest.key)
            if not guest or guest[self.modality] != order.guest[self.modality]:
                continue
            if isinstance(template, SolegateError):
                self.unusable[guest.key] = str(template)
            else:
                self._show(guest, template)
                fresh.append((guest, template))
        with self._store.transaction():
            for guest, template in fresh:
                enrolment_id, digest = guest[self.modality]["id"], self.recogniser.model.digest
                self._store.templates.put(guest.key, self.modality, enrolment_id, digest, template)

    def _show(self, guest: Record, template: bytes) -> None:
        self.gallery.put(guest.key, self.recogniser.row(template), guest.pass_.window(self._door))
