import json
import runpy
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

from paho.mqtt.client import Client

from solegate.link import session
from solegate.protocol import commands
from solegate_tools.site.local_site import wait_for
from tests.support.spa import solegate

EXAMPLE = Path(__file__).parents[2] / "docs/examples/server.py"


def seqs(server):
    return [event["seq"] for event in server.messages("event")]


def test_what_an_earlier_run_left_comes_in_order_and_late(spa):
    spa.stop_broker()
    with spa.unit("door-1", online=False) as door:
        for _ in range(300):
            door.ask(commands.Open())
    spa.start_broker()
    server = spa.wire()
    spa.start("door-1").ask(commands.Open())
    wait_for("all of them", lambda: len(seqs(server)) == 301)
    assert seqs(server) == list(range(1, 302))
    assert all(event["late"] for event in server.messages("event")[:300])


def test_a_refused_publish_stays_in_the_outbox_and_shows_in_doctor(spa):
    acl = spa.site / "broker/acl"
    shipped = acl.read_text()
    spa.stop_broker()
    acl.write_text(shipped.replace("topic write solegate/spa/door-1/event\n", ""))
    spa.start_broker()
    server, door = spa.wire(), spa.start("door-1")
    door.ask(commands.Open())
    wait_for("the fault", lambda: "outbox" in door.faults)
    doctor = solegate("doctor", "--config", spa.folder / "door-1/unit.toml", check=False)
    assert doctor.returncode == 1 and "Not authorized" in doctor.stdout
    assert (door.status.delivered_seq, seqs(server)) == (0, [])
    acl.write_text(shipped)
    spa.broker.send_signal(signal.SIGHUP)
    wait_for("delivery", lambda: "door_opened" in [event["type"] for event in server.messages("event")])
    wait_for("the fault to clear", lambda: not door.faults)


def test_a_broker_that_hangs_is_given_up_while_the_door_goes_on(spa, monkeypatch):
    monkeypatch.setattr(session, "KEEPALIVE_S", 1)
    server, door = spa.wire(), spa.start("door-1")
    spa.broker.send_signal(signal.SIGSTOP)
    door.ask(commands.Open())
    wait_for("the fault", lambda: "broker" in door.faults)
    assert door.status.delivered_seq == 0
    spa.broker.send_signal(signal.SIGCONT)
    wait_for("delivery", lambda: door.status.delivered_seq >= 1 and 1 in seqs(server))


def test_the_example_server_keeps_nothing_that_names_an_erased_guest(spa, monkeypatch):
    monkeypatch.setattr(sys, "argv", [EXAMPLE, str(spa.file("server")), ":memory:"])
    monkeypatch.setattr(Client, "loop_forever", lambda *_, **__: None)
    server = runpy.run_path(str(EXAMPLE))
    verdict = {"guest_key": "k", "guest": "secret name", "customer": "secret id", "card": "secret number"}
    for seq, body in enumerate([verdict, {"guest_key": None, "type": "erased", "detail": {"key": "k"}}], 1):
        payload = json.dumps({"id": str(seq), "journal": "j", "seq": seq} | body).encode()
        server["on_message"](None, None, SimpleNamespace(topic="solegate/spa/door-1/event", payload=payload))
    with closing(server["db"]) as db:
        assert db.execute("SELECT count(*), sum(body LIKE '%secret%') FROM messages").fetchone() == (2, 0)


def test_the_example_server_stores_each_message_once_and_fetches_what_it_missed(spa):
    door, database = spa.start("door-1"), spa.folder / "server.db"
    for _ in range(5):
        door.ask(commands.Open())
    wait_for("the broker to take them, for nobody", lambda: door.status.delivered_seq == 5)

    def stored():
        with closing(sqlite3.connect(database)) as db:
            ready = db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'messages'").fetchone()
            return sorted(seq for (seq,) in db.execute("SELECT body ->> 'seq' FROM messages")) if ready else []

    with subprocess.Popen([sys.executable, EXAMPLE, spa.file("server"), database]) as server:
        try:
            wait_for("it to notice the gap", lambda: door.ask(commands.Open()) and stored())
            wait_for("everything, once", lambda: stored() == list(range(1, door.status.last_seq + 1)))
        finally:
            server.kill()
