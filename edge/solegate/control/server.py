"""The local socket. Each client has a thread, so a slow one holds up nobody."""

import json
import secrets
import socket
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

from solegate.broadcast import Broadcast
from solegate.control.backlog import Backlog, Incoming
from solegate.control.call import error_reply
from solegate.control.screening import check_size
from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.link.session import MOST_BYTES
from solegate.mat.stream import Block, Gap
from solegate.protocol.messages import Reply
from solegate.protocol.samples import encode_samples
from solegate.protocol.wire import SAMPLES, short_address
from solegate.runtime.loop import Loop

PATIENCE_S = 10
BACKLOG_BYTES = 12_000_000  # of samples, for a client that falls behind: ten seconds of a lane


class SocketServer:
    def __init__(self, path: Path, backlog: Backlog, loop: Loop, sampled: Broadcast[[Block | Gap]] | None) -> None:
        """Begin listening. Call this only while owning the store: any socket that is there is then a dead one's."""
        self._path, self._backlog, self._loop, self._sampled = path, backlog, loop, sampled
        self._path.unlink(missing_ok=True)
        self._socket = socket.socket(socket.AF_UNIX)
        with short_address(self._path) as address:
            self._socket.bind(address)
        self._path.chmod(0o600)
        self._socket.listen()
        Thread(target=self._accept, name="socket", daemon=True).start()

    def close(self) -> None:
        self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()
        with suppress(OSError):
            self._path.unlink()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                Thread(target=self._serve, args=(self._socket.accept()[0],), name="client", daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client, suppress(OSError), client.makefile("rb") as lines:
            client.settimeout(PATIENCE_S)
            try:
                check_size(line := lines.readline(MOST_BYTES))
                request = {"id": secrets.token_hex(16), **json.loads(line)}
                name = str(request.pop("command"))
            except (Refused, ValueError, TypeError, KeyError, RecursionError):
                error = SolegateError("That is not one line of JSON, under 16 MB, with a command.")
                client.sendall(error_reply(None, error) + b"\n")
                return
            if name == SAMPLES:
                self._stream_samples(client)
            else:
                self._answer(client, name, json.dumps(request).encode())

    def _answer(self, client: socket.socket, name: str, payload: bytes) -> None:
        answers: SimpleQueue[tuple[str, bytes]] = SimpleQueue()

        def send(kind: str, answer: bytes) -> None:
            answers.put((kind, answer))

        self._loop.post(partial(self._backlog.add, Incoming(name, payload, send, time.monotonic(), local=True)))
        kind = ""
        while kind != "reply":
            kind, answer = answers.get()
            client.sendall(answer + b"\n")

    def _stream_samples(self, client: socket.socket) -> None:
        if self._sampled is None:
            client.sendall(error_reply(None, Refused(ErrorCode.WRONG_UNIT, "This unit has no mat.")) + b"\n")
            return
        waiting: SimpleQueue[bytes | None] = SimpleQueue()
        queued = sent = 0  # in bytes, because a block may hold 6 ms of samples or 200

        def listen(samples: Block | Gap) -> None:
            nonlocal queued
            queued += len(encoded := encode_samples(samples))
            waiting.put(encoded if queued - sent < BACKLOG_BYTES else None)

        self._sampled.subscribe(listen)
        try:
            client.sendall(Reply(id=None, result={}).model_dump_json().encode() + b"\n")
            while encoded := waiting.get():  # rather than leave a silent hole, hang up on a client that is too slow
                client.sendall(encoded)
                sent += len(encoded)
        finally:
            self._sampled.unsubscribe(listen)
