import random
import resource
import signal
import sqlite3
import time
from contextlib import closing, suppress
from functools import partial
from itertools import count
from threading import Timer

import numpy as np
import pytest

from solegate.config import load_config
from solegate.errors import SolegateError
from solegate.mat.recording import write_recording
from solegate.protocol import commands
from solegate.store.store import FILE, find_damage
from solegate_tools.client import local_socket
from solegate_tools.client.site import reach
from solegate_tools.client.unit import UnitClient
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from tests.support.processes import start_unit
from tests.support.spa import enrol, names, refusal, solegate, strides_of, welcome

KILLS = 200


def answering(config):
    with suppress(SolegateError):
        return local_socket.ask(config, commands.Status())


@pytest.mark.timeout(600)
def test_nothing_that_was_acknowledged_is_lost_in_200_kills(spa):
    door, rng, numbers = Doorway(2), random.Random(0), count()
    walks = [door.walk(Walker(person)) for person in (1, 11, 1, 12) * 50]
    write_recording(spa.folder / "walks.wav", np.concatenate(walks), door.geometry)
    settings = spa.settings(
        "door-1", mat=False, more=f'mat = {{ source = "replay", path = "{spa.folder}/walks.wav", speed = 30 }}'
    )
    config, server = load_config(settings), spa.wire()
    unit = UnitClient(config, "door-1", partial(local_socket.ask, config))
    with reach(settings, None) as stopped:
        enrol(stopped, "Ann", 1)
    strides, enrolled, erased, in_doubt = strides_of(3), set(), set(), set()

    def change_something():
        erasing = enrolled and rng.random() < 0.3
        name = rng.choice(sorted(enrolled)) if erasing else f"guest {next(numbers)}"
        enrolled.discard(name)
        in_doubt.add(name)
        unit.ask(commands.Erase(guest=name)) if erasing else enrol(unit, name, strides=strides)
        in_doubt.remove(name)
        (erased if erasing else enrolled).add(name)

    for kill in range(KILLS):
        process, started = start_unit(settings), time.monotonic()
        if kill % 10:  # the rest die while they start
            wait_for("the unit", lambda: answering(config))
            started = time.monotonic()
            change_something()
        # Within the time of a few more changes, however fast this machine is.
        Timer(rng.uniform(0, 2) * max(time.monotonic() - started, 0.02), process.kill).start()
        with suppress(SolegateError):
            while True:
                change_something()
        process.join()
        assert process.exitcode == -signal.SIGKILL

    with spa.unit("door-1") as survivor:
        wait_for("the outbox to drain", lambda: (status := survivor.status).delivered_seq == status.last_seq)
        assert set(names(survivor.client)) - in_doubt == enrolled | {"Ann"}
        journal = []
        while page := survivor.journal(len(journal) + 1):
            journal += page
    assert min(len(enrolled), len(erased), sum("decision" in message for message in journal)) > 20
    assert [message["seq"] for message in journal] == list(range(1, len(journal) + 1))

    def heard():
        return {(message["seq"], message["id"]) for kind in ("verdict", "event") for message in server.messages(kind)}

    wait_for("the server to have each seq under one id", lambda: heard() == {(m["seq"], m["id"]) for m in journal})
    assert find_damage(config.state_dir) is None


def test_on_a_full_disk_the_door_stays_shut_and_says_why_until_there_is_room(spa):
    settings = spa.settings("door-1", model=None, mat=False)
    config, process = load_config(settings), start_unit(settings)
    spa.callback(process.kill)
    wait_for("the unit", lambda: answering(config))
    local_socket.ask(config, commands.Open())
    unlimited = resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    with pytest.raises(SolegateError, match="disk"):
        local_socket.ask(config, commands.Open())
    for command in ("status", "doctor"):
        done = solegate(command, "--config", settings, check=False)
        assert done.returncode == 1 and "disk" in done.stdout
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, unlimited)
    wait_for("recovery", lambda: answering(config).working["store"])
    local_socket.ask(config, commands.Open())
    messages = local_socket.ask(config, commands.ReadJournal()).messages
    assert [message["type"] for message in messages].count("door_opened") == 2


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda state: (state / "store.key").unlink(), "store.key is missing"),
        (lambda state: (state / FILE).write_bytes(b"?" * 9000), "is damaged"),
    ],
    ids=["lost key", "damaged database"],
)
def test_a_unit_with_an_unusable_store_stays_up_to_say_so_and_touches_nothing(spa, spoil, cause):
    settings, state = spa.settings("door-1", mat=False), spa.folder / "door-1/state"
    with reach(settings, None) as stopped:
        enrol(stopped, "Ann", 1)
    spoil(state)
    before = {path.name: path.read_bytes() for path in state.iterdir()}
    assert cause in solegate("doctor", "--config", settings, check=False).stdout
    with spa.unit("door-1", mat=False) as door:
        assert cause in solegate("status", "--config", spa.file("desk"), check=False).stdout
        for command in (commands.Open(), commands.Guests()):
            with pytest.raises(SolegateError, match=cause):
                door.ask(command)
    assert {path.name: path.read_bytes() for path in state.iterdir()} == before


def test_a_damaged_row_in_the_outbox_is_a_fault_and_not_a_crash(spa):
    settings = spa.settings("door-1")
    with reach(settings, None) as stopped:
        enrol(stopped, "Ann", 1)
    with closing(sqlite3.connect(load_config(settings).state_dir / FILE)) as raw, raw:
        raw.execute("UPDATE journal SET body = '{?'")
    door = spa.start("door-1")
    assert "damaged" in door.faults["store"]
    with pytest.raises(SolegateError, match="stays shut"):
        door.ask(commands.Open())


@pytest.mark.parametrize("heard", ["as a command", "from another unit"])
def test_a_door_that_heard_an_order_on_a_full_disk_stays_shut_until_it_has_stored_it(spa, heard):
    other, settings = spa.start("door-2", model=None), spa.settings("door-1", model=None, mat=False)
    config, process = load_config(settings), start_unit(settings)
    spa.callback(process.kill)
    key = welcome(other, "Ann", "AAAA")
    wait_for("the guest", lambda: (status := answering(config)) and status.guests and status.caught_up)
    unlimited = resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    if heard == "as a command":
        with pytest.raises(SolegateError, match="keeps trying to store the order"):
            local_socket.ask(config, commands.BlockWristband(guest=key))
    else:
        assert other.ask(commands.BlockWristband(guest=key)).unconfirmed == ["door-1"]
    assert any("until it has stored an order" in warning for warning in answering(config).warnings)
    spa.stop_broker()
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, unlimited)
    wait_for("the door to work", lambda: not any("stored an order" in each for each in answering(config).warnings))
    assert local_socket.ask(config, commands.Guests()).guests[0].wristband_blocked


def test_a_door_that_restarts_without_an_order_that_it_heard_stays_shut_until_it_has_caught_up(spa):
    settings = spa.settings("door-1", model=None, mat=False)
    config, process = load_config(settings), start_unit(settings)
    wait_for("the unit", lambda: answering(config))
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    with pytest.raises(SolegateError, match="disk"):
        local_socket.ask(config, commands.Lockdown())
    process.kill()
    spa.stop_broker()
    assert refusal(spa.start("door-1", model=None, online=False), commands.Open()) == "door_closed"


@pytest.mark.parametrize(
    "since", [commands.Erase(guest="Ann"), commands.Open(), None], ids=["erase", "open", "nothing"]
)
def test_a_copy_of_the_database_that_is_put_back_after_a_power_cut_is_noticed(spa, since):
    settings = spa.settings("door-1", model=None, mat=False)
    config, process = load_config(settings), start_unit(settings)
    before = wait_for("the unit", lambda: answering(config)).journal
    welcome(UnitClient(config, "door-1", partial(local_socket.ask, config)), "Ann", "AAAA")
    store = config.state_dir / FILE
    with closing(sqlite3.connect(store)) as live, closing(sqlite3.connect(spa.folder / "copy")) as copy:
        live.backup(copy)
    if since:
        local_socket.ask(config, since)
    process.kill()
    process.join()
    if since:
        for log in config.state_dir.glob(f"{FILE}-*"):
            log.unlink()
        store.write_bytes((spa.folder / "copy").read_bytes())
    spa.stop_broker()
    door = spa.start("door-1", model=None, online=False)
    assert (door.tap("AAAA")["reason"], door.status.journal == before) == (
        ("catching_up", False) if since else ("wristband", True)
    )
