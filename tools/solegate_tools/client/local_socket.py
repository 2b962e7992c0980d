"""Talking to a unit that runs on this machine."""

import json
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import Any

from solegate.config import Config
from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.protocol.commands import Command, R
from solegate.protocol.messages import Progress, Reply
from solegate.protocol.wire import short_address
from solegate_tools.client.errors import unanswered

ANSWER_S = 60


class NotRunning(SolegateError):
    """Nothing listens on the unit's socket."""

    code = ErrorCode.NOT_RUNNING


def ask(config: Config, command: Command[R], on_progress: Callable[[Progress], object] = lambda _: None) -> R:
    request = {"command": command.verb, **command.arguments()}
    with sending(config, request, patience_s(command)) as lines:
        for line in lines:
            if "note" not in (answer := json.loads(line)):
                return result_of(command, Reply.model_validate(answer))
            on_progress(Progress.model_validate(answer))
    raise unanswered(f"{config.name} stopped before it answered", command.reads_only)


def patience_s(command: Command[Any]) -> float:
    return ANSWER_S + float(getattr(command, "timeout_s", 0))


def result_of(command: Command[R], reply: Reply) -> R:
    if reply.error is not None:
        raise Refused(reply.code or ErrorCode.INVALID, reply.error)
    return command.result_type().model_validate(reply.result)


@contextmanager
def sending(config: Config, request: dict[str, Any], wait_s: float) -> Iterator[BufferedReader]:
    """Send a request, and give the stream of the answer."""
    with socket.socket(socket.AF_UNIX) as unit:
        try:
            with short_address(config.socket) as address:
                unit.connect(address)
        except (FileNotFoundError, ConnectionRefusedError):
            raise NotRunning(f"{config.name} is not running. Start it first.") from None
        except PermissionError:
            raise SolegateError(f"{config.state_dir} belongs to another user. Use sudo.") from None
        unit.settimeout(wait_s)
        try:
            unit.sendall(json.dumps(request).encode() + b"\n")
            with unit.makefile("rb") as lines:
                yield lines
        except TimeoutError:
            raise SolegateError(f"{config.name} has not answered for {wait_s:.0f} s. Restart it.") from None
        except ConnectionError:
            return
