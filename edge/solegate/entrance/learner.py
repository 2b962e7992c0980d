"""Adding the strides of guests' visits to what the door knows of them, a visit at a time and off the loop."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from solegate.access.risk import Risks
from solegate.errors import SolegateError
from solegate.mat.stride import Stride
from solegate.models.mat import MatModel
from solegate.recognition.growth import Learnt, grow
from solegate.recognition.running import Recognition
from solegate.roster.guest import Guest
from solegate.roster.roster import Roster
from solegate.runtime.loop import Loop
from solegate.store.learnt import StoredStride
from solegate.store.store import Store

MOST_WAITING = 200  # visits, at about 50 KB a stride. Of more, the oldest teach nothing.


@dataclass(frozen=True)
class _Visit:
    guest: Guest  # as they were when they came in
    strides: Sequence[Stride]


@dataclass(frozen=True)
class _Lesson:
    kept_rows: list[int]
    new: list[tuple[int, bytes]]  # each stride after its visit's number


class Learner:
    def __init__(self, recognition: Recognition, roster: Roster, store: Store, risks: Risks, loop: Loop) -> None:
        self._recognition, self._roster, self._store, self._risks, self._loop = recognition, roster, store, risks, loop
        self._waiting: deque[_Visit] = deque(maxlen=MOST_WAITING)
        self._is_busy = False
        recognition.switched.subscribe(partial(loop.post_later, self._build_templates))

    def on_admitted(self, key: str, strides: Sequence[Stride], _decision: object) -> None:
        if (guest := self._roster.guest(key)) and guest.learning_basis:
            self._waiting.append(_Visit(guest, strides))
            self._loop.post_later(self._take_next)

    def _take_next(self) -> None:
        while self._waiting and not self._is_busy:
            visit = self._waiting.popleft()
            if self._may_learn(visit) and (model := self._model()):
                enrolled, learning = (
                    self._store.guests.captures(visit.guest.key, "mat"),
                    self._store.learnt.of(visit.guest),
                )
                work = partial(_study, model, self._risks, visit, enrolled, learning.strides if learning else [])
                self._is_busy = True
                self._loop.run_in_worker("learning", work, partial(self._studied, visit))

    def _studied(self, visit: _Visit, lesson: Future[_Lesson]) -> None:
        self._loop.post_later(partial(self._keep, visit, lesson))  # a write waits until no guest does

    def _keep(self, visit: _Visit, outcome: Future[_Lesson]) -> None:
        self._is_busy = False
        self._loop.post_later(self._take_next)
        if isinstance(outcome.exception(), SolegateError):
            return  # a scan let in a guest whose enrolled strides this model cannot read, as `status` says
        if (lesson := outcome.result()).new and self._may_learn(visit):
            self._store.learnt.revise(visit.guest, lesson.kept_rows, lesson.new)
            self._build_templates()

    def _may_learn(self, visit: _Visit) -> bool:
        """Whether the guest's enrolment and consent are still those under which they came in."""
        guest = self._roster.guest(visit.guest.key)
        return guest is not None and guest.learning_basis == visit.guest.learning_basis

    def _model(self) -> MatModel | None:
        """The running model, if strides are of any use to it. An svm learns its guests only in training."""
        recognisers = self._recognition.recognisers
        return recognisers.mat if "mat" in recognisers.modalities and recognisers.mat.method != "svm" else None

    def _build_templates(self) -> None:
        if keeper := self._recognition.keepers.get("mat"):
            keeper.build_in_worker()


def _study(model: MatModel, risks: Risks, visit: _Visit, enrolled: list[bytes], stored: list[StoredStride]) -> _Lesson:
    """Apply the rule of growth to stored strides. Safe on any thread."""
    rows = {Learnt(Stride.from_bytes(each.capture), each.visit): each.row for each in stored}
    names = (visit.guest.key, visit.guest.name)
    learnt = grow(model, risks, list(map(Stride.from_bytes, enrolled)), list(rows), visit.strides, names)
    return _Lesson(
        kept_rows=[rows[each] for each in learnt if each in rows],
        new=[(each.visit, each.stride.to_bytes()) for each in learnt if each not in rows],
    )
