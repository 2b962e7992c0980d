"""Whether this store has ever been compared with the site's roster, and whether it must be again."""

from solegate.store.store import Store


class Membership:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.restored = bool(store.database.get("restored"))  # and not yet compared with the site's roster
        self.has_joined = bool(store.database.get("joined"))

    def note_restored(self) -> None:
        if not self.has_joined:
            self._set(restored=True, has_joined=False)

    def note_caught_up(self) -> None:
        if self.restored or not self.has_joined:
            self._set(restored=False, has_joined=True)

    def _set(self, restored: bool, has_joined: bool) -> None:
        def follow() -> None:
            self.restored, self.has_joined = restored, has_joined

        with self._store.transaction():
            self._store.database.set("restored", restored)
            self._store.database.set("joined", has_joined)
            self._store.on_commit(follow)
