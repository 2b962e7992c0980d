"""Changing to a delivered model: it is checked and its galleries are built beside the door, which never stops."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from solegate.config import Config
from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.evidence import Modality
from solegate.models.folder import check_test_cases, unpack_model
from solegate.protocol.delivery import Delivery, Piece
from solegate.recognition.delivered import DeliveredModels, load_delivered
from solegate.recognition.recognisers import Recognisers, load_recognisers
from solegate.recognition.running import Recognition
from solegate.recognition.templates import TemplateKeeper
from solegate.roster.guest import Guest
from solegate.runtime.event_log import EventLog
from solegate.runtime.loop import Loop
from solegate.site.model_arrivals import Arrivals

LANE = "model"  # the one worker that touches the models' folders
RETRY_S = 3600  # before a model that was refused is fetched again. A full disk may have been cleared by then.
log = logging.getLogger("solegate")


@dataclass(frozen=True)
class Refusal:
    delivery: Delivery
    cause: str
    at: float = field(default_factory=time.monotonic)


@dataclass(frozen=True)
class _Checked:
    recognisers: Recognisers
    new_keepers: dict[Modality, TemplateKeeper]  # a part that has not changed keeps its gallery


class ModelSwitch:
    def __init__(
        self,
        config: Config,
        delivered: DeliveredModels,
        recognition: Recognition,
        keeper_for: Callable[[Recognisers, Modality], TemplateKeeper],
        event_log: EventLog,
        loop: Loop,
    ) -> None:
        self.delivered, self.arrivals = delivered, Arrivals()
        self.preparing: Delivery | None = None
        self.refusal: Refusal | None = None
        self._config, self._recognition, self._keeper_for = config, recognition, keeper_for
        self._event_log, self._loop = event_log, loop
        self._checked: _Checked | None = None

    @property
    def running(self) -> Delivery | None:
        """The delivery that the unit obeys."""
        delivery = self.delivered.in_force
        return delivery if delivery and delivery.version in (None, self._recognition.recognisers.version) else None

    @property
    def unloadable(self) -> Refusal | None:
        """The delivery that the unit should obey, if it had to start without that model."""
        if (delivery := self.delivered.in_force) and not self.running and not self.preparing:
            cure = "Unless another unit supplies it, run `solegate model send`."
            return Refusal(delivery, f"Its copy could not be loaded at the start, as its log says. {cure}")
        return None

    def wants(self, delivery: Delivery) -> bool:
        """Whether to fetch what another unit runs."""
        refusal = self.refusal
        is_refused = refusal and refusal.delivery == delivery and time.monotonic() - refusal.at < RETRY_S
        return not (is_refused or self._has(delivery) or self._has_later(delivery))

    def take(self, piece: Piece) -> None:
        """Take a piece of a model. After the last, the model is prepared."""
        delivery = piece.delivery
        if self._has_later(delivery):
            raise Refused(ErrorCode.CHANGED_MEANWHILE, "The unit has a later model. See `solegate model show`.")
        if not self._has(delivery) and (package := self.arrivals.add(piece)) is not None:
            self.preparing, self._checked, self.refusal = delivery, None, None
            check = partial(self._check, delivery, package, self._has_own_model())
            self._loop.run_in_worker(LANE, check, partial(self._build_galleries, delivery))

    def follow(self, key: str, before: Guest | None) -> None:
        for keeper in self._checked.new_keepers.values() if self._checked else ():
            keeper.follow(key, before)

    def tick(self) -> None:
        """Switch once every gallery is complete, and its guests have been tried against each other."""
        if self.preparing and self._checked:
            keepers = self._checked.new_keepers.values()
            for keeper in keepers:
                keeper.build_in_worker()  # again, since a fault of the store stops it
                if keeper.is_complete:
                    keeper.calibrator.tick()
            if all(keeper.is_complete and not keeper.gallery.untried for keeper in keepers):
                self._switch(self.preparing, self._checked)

    def _has(self, delivery: Delivery) -> bool:
        """Whether it runs or soon will, or has given way to a model that was installed since."""
        gave_way = self.delivered.latest if self.delivered.in_force is None else None
        return delivery in (self.running, self.preparing, gave_way)

    def _has_later(self, delivery: Delivery) -> bool:
        return any(held and held.rank > delivery.rank for held in (self.delivered.latest, self.preparing))

    def _has_own_model(self) -> bool:
        """Whether the unit recognises strides, with a model that is not itself a site's first."""
        recognisers = self._recognition.recognisers
        is_a_first = self.running and self.running.kind == "first"
        return "mat" in recognisers.modalities and not is_a_first and not self._is_unfit(recognisers)

    def _is_unfit(self, recognisers: Recognisers) -> bool:
        return recognisers.simulated and self._config.has_real_sensors

    def _check(self, delivery: Delivery, package: bytes, has_own_model: bool) -> Recognisers:
        """Load the delivery's model, or raise if the unit must not run it. Safe on any thread."""
        if delivery.kind == "first" and has_own_model:
            raise SolegateError("It has not been compared with this unit's own model. `solegate model send` overrides.")
        folder = self.delivered.folder_of(delivery)
        recognisers = self._unpack(package, folder) if folder else load_recognisers(self._config)
        if delivery.version not in (None, recognisers.version):
            raise SolegateError(f"It is model {recognisers.version}, and not {delivery.version}. Send it again.")
        if self._is_unfit(recognisers):
            raise SolegateError("It is of simulated feet, and this unit has real sensors. Train on real ones.")
        return recognisers

    def _unpack(self, package: bytes, folder: Path) -> Recognisers:
        unpack_model(package, folder)
        check_test_cases(folder)
        return load_delivered(self._config, folder)

    def _build_galleries(self, delivery: Delivery, outcome: Future[Recognisers]) -> None:
        if delivery != self.preparing:
            return
        if error := outcome.exception():
            self._refuse(delivery, error)
            return
        recognisers = outcome.result()
        changed = [modality for modality in recognisers.modalities if not self._runs_part(recognisers, modality)]
        try:
            self._checked = _Checked(recognisers, {each: self._keeper_for(recognisers, each) for each in changed})
        except SolegateError as fault:
            self._refuse(delivery, fault)
        self.tick()

    def _runs_part(self, recognisers: Recognisers, modality: Modality) -> bool:
        ours, theirs = self._recognition.recognisers.folder, recognisers.folder
        return bool(ours and theirs and ours.parts.get(modality) == theirs.parts[modality])

    def _switch(self, delivery: Delivery, checked: _Checked) -> None:
        try:
            self.delivered.put_in_force(delivery, earlier=None if delivery.kind == "rollback" else self.running)
        except OSError as error:
            self._refuse(delivery, error)
            return
        self._end()
        keepers = self._recognition.keepers | checked.new_keepers
        self._recognition.switch(checked.recognisers, {each: keepers[each] for each in checked.recognisers.modalities})
        log.info("The model is now %s.", checked.recognisers.version)
        self._report("switched", delivery, None)

    def _refuse(self, delivery: Delivery, error: BaseException) -> None:
        self.refusal = Refusal(delivery, " ".join(str(error).split()))
        self._end()
        log.warning("Model %s is refused. %s", delivery.version, self.refusal.cause)
        self._report("refused", delivery, self.refusal.cause)

    def _end(self) -> None:
        self.preparing = self._checked = None
        self._loop.run_in_worker(LANE, partial(self.delivered.delete_all_but, self.delivered.kept), lambda _: None)

    def _report(self, step: str, delivery: Delivery, cause: str | None) -> None:
        about = {"model": delivery.version, "kind": delivery.kind, "operator": delivery.operator}
        self._event_log.event("model", None, step=step, cause=cause, **about)
