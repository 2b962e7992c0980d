"""The deciding loop, which does the door's jobs first, and the workers that do slow work beside it."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeVar

from solegate.store.database import StoreFault

TICK_S = 0.25
SLICE_S = 0.016  # the longest turn of a long job. It ends sooner if the door has work.
T = TypeVar("T")
Job = Callable[[], object]


class Loop:
    def __init__(self) -> None:
        self._urgent: deque[Job] = deque()
        self._other: deque[Job] = deque()
        self._waiting: SimpleQueue[None] = SimpleQueue()  # one for each job. A signal handler may put to it.
        self._lanes: dict[str, SimpleQueue[Job]] = {}
        self._tick_at = 0.0
        self._unfinished = 0  # pieces of work that are in a worker, or on their way back

    @property
    def is_idle(self) -> bool:
        return not self._unfinished and self._waiting.empty()

    def post(self, job: Job) -> None:
        """Have the loop do a job that a guest waits for. Any thread may call this, and a signal handler."""
        self._urgent.append(job)
        self._waiting.put(None)

    def post_later(self, job: Job) -> None:
        """As `post`, for a job that is done only when no guest waits. It must take no more than a few milliseconds."""
        self._other.append(job)
        self._waiting.put(None)

    def begin_slice(self) -> Callable[[], bool]:
        """Begin a turn of a long job. The call that is returned says whether the turn may go on."""
        until = time.monotonic() + SLICE_S
        return lambda: not self._urgent and time.monotonic() < until

    def in_turns(self, work: Iterator[object], on_end: Job = lambda: None) -> None:
        """Do long work, which yields often, when no guest waits. `on_end` is called even if it raises."""

        def take_turn() -> None:
            may_go_on, has_more = self.begin_slice(), False
            try:
                has_more = any(not may_go_on() for _ in work)
            finally:
                self.post_later(take_turn if has_more else on_end)

        self.post_later(take_turn)

    def run_in_worker(self, lane: str, work: Callable[[], T], then: Callable[[Future[T]], object]) -> None:
        """Do `work` on the lane's own thread, after its earlier work, and hand the outcome to `then` on the loop."""
        if lane not in self._lanes:
            self._lanes[lane] = SimpleQueue()
            # A daemon, unlike a ThreadPoolExecutor's thread, so that a stuck scan or download cannot delay a stop.
            Thread(target=_work_off, args=(self._lanes[lane],), name=lane, daemon=True).start()
        self._unfinished += 1
        self._lanes[lane].put(partial(self._do, work, then))

    def run(self, until: Callable[[], bool], tick: Job, on_fault: Callable[[StoreFault], object]) -> None:
        """Do jobs as they come, and `tick` between them. One that meets a store fault has changed nothing."""
        while not until():
            try:
                self._next(tick)()
            except StoreFault as fault:
                on_fault(fault)

    def _next(self, tick: Job) -> Job:
        wait_s = self._tick_at - time.monotonic()
        try:
            if wait_s > 0 or (self._urgent and wait_s > -TICK_S):
                self._waiting.get(timeout=max(wait_s, 0))
                return (self._urgent or self._other).popleft()
        except Empty:
            pass
        self._tick_at = time.monotonic() + TICK_S
        return tick

    def _do(self, work: Callable[[], T], then: Callable[[Future[T]], object]) -> None:
        outcome: Future[T] = Future()
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)
        self.post(partial(self._finish, then, outcome))

    def _finish(self, then: Callable[[Future[T]], object], outcome: Future[T]) -> None:
        self._unfinished -= 1
        then(outcome)


def _work_off(lane: SimpleQueue[Job]) -> None:
    while True:
        lane.get()()


class Every:
    """A timer that is due once in each period. By default it is also due at the start."""

    def __init__(self, period_s: float, at_first: bool = True) -> None:
        self._period_s, self._due_at = period_s, 0.0 if at_first else time.monotonic() + period_s

    def is_due(self) -> bool:
        if due := time.monotonic() >= self._due_at:
            self._due_at = time.monotonic() + self._period_s
        return due

    def hurry(self) -> None:
        self._due_at = 0
