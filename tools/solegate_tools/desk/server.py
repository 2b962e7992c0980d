"""Serving the desk: on loopback, and elsewhere only with TLS."""

import logging
import signal
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

from cheroot.ssl.builtin import BuiltinSSLAdapter
from cheroot.wsgi import Server
from flask import Flask

from solegate.errors import SolegateError
from solegate.link.settings import is_loopback

THREADS = 64  # each open page holds one
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_EVERY_ADDRESS = ("0.0.0.0", "::")
log = logging.getLogger("solegate")


@dataclass(frozen=True)
class Listener:
    host: str = "127.0.0.1"
    port: int = 0
    names: tuple[str, ...] = ()  # by which browsers reach it
    certificate: Path | None = None
    key: Path | None = None

    def __post_init__(self) -> None:
        if self.certificate is None and (self.key or not all(map(is_loopback, (self.host, *self.names)))):
            raise SolegateError("Beyond loopback the desk needs TLS. Give --certificate, and --key if that is apart.")
        if not self.host or (self.host in _EVERY_ADDRESS and not self.names):
            raise SolegateError("Say with --name by which name browsers reach the desk. It answers to no other.")

    @property
    def host_names(self) -> list[str]:
        own = () if self.host in _EVERY_ADDRESS else (self.host,)
        return [name.lower() for name in (*self.names, *own, *_LOOPBACK_NAMES)]


class _Tls(BuiltinSSLAdapter):
    """TLS with the handshake on the request's own thread, so that a silent client holds up no other connection."""

    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        wrapped = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return wrapped, {"wsgi.url_scheme": "https"}


class _Server(Server):
    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        log.debug(msg, exc_info=traceback)  # it is of clients that hang up. Flask logs the desk's own failures.


@contextmanager
def serving(app: Flask, listener: Listener) -> Iterator[str]:
    """Serve on other threads, and give the address for a browser."""
    server: Any = _Server((listener.host, listener.port), app, THREADS, request_queue_size=128, shutdown_timeout=1)
    server.keep_alive_conn_limit = THREADS
    if listener.certificate:
        server.ssl_adapter = _tls(listener.certificate, listener.key or listener.certificate)
    try:
        server.prepare()
    except OSError:
        raise SolegateError(
            f"The desk cannot listen on {listener.host}, port {listener.port}. If that is in use, give another --port."
        ) from None
    Thread(target=server.serve, name="desk", daemon=True).start()
    scheme, name = "https" if listener.certificate else "http", listener.host_names[0]
    try:
        yield f"{scheme}://{f'[{name}]' if ':' in name else name}:{server.bind_addr[1]}"
    finally:
        app.extensions["desk"].stopping.set()
        server.stop()


def stop_on_signals() -> None:
    """Make a stop signal or a closed terminal act as Ctrl-C. Further signals do not interrupt the tidying up."""

    def stop(*_: object) -> None:
        for number in signals:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    signals = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    for number in signals:
        signal.signal(number, stop)


def wait_until_stopped() -> None:
    while not Event().wait(1):  # a signal that reaches another thread is handled only when this one wakes
        pass


def _tls(certificate: Path, key: Path) -> _Tls:
    try:
        return _Tls(str(certificate), str(key))
    except OSError as error:
        raise SolegateError(f"{certificate} and its key cannot be used for TLS: {error.strerror}.") from None
