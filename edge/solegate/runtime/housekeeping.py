"""What the loop does between jobs, four times a second."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from solegate.recognition.templates import TemplateKeeper
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Every, Job
from solegate.store.database import Database, StoreFault


class Housekeeping:
    """Does each task when it is due. One that meets a store fault does not keep the others from their turn."""

    def __init__(self, tasks: Sequence[tuple[Every, Job]], faults: Faults) -> None:
        self._tasks, self._faults = tasks, faults

    def __call__(self) -> None:
        for every, task in self._tasks:
            if every.is_due():
                try:
                    task()
                except StoreFault as fault:
                    self._faults.note_store_fault(fault)


def retry_store(database: Database, faults: Faults, keepers: Iterable[TemplateKeeper]) -> None:
    """End a store's fault once it can be written again, and take up the work that the fault had stopped."""
    if "store" in faults:
        with suppress(StoreFault):
            database.prove_writable()
            faults.note("store", None)
            for keeper in keepers:
                keeper.build_in_worker()
