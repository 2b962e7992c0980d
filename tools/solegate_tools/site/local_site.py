"""The real service and a real broker, private to this process: for the demo, the benchmarks and the tests."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import TypeVar

from solegate.errors import SolegateError
from solegate.service import Service

T = TypeVar("T")


def wait_for(what: str, condition: Callable[[], T | None], seconds: float = 30) -> T:
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            raise SolegateError(f"Gave up waiting for {what} after {seconds:.0f} s.")
        time.sleep(0.005)
    return outcome


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextmanager
def private_broker(folder: Path, port: int, settings: str = "") -> Iterator["subprocess.Popen[bytes]"]:
    """Mosquitto on loopback. With no `settings` it is open to anyone on this machine."""
    settings = settings or f"listener {port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n"
    path = folder / "private-broker.conf"
    path.write_text(settings + "user root\n" * (os.geteuid() == 0))  # or root's broker could not read root's files
    with subprocess.Popen(["mosquitto", "-c", path], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as broker:
        try:
            wait_for("Mosquitto to start", lambda: broker.poll() is not None or _listens(port))
            if broker.poll() is not None:
                raise SolegateError(f"Mosquitto did not start. Run `mosquitto -c {path}` to see why.")
            yield broker
        finally:
            broker.terminate()  # so that it saves its store
            with suppress(subprocess.TimeoutExpired):
                broker.wait(5)
            broker.kill()


@contextmanager
def running(service: Service) -> Iterator[None]:
    """Run a unit on a thread of this process. If it fails, so does the `with` block."""
    ready = Event()
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(service.run, ready.set)
        try:
            wait_for("the unit to start", lambda: ready.is_set() or run.done())
            if ready.is_set():
                yield
        finally:
            service.stop()
            run.result()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
