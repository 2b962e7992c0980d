"""Changes that this unit has heard of and could not store, as on a full disk. Until it has, its door stays shut."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

from solegate.errors import SolegateError
from solegate.store.database import StoreFault
from solegate.store.store import Store

MOST_KEPT = 200


class Unstored:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._writes: deque[Callable[[], object]] = deque()
        self._has_lost_some = False  # so only the site's roster can make up for them

    def __bool__(self) -> bool:
        return bool(self._writes) or self._has_lost_some

    def keep(self, write: Callable[[], object], is_at_broker: bool = False) -> None:
        """Remember a write that has failed. A restart would forget it, so the store is marked as out of date."""
        self._store.mark_out_of_date()
        if is_at_broker and len(self._writes) >= MOST_KEPT:
            self._has_lost_some = True
        else:
            self._writes.append(write)

    def retry(self) -> None:
        """Do the writes again, in order. Raises StoreFault if there is still no room."""
        while self._writes:
            try:
                with self._store.transaction():
                    self._writes[0]()
            except StoreFault:
                raise
            except SolegateError:
                pass  # the order no longer fits, as when its guest has since been erased
            self._writes.popleft()
        if not self:
            with suppress(OSError):
                self._store.mark_up_to_date()

    def note_in_step(self) -> None:
        """Stop waiting for writes that were too many to keep: our roster is now the same as the broker's."""
        self._has_lost_some = False
