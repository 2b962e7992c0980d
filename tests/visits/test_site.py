"""Real units, stores and broker."""

import sqlite3
from contextlib import ExitStack, closing
from datetime import date

import pytest

from solegate.protocol import commands
from solegate.runtime.clock import DAY_S
from solegate_tools.client.backup import restore_backup, write_backup
from solegate_tools.simulator.hardware.serial_port import SerialDevice
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from tests.support.spa import enrol, solegate
from tests.support.visits import ONE_DOOR, RULES, calendar_at, inside, sell, tap, until_all, until_in_step, visits_used

NAMES = ("door-1", "door-2", "door-3")
EMPTY = {"spa": (0, []), "sauna": (0, [])}


@pytest.fixture
def calendar():
    return calendar_at("2027-10-30 10:00")


def with_rules(doors, rules=RULES):
    wait_for("every door to confirm", lambda: len(doors[0].ask(commands.Lockdown(on=False)).confirmed) == len(doors))
    assert doors[0].ask(commands.SetRules(rules=rules)).unconfirmed == []
    return doors


def rows(door, query):
    with closing(sqlite3.connect(door.config.state_dir / "solegate.db")) as store:
        return store.execute(query).fetchall()


def test_a_day_on_foot_with_a_lockdown_an_overstay_an_erasure_and_its_report(spa, calendar):
    doors = entrance, sauna, way_out = with_rules([spa.start(name, calendar=calendar) for name in NAMES])
    (
        enrol(entrance.client, "Ann", 1, add_pass={"ticket": "3 hours"}),
        enrol(entrance.client, "Bo", 2, add_pass={"ticket": "day"}),
    )
    enrol(entrance.client, "Cy", 3, add_pass={"ticket": "day"})
    until_in_step(doors, guests=3)
    until_all([entrance], lambda door: door.status.mat.guests, 3)
    until_all([sauna], lambda door: door.status.mat.guests, 1)
    roster = spa.wire("desk-mat", "solegate-roster/#")
    roster.heard.clear()

    def leaves(door, person, **how):
        (event,) = (each for each in door.play(door.doorway.walk(Walker(person), **how)) if each["type"] == "exit")
        return event["guest"]

    assert (entrance.admits(1), entrance.admits(2)) == ("Ann", "Bo")
    until_all(doors, inside, EMPTY | {"spa": (2, ["Ann", "Bo"])})
    assert (sauna.walk(2)["reason"], sauna.admits(1)) == ("wrong_zone", "Ann")
    until_all(doors, inside, {"spa": (1, ["Bo"]), "sauna": (1, ["Ann"])})
    assert not any("/record/" in topic for topic, _ in roster.heard), "a passage republishes no guest"
    key = entrance.client.key_of(guest="Ann").encode()
    assert not any(key in payload for topic, payload in roster.heard), "and the broker cannot read it"

    entrance.ask(commands.Open(operator="Eve"))
    entrance.play(entrance.doorway.walk(Walker(9)), after_s=0.1)
    entrance.ask(commands.Lockdown())
    calendar.passed_s += 3 * 3600 + 20 * 60
    assert (leaves(sauna, 1, leaving=True), leaves(way_out, 1)) == ("Ann", "Ann")
    assert leaves(way_out, 3) is None, "Cy is not inside, and so is not compared"
    (overstay,) = way_out.events("overstay")
    assert (overstay["guest"], overstay["detail"]) == ("Ann", {"zone": "spa", "minutes": 20})
    until_all(doors, inside, EMPTY | {"spa": (1, ["Bo"])})

    assert {tuple(inside(door)) for door in doors} == {("spa", "sauna")}

    reports = [door.ask(commands.Report()) for door in doors]
    report = reports[0]
    assert all(each.model_dump(exclude={"unheard"}) == report.model_dump(exclude={"unheard"}) for each in reports)
    assert (report.day, len(report.by_hour), report.visits, report.others) == ("2027-10-30", 25, 2, 1)
    assert [hour.begins for hour in report.by_hour if hour.visits] == ["2027-10-30T10:00:00+02:00"]
    assert {each.ticket: each.visits for each in report.by_ticket} == {"3 hours": 1, "day": 1}
    assert {each.zone: each.people for each in report.peaks} == {None: 3, "spa": 3, "sauna": 1}
    assert (report.refusals, report.manual_openings) == ({"wrong_zone": 1}, {"Eve": 1})
    assert [(each.door, each.admitted) for each in report.doors] == [("door-1", 2), ("door-2", 1)]
    assert [(each.guest, each.minutes) for each in report.overstays] == [("Ann", 20)]
    assert len(sauna.ask(commands.Export(guest="Ann")).passages) == 5

    entrance.ask(commands.Erase(guest="Ann")), entrance.ask(commands.Erase(guest="Bo"))
    until_all(doors, inside, EMPTY | {"spa": (1, [])})
    after = way_out.ask(commands.Report())
    assert (after.visits, after.peaks, after.overstays[0].guest_key) == (2, report.peaks, None)
    for door in doors:
        assert rows(door, "SELECT * FROM pass_uses") == []
        assert rows(door, "SELECT count(guest), count(pass_id) FROM passages") == [(0, 0)]
    wait_for("the broker to forget", lambda: not spa.wire("desk-mat", "solegate-roster/spa/+/uses/+").heard)
    calendar.passed_s += DAY_S
    assert inside(sauna) == EMPTY


def test_units_that_were_apart_agree_count_both_last_visits_and_say_how_old_their_knowledge_is(spa, calendar):
    rules = RULES | {"zones": {"spa": {}}, "tickets": {"card": {"visits": 1}, "3 hours": {"lasts": "3h"}}}
    rules["doors"] = RULES["doors"] | {"door-2": RULES["doors"]["door-1"]}
    slow = calendar_at("2027-10-30 09:58")
    clocks = dict(zip(NAMES, (calendar, calendar, slow), strict=True))
    doors = near, far, way_out = with_rules(
        [spa.start(name, calendar=clocks[name], model=None) for name in NAMES], rules
    )
    for name, ticket in (("Ann", "card"), ("Bo", "3 hours"), ("Cy", "3 hours")):
        sell(near, name, ticket)
    until_in_step(doors, guests=3)
    assert tap(near, "Cy") == "wristband"
    until_all(doors, inside, {"spa": (1, ["Cy"])})
    assert tap(way_out, "Cy") == "leaving"
    until_all(doors, inside, {"spa": (0, [])})  # although the exit's clock is behind

    spa.stop_broker(keep_store=False)
    until_all(doors, lambda door: len(door.ask(commands.RollCall()).unheard), 2)
    assert tap(near, "Ann") == tap(far, "Ann") == tap(far, "Bo") == "wristband"
    calendar.passed_s = slow.passed_s = 4 * 3600
    assert tap(way_out, "Bo") == "leaving"
    roll = near.ask(commands.RollCall())
    assert (roll.people, [each.door for each in roll.unheard]) == (1, ["door-2", "door-3"])
    assert all(abs(each.age_s - 4 * 3600) < 30 for each in roll.unheard)

    spa.start_broker()
    until_in_step(doors, guests=3)
    until_all(doors, inside, {"spa": (1, ["Ann"])})
    until_all(doors, lambda door: visits_used(door, "Ann"), [2])
    assert [event["detail"]["used"] for door in (near, far) for event in door.events("overspent")] == [2, 2]
    (late,) = wait_for("the overstay", lambda: way_out.events("overstay"))
    assert late["guest"] == "Bo" and 57 <= late["detail"]["minutes"] <= 58
    assert [(each.guest, each.used) for each in way_out.ask(commands.Report()).overspent] == [("Ann", 2)]


def test_a_unit_that_was_off_gets_the_passages_of_one_that_has_since_died(spa, calendar):
    with ExitStack() as entrance_runs, ExitStack() as exit_runs:
        entrance = entrance_runs.enter_context(spa.unit("door-1", calendar=calendar, model=None))
        sauna = spa.start("door-2", calendar=calendar, model=None)
        way_out = exit_runs.enter_context(spa.unit("door-3", calendar=calendar, model=None))
        with_rules([entrance, sauna, way_out])
        exit_runs.close()
        sell(entrance, "Ann", "card")
        tap(entrance, "Ann")
        for people in range(450):  # more than two pages
            entrance.ask(commands.SetCount(zone="sauna", people=people))
        until_all([sauna], inside, {"spa": (1, ["Ann"]), "sauna": (449, [])})
    spa.stop_broker(keep_store=False), spa.start_broker()
    way_out = spa.start("door-3", calendar=calendar, model=None)
    until_all([way_out], lambda door: (inside(door), visits_used(door, "Ann")), (inside(sauna), [1]))
    until_all([way_out], lambda door: [each.door for each in door.ask(commands.RollCall()).unheard], ["door-1"])


def test_a_card_outlasts_the_log_its_only_unit_and_the_broker(spa, calendar, tmp_path):
    with spa.unit("door-1", calendar=calendar, model=None) as door:
        with_rules([door], ONE_DOOR)
        sell(door, "Ann", "card"), sell(door, "Bo", "card")
        tap(door, "Ann"), tap(door, "Bo")
        door.ask(commands.SetPass(guest="Bo"))  # which takes his card away
        for days in (2, 33):
            calendar.passed_s = days * DAY_S
            wait_for("the clock to be followed", lambda days=days: door.status.time >= f"2027-{11 + days // 30}")
        wait_for("the purge", lambda: rows(door, "SELECT 1 FROM passages UNION ALL SELECT 1 FROM pass_uses") == [(1,)])
        old = door.ask(commands.Report(day=date(2027, 10, 30)))
        assert (old.visits, old.is_partly_deleted, visits_used(door, "Ann")) == (0, True, [1])
        write_backup(tmp_path / "backup", "a long passphrase", door.client)
    with spa.unit("door-2", calendar=calendar, model=None) as replacement:
        until_all([replacement], lambda door: visits_used(door, "Ann"), [1])
    spa.stop_broker(keep_store=False), spa.start_broker()
    last = spa.start("door-3", calendar=calendar, model=None)
    restore_backup(tmp_path / "backup", "a long passphrase", last.client)
    wait_for("it to catch up", lambda: not any("restored" in each for each in last.status.warnings))
    assert tap(last, "Ann") == "wristband"
    calendar.passed_s += DAY_S
    assert tap(last, "Ann") == "no_visits_left"


def test_biometrics_and_the_guest_lapse_from_when_a_ticket_with_no_end_was_used_up(spa, calendar):
    (door,) = with_rules([spa.start("door-1", calendar=calendar)], ONE_DOOR | {"tickets": {"3 hours": {"lasts": "3h"}}})
    for person, name in enumerate(("Ann", "Bo"), 1):
        enrol(door.client, name, person, add_pass={"ticket": "3 hours"})
    assert door.admits(1) == "Ann"
    calendar.passed_s = 2 * DAY_S
    until_all([door], lambda door: {each.guest: each.strides for each in door.client.guests()}, {"Ann": 0, "Bo": 5})
    calendar.passed_s = 92 * DAY_S
    until_all([door], lambda door: [each.guest for each in door.client.guests()], ["Bo"])


def test_a_second_reader_names_leavers_and_a_new_site_key_carries_the_log_and_the_cards_over(spa, calendar):
    solegate("site", "add-desk", "lost", "--dir", spa.site)
    reader = spa.enter_context(SerialDevice(spa.folder / "inner"))
    door = spa.start("door-1", calendar=calendar, model=None, more=f'[exit_reader]\npath = "{reader.path}"')
    doors = with_rules([door, spa.start("desk-mat", calendar=calendar, model=None)], ONE_DOOR)
    sell(door, "Ann", "card"), tap(door, "Ann")

    def keys_at_broker():
        return {topic.split("/")[2] for topic, _ in spa.wire("door-3", "solegate-roster/spa/+/uses/+").heard}

    old = wait_for("the card to reach the broker", keys_at_broker)
    solegate("site", "revoke", "lost", "--dir", spa.site)
    wait_for("it to move", lambda: keys_at_broker() == {door.status.site_key} != old)
    wait_for("the reader", reader.is_being_read)
    assert door.next_verdict(lambda: reader.tap("AnnAnn"))["reason"] == "leaving"
    until_all(doors, inside, {"spa": (0, [])})
    tap(door, "Ann")
    until_all(doors, lambda unit: (inside(unit), visits_used(unit, "Ann")), ({"spa": (1, ["Ann"])}, [2]))
