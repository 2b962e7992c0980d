"""Long work: spread over every core, with progress bars on a terminal."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from threadpoolctl import threadpool_limits

from solegate.errors import SolegateError

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNKS_PER_CORE = 24  # enough to move a bar smoothly and to finish together

_job: Callable[[int], Any] | None = None  # set only in a worker


def each(function: Callable[[Item], Result], items: Iterable[Item], title: str) -> list[Result]:
    """`[function(item) for item in items]`, on every core.

    Workers are forked, so `function` may be a closure over a model: only results are copied, and side effects are lost.
    Inside a worker this is a plain loop, so calls may nest.
    """
    return list(in_turn(function, items, title))


def in_turn(function: Callable[[Item], Result], items: Iterable[Item], title: str) -> Iterator[Result]:
    """Like `each`, but yield the results as they come, in order, so that large ones need not all be held."""
    todo = list(items)
    cores = min(len(os.sched_getaffinity(0)), len(todo))
    if cores < 2 or _job is not None:
        yield from map(function, track(todo, title))
        return
    with _workers(cores, lambda number: function(todo[number])) as pool:
        results = pool.map(_work, range(len(todo)), chunksize=max(1, len(todo) // (cores * CHUNKS_PER_CORE)))
        yield from (next(results) for _ in track(todo, title))


def track(items: Sequence[Item], title: str) -> Iterator[Item]:
    """Yield the items under a bar, which stands below those of the loops around it."""
    if _job is not None or not sys.stderr.isatty():
        yield from items
        return
    bars = _bars()
    bars.start()
    bar = bars.add_task(title, total=len(items))
    try:
        for item in items:
            yield item
            bars.advance(bar)
    finally:
        bars.remove_task(bar)
        if not bars.tasks:
            bars.stop()


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    return Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    )


@contextmanager
def _workers(count: int, job: Callable[[int], Any]) -> Iterator[ProcessPoolExecutor]:
    if opencv := sys.modules.get("cv2"):
        opencv.setNumThreads(1)  # its threads would not survive the fork, and a worker would wait for them for ever
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _become_worker, (job,))
    try:
        with threadpool_limits(1):
            yield pool
    except BrokenExecutor:
        raise SolegateError("A worker was killed, perhaps for lack of memory. Use fewer cores, with taskset.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _become_worker(job: Callable[[int], Any]) -> None:
    global _job
    _job = job
    sys.stderr = os.fdopen(2, "w", buffering=1, closefd=False)  # a bar's thread may have held the old one's lock
    signal.signal(signal.SIGINT, lambda *_: os._exit(1))  # Ctrl-C is the parent's to report
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(number: int) -> Any:
    assert _job is not None
    return _job(number)
