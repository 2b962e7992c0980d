"""The models of a site's units: reading them, delivering another, and finding out who runs it.

A model is personal data, so none is written to the desk's disk, where a killed command would leave it.
"""

import time
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from solegate.errors import SolegateError
from solegate.models.folder import ModelFolder, read_package
from solegate.protocol.commands import GetModel, SetModel, ShowModel
from solegate.protocol.delivery import MOST_MODEL_BYTES, PIECE_BYTES, Delivery, Kind, Piece
from solegate.protocol.messages import GuestInfo
from solegate.protocol.results import ModelState
from solegate.roster.record import KEY
from solegate_tools.client.site import SiteClient
from solegate_tools.client.unit import UnitClient

PREPARE_S = 1800  # for a unit to build every guest's template
FETCH_S = 10  # for a unit that lacks the site's model to begin fetching it from another
READ_AGAIN_S = 0.2
_SAME_SITE = "The rest of the site cannot be seen from a unit. Run `solegate model show` at a desk."


@dataclass(frozen=True)
class Delivered:
    """Which units run a delivered model so far. The others get it from those that have it."""

    delivery: Delivery
    confirmed: list[str]
    unconfirmed: dict[str, str]  # by unit: the cause
    subjects: Set[str] = frozenset()  # whom the model has learnt from, if it has just been sent


class SiteModels:
    """The site's models, as each unit described its own when this object was made."""

    def __init__(self, site: SiteClient) -> None:
        survey = site.survey()
        self.states = survey.ask(lambda unit: unit.ask(ShowModel()))
        self.left_out = dict(survey.left_out)
        if site.config.unit and site.config.shares_roster:
            self.left_out["the other units"] = _SAME_SITE
        self._clients = {client.unit: client for client in survey.units if client.unit in self.states}
        self._operator = site.operator

    @property
    def serial(self) -> int:
        return max(state.serial for state in self.states.values())

    @property
    def has_real_sensors(self) -> bool:
        return any(state.real_sensors for state in self.states.values())

    @property
    def delivery(self) -> Delivery | None:
        """The latest that any unit obeys."""
        obeyed = (state.delivery for state in self.states.values() if state.delivery)
        return max(obeyed, key=lambda delivery: delivery.rank, default=None)

    def fetch_running(self) -> list[ModelFolder]:
        """Fetch each model that is in use, except one that its unit is about to replace.

        An installed model comes last. Where it runs beside a delivered one, it is the newer.
        """
        serial = self.delivery.serial if self.delivery else 0
        holders = {
            state.version: unit
            for unit, state in sorted(self.states.items(), key=lambda item: item[1].delivery is None)
            if state.version and (state.serial >= serial or state.refused)
        }
        return [read_package(self._fetch(unit), Path(f"The model of {unit}")) for unit in holders.values()]

    def send(self, package: bytes, kind: Kind) -> Delivered:
        """Deliver a packed model, or with no bytes the installed ones, and wait for the units to switch."""
        if len(package) > MOST_MODEL_BYTES:
            raise SolegateError(f"The model is over {MOST_MODEL_BYTES >> 20} MB. Send it in a release instead.")
        model = read_package(package, Path("The model")) if package else None
        delivery = Delivery(
            serial=max(self.serial + 1, int(time.time())),  # the time orders it after one that only an absent unit has
            version=model.version if model else None,
            kind=kind,
            time_s=time.time(),
            operator=self._operator,
        )
        failed = {}
        for unit, client in self._clients.items():
            try:
                for command in _pieces(client, delivery, package):
                    client.ask(command)
            except SolegateError as error:
                failed[unit] = str(error)
        subjects = {subject for part in model.parts.values() for subject in part.subjects} if model else set()
        return replace(self.confirm(delivery, failed), subjects=subjects)

    def roll_back(self, despite_missing: bool = False) -> Delivered:
        """Deliver the model that ran before the latest delivery."""
        if (delivery := self.delivery) is None:
            raise SolegateError("No unit runs a delivered model. For a release's, see `solegate update rollback`.")
        if delivery.kind == "rollback":
            raise SolegateError("The site has gone back already, and keeps no other model. See `solegate model send`.")
        # A unit that missed deliveries keeps an older model, or none.
        kept = {each.earlier: unit for unit, each in self.states.items() if each.earlier and each.delivery == delivery}
        earlier = max(kept, key=lambda each: each.rank, default=None)
        if earlier is None and self.left_out and not despite_missing:
            raise SolegateError(
                f"No unit that answers keeps an earlier model, but {', '.join(sorted(self.left_out))} may. Try again "
                "when all answer. With --anyway, each goes back to the model of its settings or release, or to none."
            )
        package = self._fetch(kept[earlier], earlier=True) if earlier and earlier.version else b""
        return self.send(package, "rollback")

    def confirm(self, delivery: Delivery, failed: Mapping[str, str] | None = None) -> Delivered:
        """Wait until each unit runs the delivery, or will not. `failed` says why it could not be sent to some."""
        began, causes = time.monotonic(), dict[str, str | None]()
        for unit, client in self._clients.items():
            try:
                causes[unit] = _await_switch(client, delivery, began, (failed or {}).get(unit))
            except SolegateError as error:
                causes[unit] = str(error)
        unconfirmed = self.left_out | {unit: cause for unit, cause in causes.items() if cause}
        return Delivered(delivery, sorted(causes.keys() - unconfirmed), unconfirmed)

    def _fetch(self, unit: str, earlier: bool = False) -> bytes:
        client = self._clients[unit]
        pages = client.pages(partial(GetModel, earlier=earlier))
        return b"".join(client.transit.unwrap(command, page.sealed)[0] for command, page in pages)


def count_without_consent(subjects: Set[str], guests: Sequence[GuestInfo]) -> int:
    """How many of a model's cohort have withdrawn from training, or have a key that is no longer a guest's."""
    keys = {guest.guest_key for guest in guests}
    withdrawn = [guest for guest in guests if guest.training and not guest.training.given]
    labels = {label for guest in withdrawn for label in (guest.guest_key, guest.guest)}
    return len(subjects & labels) + sum(bool(KEY.fullmatch(subject)) for subject in subjects - keys)


def _pieces(client: UnitClient, delivery: Delivery, package: bytes) -> Iterator[SetModel]:
    for offset in range(0, max(len(package), 1), PIECE_BYTES):
        command = SetModel(piece="")
        sealed = client.transit.wrap(command, [Piece.of(delivery, package, offset).to_bytes()])
        yield command.model_copy(update={"piece": sealed})


def _await_switch(client: UnitClient, delivery: Delivery, began: float, failure: str | None) -> str | None:
    """Return None once the unit runs the delivery, or else why it does not."""
    while (state := client.ask(ShowModel())).delivery != delivery:
        if cause := _why_not(state, delivery, time.monotonic() - began, failure):
            return cause
        time.sleep(READ_AGAIN_S)
    return None


def _why_not(state: ModelState, delivery: Delivery, waited_s: float, failure: str | None) -> str | None:
    if state.preparing == delivery:
        return "It is still building the guests' templates." if waited_s > PREPARE_S else None
    if state.refused == delivery:
        return f"It refuses the model. {state.refusal}"
    if state.serial >= delivery.serial:
        return f"It runs model {state.version}, which was delivered or installed later."
    return (failure or "It has yet to fetch the model from another unit.") if waited_s > FETCH_S else None
