import pytest

from solegate.link.session import MOST_BYTES
from solegate.protocol import commands
from solegate_tools.site.local_site import wait_for
from tests.support.spa import names, welcome

DONE = {"result": {}, "error": None, "code": None}
OPEN = "solegate/spa/door-1/command/open"


@pytest.mark.parametrize(
    ("verb", "arguments"),
    [("block_wristband", {"guest": "Ann"}), ("erase", {"guest": "Ann"}), ("open", {"people": 2}), ("scan", {})],
)
def test_an_id_that_another_command_had_used_is_an_error_and_no_success(spa, verb, arguments):
    server, door = spa.wire(), spa.start("door-1", model=None)
    welcome(door, "Ann", "AAAA")
    first = server.command("door-1", "open", {"id": "booking-88", "people": 1})
    seq = door.status.last_seq
    again = server.command("door-1", verb, {"id": "booking-88", **arguments})
    assert (again["result"], again["code"], door.status.last_seq) == (None, "id_used", seq)
    assert server.command("door-1", "open", b'{"people":1,   "id":"booking-88"}') == first


def test_an_id_is_not_shared_with_a_command_that_is_still_under_way(spa):
    server, reception = spa.wire(), spa.start("desk-mat", model=None)
    server.publish("solegate/spa/desk-mat/command/enrol", {"id": "7", "guest": "Ann"})
    wait_for("the enrolment to begin", lambda: server.messages("progress"))
    assert server.command("desk-mat", "lockdown", {"id": "7"})["code"] == "id_used"
    assert not reception.status.lockdown


def test_a_repeated_id_gets_its_first_reply_and_does_nothing_even_after_a_restart(spa):
    server = spa.wire()
    with spa.unit("door-1") as door:
        first = server.command("door-1", "open", {"id": "once"})
        door.ask(commands.Lockdown())
        refused = server.command("door-1", "open", {"id": "refused"})
        door.ask(commands.Lockdown(on=False))
    with spa.unit("door-1") as door:
        assert server.command("door-1", "open", {"id": "once"}) == first == DONE | {"id": "once"}
        assert server.command("door-1", "open", {"id": "refused"}) == refused
        assert len(door.events("door_opened")) == 1


def test_retained_and_queued_commands_do_nothing(spa):
    server = spa.wire()
    with spa.unit("door-1"):
        pass
    server.publish(OPEN, {"id": "queued"})
    server.publish(OPEN, {"id": "stored"}, retain=True)
    door = spa.start("door-1")
    server.publish(OPEN, {"id": "live"}, retain=True)
    assert server.command("door-1", "status", {"id": "after"})["id"] == "after"
    assert not door.events("door_opened")


@pytest.mark.parametrize(
    ("name", "payload", "cause"),
    [
        ("open", b"", "Invalid JSON"),
        ("open", b"\xff\xfe", "Invalid JSON"),
        ("open", b"[" * 100_000, "Invalid JSON"),
        ("open", b"[]", "object"),
        ("open", {}, "id is missing"),
        ("open", {"id": "a", "peple": 2}, "Did you mean people?"),
        ("opem", {"id": "a"}, "no command 'opem'"),
        ("report_update", {"id": "a", "step": "installed"}, "no command"),
        ("assign_wristband", {"id": "a", "guest": "\x1b[2J", "wristband": "AAAA"}, "printable"),
        ("assign_wristband", {"id": "a", "guest": "x" * 201, "wristband": "AAAA"}, "at most 200"),
        ("pass", {"id": "a", "guest": "Ann", "valid_until": "2027-01-01T10:00"}, "timezone"),
        ("erase", {"id": "a"}, "Say which guest"),
        ("enrol", {"id": "a", "guest": "Ann", "captures": "AAAAAAAA"}, "another site key"),
        ("restore", {"id": "a", "dossiers": "é", "first": True}, "damaged"),
        ("update", {"id": "a", "url": "file:///etc/passwd"}, "https"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_command_gets_its_cause_and_changes_nothing(spa, name, payload, cause):
    server, door = spa.wire(), spa.start("door-1", model=None)
    reply = server.command("door-1", name, payload)
    assert cause in reply["error"] and reply["code"] in ("invalid", "unknown_command", "site_key")
    assert (door.status.last_seq, names(door.client), door.faults) == (0, [], {})


def test_an_oversized_command_never_reaches_the_unit(spa):
    spa.stop_broker()
    settings = spa.site / "broker/mosquitto.conf"
    settings.write_text(settings.read_text().replace("max_packet_size", "#"))  # a careless broker
    spa.start_broker()
    server, door = spa.wire(), spa.start("door-1", model=None)
    server.publish(OPEN, b'{"id": "big"' + b" " * MOST_BYTES + b"}")
    wait_for("the unit to go on", lambda: server.command("door-1", "status", {"id": "after"})["id"] == "after")
    assert not door.events("door_opened")


def test_one_accent_spelt_two_ways_is_one_guest(spa):
    door = spa.start("door-1", model=None)
    for name in ("Zo\u00eb", " Zoe\u0308 "):
        door.ask(commands.AssignWristband(guest=name, wristband="AAAA"))
    assert names(door.client) == ["Zo\u00eb"]


@pytest.mark.parametrize(
    "arguments",
    [{f"Guest {number}": "AAAA" for number in range(10_000)}, {"doors": [0] * 200_000}],
    ids=["a table", "a list"],
)
def test_a_command_with_far_too_many_arguments_is_refused_unread(spa, arguments):
    server, _ = spa.wire(), spa.start("door-1", model=None)
    reply = server.command("door-1", "pass", arguments | {"id": "big"})
    assert (reply["id"], reply["code"]) == ("big", "limit")
