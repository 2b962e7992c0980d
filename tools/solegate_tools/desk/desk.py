"""All that a running desk holds."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from solegate.config import Config
from solegate.errors import SolegateError
from solegate.files import write_atomically
from solegate.link.session import tls_context
from solegate.protocol.messages import Progress
from solegate_tools.client.pool import ClientPool
from solegate_tools.desk.accounts import Accounts
from solegate_tools.desk.changes import Changes
from solegate_tools.desk.consent import read_consent_words
from solegate_tools.desk.database import DeskDatabase
from solegate_tools.desk.enrolments import Enrolments
from solegate_tools.desk.feed import SiteFeed
from solegate_tools.desk.sessions import Sessions
from solegate_tools.desk.taps import TapRelay
from solegate_tools.desk.throttle import Throttle
from solegate_tools.desk.trail import Trail

TIDY_S = 0.5


class Desk:
    def __init__(self, config: Config, folder: Path) -> None:
        if config.unit or config.mqtt is None or config.site_key is None:
            raise SolegateError("That is not a desk's file. Give --config the desk.toml from `solegate site init`.")
        tls_context(config.mqtt)  # a damaged file is refused now, and not taken for a broker that is away
        self.config, self.stopping = config, Event()
        database = DeskDatabase(folder)
        self.accounts, self.trail = Accounts(database), Trail(database)
        self.sessions, self.throttle = Sessions(self.accounts), Throttle()
        self.setup_token = secrets.token_urlsafe(16)  # makes the first account, and does nothing once there is one
        self.metrics_token = _kept_secret(folder / "metrics.token")
        self.consent_words = read_consent_words(folder)
        self.pool, self.changes = ClientPool(config), Changes()
        self.feed = SiteFeed(config, self.pool, self.changes)
        self.enrolments, self.taps = Enrolments(self.pool, self.changes), TapRelay(self.pool, self.changes)
        self.importing: Progress | None = None
        self.feed.erased.subscribe(self.enrolments.forget)
        self.feed.erased.subscribe(self.trail.forget)

    @contextmanager
    def running(self) -> Iterator[None]:
        Thread(target=self.feed.run, args=(self.stopping,), name="feed", daemon=True).start()
        Thread(target=self._tidy, name="tidy", daemon=True).start()
        try:
            yield
        finally:
            self.stopping.set()
            self.taps.stop()
            self.pool.close()

    def _tidy(self) -> None:
        while not self.stopping.wait(TIDY_S):
            self.pool.tidy()
            self.enrolments.forget()


def _kept_secret(path: Path) -> str:
    if not (path.exists() and path.read_text().strip()):
        write_atomically(path, f"{secrets.token_urlsafe()}\n".encode(), mode=0o600)
    return path.read_text().strip()
