"""Talking to a unit that runs on this machine."""

import json
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import Any

from solegate.config import Config
from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.mat.stream import Block, Gap
from solegate.protocol.commands import Command, R
from solegate.protocol.messages import Progress, Reply
from solegate.protocol.wire import SAMPLES, decode_samples, short_address
from solegate_tools.client.errors import unanswered

ANSWER_S = 60


class NotRunning(SolegateError):
    """Nothing listens on the unit's socket."""

    code = ErrorCode.NOT_RUNNING


def ask(config: Config, command: Command[R], on_progress: Callable[[Progress], object] = lambda _: None) -> R:
    request = {"command": command.verb, **command.arguments()}
    with _request(config, request, patience_s(command)) as lines:
        for line in lines:
            if "note" not in (answer := json.loads(line)):
                return result_of(command, Reply.model_validate(answer))
            on_progress(Progress.model_validate(answer))
    raise unanswered(f"{config.name} stopped before it answered", command.reads_only)


def stream_samples(config: Config) -> Iterator[Block | Gap]:
    """The running unit's samples, from now on."""
    with _request(config, {"command": SAMPLES}, ANSWER_S) as lines:
        if error := Reply.model_validate_json(lines.readline() or b'{"id": null}').error:
            raise SolegateError(error)
        while (line := lines.readline()).endswith(b"\n") and (samples := decode_samples(line, lines)):
            yield samples
    raise SolegateError("The unit has stopped sending samples. It was stopped, or this machine could not keep up.")


def patience_s(command: Command[Any]) -> float:
    return ANSWER_S + float(getattr(command, "timeout_s", 0))


def result_of(command: Command[R], reply: Reply) -> R:
    if reply.error is not None:
        raise Refused(reply.code or ErrorCode.INVALID, reply.error)
    return command.result_type().model_validate(reply.result)


@contextmanager
def _request(config: Config, request: dict[str, Any], wait_s: float) -> Iterator[BufferedReader]:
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
