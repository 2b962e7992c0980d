"""Keeping a gallery true to the roster: templates come from the cache, or are built from the guests' captures."""

from collections.abc import Callable, Collection, Iterator, Sequence, Set
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from solegate.errors import SolegateError
from solegate.evidence import Modality
from solegate.recognition.calibrated import CalibratedGallery
from solegate.recognition.calibrator import Calibrator
from solegate.recognition.gallery import Windows
from solegate.recognition.recognisers import Recogniser
from solegate.roster.guest import Enrolment, Guest
from solegate.roster.roster import Roster
from solegate.runtime.loop import Loop
from solegate.store.store import Store

# Scans are large, so few are held at a time.
BATCH: dict[Modality, int] = {"mat": 32, "sole": 4}  # guests whose templates are made and stored together
LANES: dict[Modality, int] = {"mat": 2, "sole": 1}  # workers


@dataclass(frozen=True)
class _Order:
    guest: Guest
    enrolment: Enrolment
    captures: list[bytes]  # those enrolled, and then those learnt
    revision: int | None  # of the learnt strides, if there are any


class TemplateKeeper:
    def __init__(
        self,
        modality: Modality,
        recogniser: Recogniser,
        store: Store,
        roster: Roster,
        windows_of: Callable[[Guest], Windows],
        loop: Loop,
    ) -> None:
        """Fill the gallery from the cache. `fill` or `build_in_worker` makes the rest, so nobody enrols again."""
        self.modality, self.recogniser, self.gallery = modality, recogniser, CalibratedGallery(recogniser)
        self.calibrator = Calibrator(self.gallery, modality, loop)
        self.unusable: dict[str, str] = {}  # guest: why this model can make nothing of their enrolment
        self._store, self._roster, self._windows_of, self._loop = store, roster, windows_of, loop
        self._learns = modality == "mat"
        self._idle_lanes = [f"templates-{modality}-{number}" for number in range(LANES[modality])]
        self._building: set[str] = set()  # guests. Each is in one lane at a time, so an older template never wins.
        self._seen_revision = 0
        for guest, template in self._cached(grown=set(self._newly_grown())):
            self._show(guest, template)
        self._wanted = {g.key: None for g in roster if g.key not in self.gallery and self._enrolment(g)}

    @property
    def is_complete(self) -> bool:
        return not self._wanted and not self._building

    def fill(self) -> None:
        """Make every missing template now, on this thread."""
        while orders := self._take_orders():
            self._file(orders, self._build(orders))

    def follow(self, key: str, before: Guest | None) -> None:
        """Take in a change to a guest. An old enrolment's template goes at once, and a worker makes the new one."""
        guest = self._roster.guest(key)
        enrolment = self._enrolment(guest)
        if enrolment != self._enrolment(before):
            self.gallery.remove(key)
            self.unusable.pop(key, None)
            if enrolment:
                self._want(key)
        elif guest and enrolment:
            self.gallery.set_windows(key, self._windows_of(guest))
            if self._learns and before and before.learning_basis not in (None, guest.learning_basis):
                self._want(key)

    def build_in_worker(self) -> None:
        """Make what is missing, and make again what has grown. Meanwhile a guest's earlier template serves."""
        while self._idle_lanes and self._is_worth_a_lane() and (orders := self._take_orders()):
            lane = self._idle_lanes.pop()
            self._building.update(order.guest.key for order in orders)
            self._loop.run_in_worker(lane, partial(self._build, orders), partial(self._built, lane, orders))

    def drop_other_models(self) -> None:
        self._store.templates.drop_others(self.modality, self.recogniser.model.digest)

    def _cached(self, grown: Set[str]) -> Iterator[tuple[Guest, bytes]]:
        """The cached templates that are up to date. That of the enrolment alone is not, for a guest who has `grown`."""
        templates, digest = self._store.templates, self.recogniser.model.digest
        for key, template in templates.of_model(self.modality, digest):
            if key not in grown and (guest := self._roster.guest(key)):
                yield guest, template
        for key, basis, template in templates.grown_of_model(digest) if grown else ():
            if (guest := self._roster.guest(key)) and guest.learning_basis == basis:
                yield guest, template

    def _newly_grown(self) -> Collection[str]:
        """The guests whose learnt strides have changed since the last call.

        The store is asked, so a keeper that is built beside the running one misses nothing.
        """
        revisions = self._store.learnt.changed_since(self._seen_revision) if self._learns else {}
        self._seen_revision = max(revisions.values(), default=self._seen_revision)
        return revisions

    def _want(self, key: str) -> None:
        self._wanted[key] = None
        if self._idle_lanes:
            self._loop.post_later(self.build_in_worker)

    def _is_worth_a_lane(self) -> bool:
        """Whether to start a batch. Beside another, it must be a full one."""
        return not self._building or len(self._wanted) >= BATCH[self.modality]

    def _built(self, lane: str, orders: Sequence[_Order], templates: Future[Sequence[bytes | SolegateError]]) -> None:
        self._loop.post_later(partial(self._keep, lane, orders, templates))  # a write waits until no guest does

    def _keep(self, lane: str, orders: Sequence[_Order], templates: Future[Sequence[bytes | SolegateError]]) -> None:
        self._idle_lanes.append(lane)
        self._building.difference_update(order.guest.key for order in orders)
        self._file(orders, templates.result())
        self.build_in_worker()

    def _take_orders(self) -> list[_Order]:
        orders: list[_Order] = []
        self._wanted |= dict.fromkeys(self._newly_grown())
        postponed: dict[str, None] = {}
        while self._wanted and len(orders) < BATCH[self.modality]:
            key, _ = self._wanted.popitem()  # the newest first: they are at the door
            if key in self._building:
                postponed[key] = None
            elif (guest := self._roster.guest(key)) and (enrolment := self._enrolment(guest)):
                orders.append(self._order(guest, enrolment))
        self._wanted |= postponed
        return orders

    def _order(self, guest: Guest, enrolment: Enrolment) -> _Order:
        captures = self._store.guests.captures(guest.key, self.modality)
        if self._learns and (learning := self._store.learnt.of(guest)):
            return _Order(guest, enrolment, captures + [each.capture for each in learning.strides], learning.revision)
        return _Order(guest, enrolment, captures, None)

    def _build(self, orders: Sequence[_Order]) -> Sequence[bytes | SolegateError]:
        """Make each order's template, or say why not. Safe on any thread."""
        names = [(order.guest.key, order.guest.name) for order in orders]
        try:
            return self.recogniser.templates([order.captures for order in orders], names)
        except SolegateError as error:
            return [error] if len(orders) == 1 else [self._build([order])[0] for order in orders]

    def _file(self, orders: Sequence[_Order], templates: Sequence[bytes | SolegateError]) -> None:
        fresh = []
        for order, template in zip(orders, templates, strict=True):
            guest = self._roster.guest(order.guest.key)
            if not guest or self._enrolment(guest) != order.enrolment:
                continue
            if order.revision is not None and guest.learning_basis != order.guest.learning_basis:
                continue  # they have withdrawn meanwhile, and `follow` has asked for another
            if isinstance(template, SolegateError):
                self.unusable[guest.key] = str(template)
            else:
                self._show(guest, template)
                fresh.append((order, template))
        digest = self.recogniser.model.digest
        with self._store.transaction():
            for order, template in fresh:
                if order.revision is None:
                    self._store.templates.put(order.guest.key, self.modality, order.enrolment.id, digest, template)
                else:
                    self._store.templates.put_grown(order.guest.key, order.revision, digest, template)

    def _show(self, guest: Guest, template: bytes) -> None:
        self.gallery.enrol(guest.key, template, self._windows_of(guest))

    def _enrolment(self, guest: Guest | None) -> Enrolment | None:
        return guest.enrolments.get(self.modality) if guest else None
