"""Keeping a command that has waited from undoing an order which reached us from another unit while it waited."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from solegate.errors import ErrorCode, Refused
from solegate.roster.record import Record
from solegate.roster.stricter import ORDERS, keeps_out

REMEMBERED_S = 3600


class LateOrders:
    def __init__(self) -> None:
        self._heard_at: dict[tuple[str, str], float] = {}  # by key and fact, oldest first
        self._command_arrived_at: float | None = None

    @contextmanager
    def while_doing(self, arrived_at: float) -> Iterator[None]:
        self._command_arrived_at = arrived_at
        try:
            yield
        finally:
            self._command_arrived_at = None

    def note(self, old: Record | None, merged: Record) -> None:
        now = time.monotonic()
        for fact in ORDERS:
            if merged[fact] and keeps_out(fact, merged[fact]) and old and merged.fact(fact) != old.fact(fact):
                self._heard_at.pop((merged.key, fact), None)
                self._heard_at[merged.key, fact] = now
        while self._heard_at and now - self._heard_at[oldest := next(iter(self._heard_at))] > REMEMBERED_S:
            del self._heard_at[oldest]

    def check(self, key: str, facts: Mapping[str, Any]) -> None:
        """Refuse to write these facts if they would lift an order that is newer than the command."""
        arrived_at = self._command_arrived_at
        for fact, value in facts.items():
            if arrived_at and self._heard_at.get((key, fact), 0) > arrived_at and not keeps_out(fact, value):
                raise Refused(
                    ErrorCode.CHANGED_MEANWHILE,
                    "A lockdown, a block, a suspension or a withdrawal came after this command, which would undo it. "
                    "Look at it, and send the command again if need be.",
                )
