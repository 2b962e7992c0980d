"""The unit on this machine: over its socket if it runs, and in its store if it is stopped."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from solegate.config import Config
from solegate.protocol.commands import Command, R
from solegate.protocol.messages import Reply
from solegate_tools.client import local_socket
from solegate_tools.client.unit import OnProgress

TURN_S = 60  # for another command line that has the stopped unit's store


class LocalUnit:
    def __init__(self, config: Config, stack: ExitStack) -> None:
        """A stopped unit's store stays open for as long as `stack` does."""
        self._config, self._stack = config, stack.enter_context(ExitStack())
        self._has_model = False
        self._stopped: Callable[[Command[Any]], Reply] | None = None

    def __call__(self, command: Command[R], on_progress: OnProgress) -> R:
        if self._stopped and not self._has_model:
            self._close_if_model_is_needed(command)
        deadline = time.monotonic() + TURN_S
        while self._stopped is None:
            with suppress(local_socket.NotRunning):
                return local_socket.ask(self._config, command, on_progress)
            from solegate.service import needs_model, stopped_unit
            from solegate.store.store import StoreBusy

            try:
                self._stopped = self._stack.enter_context(stopped_unit(self._config, command))
                self._has_model = needs_model(command)
            except StoreBusy:  # the unit is starting, or another command has the store
                if time.monotonic() > deadline:
                    raise
        return local_socket.result_of(command, self._stopped(command))

    def _close_if_model_is_needed(self, command: Command[Any]) -> None:
        """The store was opened for an earlier command, which was spared the loading of a model."""
        from solegate.service import needs_model

        if needs_model(command):
            self._stack.close()
            self._stopped = None
