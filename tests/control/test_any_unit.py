import json

from solegate.config import load_config
from solegate.protocol import commands
from solegate_tools.client import local_socket
from solegate_tools.site.local_site import wait_for

ANY = "solegate/spa/_any/command"


def replies(server):
    heard = [(topic.split("/")[2], json.loads(payload)) for topic, payload in list(server.heard) if "reply" in topic]
    return [(unit, reply) for unit, reply in heard if not reply["id"].startswith("probe")]


def test_a_server_can_look_a_guest_up_at_any_unit(spa):
    spa.start("door-1", model=None, mat=False)
    spa.desk("door-1")
    server = spa.wire()
    server.publish(f"{ANY}/set_guest", {"id": "1", "customer": "C", "name": "Ann"})
    server.publish(f"{ANY}/search", {"id": "2", "text": "An"})
    server.publish(f"{ANY}/check", {"id": "3", "customer": "C"})
    wait_for("three replies", lambda: len(replies(server)) == 3)
    assert [reply["code"] for _, reply in replies(server)] == [None] * 3


def test_one_unit_does_a_servers_commands_in_order_and_another_takes_over_when_it_falls_silent(spa, units):
    units.start("door-1", "door-2", "door-3")
    server = spa.wire()
    server.publish(f"{ANY}/set_guest", {"id": "1", "customer": "C", "name": "Ann"})
    server.publish(f"{ANY}/pass", {"id": "2", "customer": "C"})
    server.publish(f"{ANY}/open", {"id": "3"})
    wait_for("three replies", lambda: len(replies(server)) == 3)
    assert {reply["id"]: reply["code"] for _, reply in replies(server)} == {"1": None, "2": None, "3": "wrong_unit"}
    (leader,) = {unit for unit, _ in replies(server)}
    other = load_config(spa.folder / min({"door-1", "door-2"} - {leader}) / "unit.toml")
    wait_for("her pass to spread", lambda: any(g.passes for g in local_socket.ask(other, commands.Guests()).guests))

    units.freeze(leader)
    server.publish(f"{ANY}/lockdown", {"id": "4"})
    ((successor, reply),) = wait_for("the next leader", lambda: replies(server)[3:])
    assert successor != leader and reply["result"]["unconfirmed"] == [leader]
    status = local_socket.ask(other, commands.Status())
    assert (status.lockdown, status.guests, len(replies(server))) == (True, 1, 4)
    wait_for("it to be missed", lambda: local_socket.ask(other, commands.Status()).missing == [leader])

    other_unit = spa.desk(successor)
    other_unit.ask(commands.Lockdown(on=False))
    units.thaw(leader)
    wait_for("it to be back", lambda: not other_unit.ask(commands.Status()).missing)
    assert not spa.desk(leader).ask(commands.Status()).faults
    assert [reply["id"] for _, reply in replies(server)].count("4") == 1, "the old leader does not do it again"
