"""Who is signed in. It is all in memory, so a browser's cookie holds only a random token."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from solegate_tools.desk.accounts import Account, Accounts
from solegate_tools.desk.additions import Additions

LASTS_S = 14 * 3600  # a long shift


class Notice(NamedTuple):
    tone: Literal["good", "warn", "bad"]
    text: str


@dataclass
class Session:
    account: Account
    token: str = field(default_factory=secrets.token_urlsafe)
    began_at: float = field(default_factory=time.monotonic)
    reception: str | None = None  # the unit that this person works at, where there are several
    notices: list[Notice] = field(default_factory=list)  # for the next page
    additions: Additions = field(default_factory=Additions)

    def take_notices(self) -> list[Notice]:
        notices, self.notices = self.notices, []
        return notices


class Sessions:
    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts
        self._open: dict[str, Session] = {}

    def begin(self, account: Account) -> Session:
        session = Session(account)
        self._open[session.token] = session
        return session

    def find(self, token: str) -> Session | None:
        """The session, unless it has run out. A new password, a new role or the account's removal ends it too."""
        session = self._open.get(token)
        if session and time.monotonic() - session.began_at < LASTS_S and session.account in self._accounts.all():
            return session
        self.end(token)
        return None

    def end(self, token: str) -> None:
        self._open.pop(token, None)

    def is_open(self, token: str) -> bool:
        return token in self._open
