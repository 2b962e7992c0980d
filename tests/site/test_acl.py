import json
import ssl
from pathlib import Path

import pytest
from paho.mqtt.client import CallbackAPIVersion, Client

from solegate_tools.site.asyncapi import document
from tests.support.spa import solegate


@pytest.mark.parametrize(
    ("member", "topic", "allowed"),
    [
        ("door-1", "solegate/spa/door-1/verdict", True),
        ("door-1", "solegate/spa/door-2/verdict", False),
        ("door-1", "solegate/spa/door-2/command/open", False),
        ("door-1", "solegate/spa/door-1/command/open", False),
        ("server", "solegate/spa/door-1/command/open", True),
        ("server", "solegate/spa/door-1/verdict", False),
        ("desk", "solegate-roster/spa/key/record/00/00", False),
    ],
)
def test_a_unit_speaks_only_as_itself_and_only_operators_command(spa, member, topic, allowed):
    assert spa.wire(member).publish(topic, b"{}") == allowed


def test_a_unit_does_not_hear_anothers_commands(spa):
    unit, server = spa.wire("door-1"), spa.wire()
    for door in ("door-2", "door-1"):
        server.publish(f"solegate/spa/{door}/command/open", b"{}")
    unit.publish("solegate/spa/door-1/event", b"{}")  # its answer comes behind them
    assert [topic for topic, _ in unit.heard] == ["solegate/spa/door-1/command/open"]


def test_nobody_gets_in_without_a_certificate(spa):
    client = Client(CallbackAPIVersion.VERSION2)
    client.tls_set(ca_certs=str(spa.site / "broker/ca.pem"))
    try:
        client.connect("127.0.0.1", spa.port)
        while client.loop() == 0:
            assert not client.is_connected()
    except (ssl.SSLError, ConnectionError):
        pass
    assert not client.is_connected()


def test_site_files_are_private_and_never_overwritten(tmp_path):
    site = ("--dir", tmp_path / "site")
    solegate("site", "init", "spa", "--host", "broker.example", *site)
    solegate("site", "add-unit", "door-1", *site)
    before = (tmp_path / "site/site.json").read_text()
    for refused in (("init", "spa", "--host", "a"), ("add-unit", "door-1"), ("add-unit", "../x"), ("revoke", "door-9")):
        done = solegate("site", *refused, *site, check=False)
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert (tmp_path / "site/site.json").read_text() == before
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "site").rglob("*")} == {0}
    assert "site_key" not in (tmp_path / "site/server.toml").read_text()


def test_the_published_asyncapi_document_is_current():
    published = json.loads((Path(__file__).parents[2] / "docs/asyncapi.json").read_text())
    assert published == document(), "run: solegate site asyncapi > docs/asyncapi.json"
