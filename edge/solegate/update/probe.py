"""Root's end of the unit's socket.

It is not the command line's client, because the other end is a later release, and is trusted with nothing.
"""

import json
import socket
import struct
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from solegate.update.health import ServiceHealth

TIMEOUT_S = 10  # the service's watchdog gives up as soon
MAX_REPLY_BYTES = 1_000_000
_PEER = struct.Struct("iII")  # struct ucred: pid, uid, gid


class _Status(BaseModel):
    release: str | None = None
    working: dict[Annotated[str, StringConstraints(pattern=r"^\w{1,40}$")], bool]  # these reach root's terminal


class _Reply(BaseModel):
    result: _Status


def ask_health(path: Path) -> ServiceHealth | None:
    try:
        pid, reply = _exchange(path, {"command": "status"})
        status = _Reply.model_validate_json(reply).result
    except (OSError, ValueError):
        return None
    return ServiceHealth(pid, status.release, frozenset(part for part, works in status.working.items() if works))


def report(path: Path, step: str, release: str, detail: str) -> None:
    """Tell the unit of an update's progress, for MQTT and the lights. Failure is ignored: the service may be broken."""
    with suppress(OSError):
        _exchange(path, {"command": "report_update", "step": step, "release": release, "detail": detail})


def _exchange(path: Path, command: dict[str, str]) -> tuple[int, bytes]:
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as replies:
        connection.settimeout(TIMEOUT_S)
        connection.connect(str(path))
        pid, uid, _ = _PEER.unpack(connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _PEER.size))
        if uid != path.parent.stat().st_uid:  # the path may be a link to some other program's socket
            raise PermissionError(f"{path} is not the unit's socket")
        connection.sendall(json.dumps(command).encode() + b"\n")
        return pid, replies.readline(MAX_REPLY_BYTES)
