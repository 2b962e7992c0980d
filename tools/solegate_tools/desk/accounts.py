"""The staff who may sign in."""

import secrets
from dataclasses import dataclass
from enum import StrEnum
from threading import Lock

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from solegate.errors import SolegateError
from solegate.roster.roster import fold
from solegate_tools.desk.database import DeskDatabase

SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 200
LONGEST_NAME = 60
_NO_PASSWORD = ""  # no hash looks like this, so nothing matches it
_IN_THE_JOURNAL = ("server", "retention")  # operators that are no person


class Role(StrEnum):
    RECEPTIONIST = "receptionist"
    MANAGER = "manager"
    TECHNICIAN = "technician"


@dataclass(frozen=True)
class Account:
    name: str
    role: Role
    hash: str


class Accounts:
    def __init__(self, database: DeskDatabase) -> None:
        self._database, self._hasher = database, PasswordHasher()
        self._lock = Lock()  # a hash takes 64 MB, and the last manager must not go between a check and a change

    def all(self) -> list[Account]:
        rows = self._database.run("SELECT * FROM accounts ORDER BY folded")
        return [Account(row["name"], Role(row["role"]), row["hash"]) for row in rows]

    def named(self, name: str) -> Account | None:
        return next((account for account in self.all() if fold(account.name) == fold(name)), None)

    def verify(self, name: str, password: str) -> Account | None:
        """The account, if the password is its own. An unknown name takes as long as a wrong password."""
        with self._lock:
            if (account := self.named(name)) is None:
                self._hasher.hash(secrets.token_hex())
                return None
            try:
                self._hasher.verify(account.hash, password)
            except (VerificationError, InvalidHashError):
                return None
            return account

    def add(self, name: str, role: Role, password: str | None) -> Account:
        """Add an account. Without a password, it cannot be used on the sign-in form."""
        name = " ".join(name.split())
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise SolegateError(f"Give a name of up to {LONGEST_NAME} letters.")
        with self._lock:
            if self.named(name) or fold(name) in _IN_THE_JOURNAL:
                raise SolegateError(f"The name {name} is taken. Choose another.")
            account = Account(name, role, _NO_PASSWORD if password is None else self._hashed(password))
            self._database.run("INSERT INTO accounts VALUES (?, ?, ?, ?)", fold(name), name, role, account.hash)
        return account

    def set_password(self, name: str, password: str) -> Account:
        with self._lock:
            self._database.run("UPDATE accounts SET hash = ? WHERE folded = ?", self._hashed(password), fold(name))
            return self._require(name)

    def set_role(self, name: str, role: Role) -> None:
        with self._lock:
            if role != Role.MANAGER:
                self._check_a_manager_stays(name)
            self._database.run("UPDATE accounts SET role = ? WHERE folded = ?", role, fold(self._require(name).name))

    def remove(self, name: str) -> None:
        with self._lock:
            self._check_a_manager_stays(name)
            self._database.run("DELETE FROM accounts WHERE folded = ?", fold(name))

    def _require(self, name: str) -> Account:
        if account := self.named(name):
            return account
        raise SolegateError(f"There is no account called {name}.")

    def _check_a_manager_stays(self, leaving: str) -> None:
        if [account for account in self.all() if account.role == Role.MANAGER] == [self._require(leaving)]:
            raise SolegateError("That is the only manager. Make someone else a manager first.")

    def _hashed(self, password: str) -> str:
        if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
            raise SolegateError(
                f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters. A few words make a good one."
            )
        return self._hasher.hash(password)
