"""Three units and a broker through partitions, restarts and wrong clocks. BAD_DAYS=10-40 tries other seeds."""

import os
import random
from unittest.mock import Mock

import pytest

from solegate.errors import Refused
from solegate.protocol import commands
from solegate.store.database import StoreFault
from solegate_tools.site.local_site import wait_for
from tests.support.bad_days import DOORS, Site, hasten
from tests.support.spa import in_days

FIRST_SEED, LAST_SEED = map(int, os.environ.get("BAD_DAYS", "1-2").split("-"))
MOVES = 100
WEIGHTS = {
    "lockdown": 10,
    "block": 6,
    "assign": 6,
    "enrol": 7,
    "withdraw": 3,
    "consent": 1,
    "erase": 3,
    "welcome": 7,
    "set_pass": 2,
    "edit_pass": 3,
    "renew": 5,
    "back_up": 2,
    "restore": 3,
    "cut": 6,
    "stall": 3,
    "mend": 6,
    "stop": 1,
    "restart": 2,
    "restart_broker": 3,
    "wrong_clock": 3,
    "pass_days": 3,
    "settle": 4,
    "recover": 2,
    "clash": 4,
    "absence": 2,
}


@pytest.fixture
def site(tmp_path, monkeypatch):
    hasten(monkeypatch)
    with Site(tmp_path) as site:
        yield site


def member(site, days):
    key = site.welcome("door-1", days)
    site.enrol("door-1", key)
    site.settle()
    return key


def moves(site, rng, members):
    """Most are about a few members, so that changes made apart meet."""
    for move in rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=MOVES):
        at, days, luck = rng.choice(DOORS), rng.choice([0, 1, 3, 8, 30]), rng.random()
        anyone, key = site.keys[int(rng.random() * len(site.keys))], rng.choice(members)
        if move not in ("cut", "stall", "mend", "stop", "restart_broker", "pass_days", "settle", "recover"):
            yield "start", at
        match move:
            case "lockdown":
                yield move, at, luck < 0.4
            case "block" | "assign":
                yield move, at, key if luck < 0.7 else anyone
            case "enrol" | "consent":
                yield move, at, key
            case "withdraw":
                yield move, at, members[int(luck * 2)]
            case "erase":
                if anyone not in members or luck < 0.2:
                    yield move, at, anyone
            case "welcome":
                yield move, at, days
            case "set_pass" | "edit_pass" | "renew":
                yield move, at, key, days + 1
            case "clash":
                other = rng.choice([name for name in DOORS if name != at])
                yield from (("start", other), ("cut", other))
                strict, lax = rng.sample([at, other], 2)
                yield from (("lockdown", strict, True), ("lockdown", lax, False))
                yield from (("block", strict, key), ("assign", lax, key))
                yield from (("set_pass", strict, key, days + 8), ("set_pass", lax, key, days + 20))
                yield from (("withdraw", strict, members[0]), ("consent", lax, members[0]))
                yield from (("mend", other), ("settle",))
            case "absence":  # so long that an erasure has gone into the archive
                other = rng.choice([name for name in DOORS if name != at])
                yield from (("recover",), ("stop", other), ("erase", at, site.keys[-1]))
                yield from [("welcome", at, days)] * 12
                yield from (("pause",), *(("cut", name) for name in DOORS if name != other))
                yield from (("start", other), ("settle",), ("recover",))
            case "restore":
                yield move, at, int(luck * 100)
            case "restart_broker":
                yield move, ("kept", "lost", "rewound")[int(luck * 3)]
            case "wrong_clock":
                yield "set_clock", at, rng.choice([-3000, -200, 5, 200, 200, 1100]), luck < 0.8
                if rng.random() < 0.7:
                    yield "restart", at
                yield ("pause",)
            case "pass_days":
                # A time server that is wrong for days on end has a test of its own, below.
                yield from (("set_clock", name, 0) for name in DOORS if site.units[name].calendar.synchronised)
                yield move, 1 + int(luck * 4)
            case "settle" | "recover":
                yield (move,)
            case _:
                yield move, at


@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_the_rosters_converge_and_nothing_acknowledged_is_undone(site, seed):
    members = [member(site, days) for days in (60, 60, 60, 2, 6)]
    for days in (0, 0, 1, 1, 2, 3, 5, 8, 30, 30, 60, 60):
        site.welcome("door-2", days)
    site.settle()
    site.back_up("door-3")
    site.restart_broker()
    for move, *arguments in moves(site, random.Random(seed), members):
        print(f"day {site.today}: {move}", *arguments)
        getattr(site, move)(*arguments)
    site.recover()
    site.check_broker()
    assert site.archived


def test_a_renewal_made_apart_keeps_the_strides_that_the_others_deleted(site):
    key = member(site, 1)
    site.cut("door-2")
    site.renew("door-2", key, 30)
    site.pass_days(4)
    wait_for("the purge", lambda: not site.units["door-1"].client.guest(key).strides)
    site.recover()
    assert site.units["door-1"].client.guest(key).strides


def test_a_second_renewal_does_not_cost_the_strides_that_the_first_kept(site):
    key = member(site, 1)
    site.cut("door-1")
    site.set_pass("door-1", key, 30)
    site.pass_days(4)
    wait_for("the purge", lambda: not site.units["door-2"].client.guest(key).strides)
    site.set_pass("door-2", key, 30)
    site.recover()


def test_a_clock_that_two_units_dispute_purges_nothing_when_the_broker_restarts(site):
    member(site, 60)
    site.set_clock("door-3", 200)
    site.restart("door-3")
    site.pass_days(2)
    site.settle()
    site.stop_broker()
    site.pause()
    site.start_broker()
    site.settle()


def test_a_wrong_clock_at_a_unit_that_is_cut_off_costs_the_site_no_strides(site):
    member(site, 60)
    site.cut("door-3")
    site.set_clock("door-3", 200)
    site.restart("door-3")
    site.pass_days(2)
    site.recover()


def test_strides_that_had_not_seen_a_withdrawal_do_not_come_back_with_a_new_consent(site):
    key = member(site, 60)
    site.cut("door-2")
    site.enrol("door-2", key)
    site.withdraw("door-1", key)
    site.consent("door-1", key)
    site.recover()


def test_strides_that_a_withdrawal_deleted_do_not_take_a_later_enrolment_with_them(site):
    key = member(site, 60)
    site.cut("door-2")
    site.assign("door-2", key)
    site.enrol("door-2", key)
    site.withdraw("door-1", key)
    site.settle()
    site.cut("door-1")
    site.enrol("door-1", key)
    site.mend("door-2")
    site.settle()
    site.recover()


def test_no_guest_is_forgotten_whose_renewal_comes_in_an_archive(site, monkeypatch):
    keys = [site.welcome("door-1", 1) for _ in range(10)]
    site.settle()
    site.cut("door-3")
    for key in keys:
        site.set_pass("door-3", key, 60)
    site.pass_days(10)
    monkeypatch.setattr("solegate.link.sync.SETTLE_S", 1.0)  # as shipped
    site.recover()


def test_an_enrolment_made_apart_from_a_renewal_does_not_leave_the_guest_with_none(site):
    key = member(site, 1)
    site.cut("door-2")
    site.set_pass("door-1", key, 30)
    site.enrol("door-2", key)
    site.pass_days(4)
    site.pause()
    site.recover()
    assert site.units["door-2"].client.guest(key).strides


def test_a_pass_that_only_a_wrong_clock_takes_for_ended_is_kept_when_another_is_added(site):
    key = member(site, 60)
    site.set_clock("door-3", 200)
    site.restart("door-3")
    added = site.units["door-3"].client.ask(commands.EditPass(guest=key, action="add", valid_until=in_days(400)))
    assert added.after[0] == added.before[0]


def test_the_end_of_a_lockdown_that_could_not_be_stored_does_not_end_a_later_one(site, monkeypatch):
    with monkeypatch.context() as before_the_retry:
        before_the_retry.setattr("solegate.site.unstored.Unstored.retry", lambda _: None)
        site.restart("door-2")
        site.lockdown("door-1")
        site.settle()
        with monkeypatch.context() as full_disk, pytest.raises(Refused):
            full_disk.setattr("solegate.store.guests.Guests.save", Mock(side_effect=StoreFault("The disk is full.")))
            site.units["door-2"].client.ask(commands.Lockdown(on=False))
        site.lockdown("door-1")
        site.settle()
    site.welcome("door-2", 1)  # any command has the unit try again
    site.settle()
