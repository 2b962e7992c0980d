import json
import os
import socket
from threading import Thread

import pytest

from solegate.update import probe
from solegate.update.health import ServiceHealth


@pytest.fixture
def unit(tmp_path, monkeypatch):
    """Ask for the health of a socket that gives this reply. Returns that, and what the socket was sent."""
    monkeypatch.chdir(tmp_path)  # a socket's address is short

    def ask(reply):
        heard = []

        def answer():
            with server.accept()[0] as connection:
                heard.append(connection.recv(1000))
                if heard[0]:
                    connection.sendall(reply)

        path = (tmp_path / "control.sock").relative_to(tmp_path)
        with socket.create_server(str(path), family=socket.AF_UNIX) as server:
            (thread := Thread(target=answer)).start()
            health = probe.ask_health(path)
            thread.join()
        return health, heard[0]

    return ask


def test_a_later_release_may_say_more(unit):
    reply = {"id": "1", "new": 1, "result": {"release": "2-a", "working": {"mat": True, "door": False}, "new": []}}
    health, heard = unit(json.dumps(reply).encode() + b"\n")
    assert (health, json.loads(heard)) == (ServiceHealth(os.getpid(), "2-a", frozenset({"mat"})), {"command": "status"})


@pytest.mark.parametrize(
    "reply", [b"", b"\xff\n", b'{"error": "no"}\n', b'{"result": {"working": {"\\u001b[2J": true}}}\n', b"[" * 5000]
)
def test_nonsense_is_no_health(unit, reply):
    assert unit(reply)[0] is None


def test_nothing_is_sent_to_a_socket_of_another_user(unit, monkeypatch):
    monkeypatch.setattr(probe.Path, "stat", lambda _: os.stat_result([os.getuid() + 1] * 10))
    outcome = unit(b"")
    monkeypatch.undo()
    assert outcome == (None, b"")


def test_a_stopped_unit_has_no_health_and_takes_no_report(tmp_path):
    probe.report(tmp_path / "control.sock", "refused", "2", "")
    assert probe.ask_health(tmp_path / "control.sock") is None
