from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solegate.errors import SolegateError
from solegate.roster.durations import read_validity
from solegate.roster.hours import WEEK, read_hours, write_weekly
from solegate.roster.layout import Layout
from solegate.roster.merge import merge
from solegate.roster.record import SITE, Record
from solegate.roster.rule_checks import faults_of
from solegate.roster.rules import DoorZones, SiteRules
from solegate.roster.stricter import conflicts
from solegate.site_time import SiteTime
from solegate_tools.client.rules_file import read_rules_file, rules_as_toml
from tests.support.premises import berlin
from tests.support.records import change

EXAMPLE = Path(__file__).parents[2] / "docs/examples/rules.toml"


def site_time(closing_time="04:00"):
    return SiteTime.of(SiteRules(time_zone="Europe/Berlin", closing_time=closing_time))


def edited(folder, old, new):
    assert old in EXAMPLE.read_text()
    (folder / "rules.toml").write_text(EXAMPLE.read_text().replace(old, new, 1))
    return read_rules_file(folder / "rules.toml")


def test_the_example_has_no_fault_and_is_printed_as_a_file_that_reads_the_same(tmp_path):
    rules = read_rules_file(EXAMPLE)
    (tmp_path / "again.toml").write_bytes(b"\xef\xbb\xbf" + rules_as_toml(rules).replace("\n", "\r\n").encode())
    assert (list(faults_of(rules)), read_rules_file(tmp_path / "again.toml")) == ([], rules)
    assert edited(tmp_path, '"02:00"', "02:00:00") == edited(tmp_path, '"2027-03-08"', "2027-03-08") == rules


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("cap = 60", "cop = 60", "zones.sauna.cop is not a rule. Did you mean zones.sauna.cap?"),
        ("cap = 60", "cap = 0", "zones.sauna.cap should be greater"),
        ('"Tue"', '"Dienstag"', "zones.sauna.kept_for.women has 'Dienstag', but that cannot be read"),
        ("2027-03-08", "2027-02-30", "there is no 2027-02-30"),
        ("2027-12-26", "2027-12-20", "the last date is before the first"),
        ("20:00-01:00", "20:00-25:00", "'25:00' is no time of day"),
        ("20:00-01:00", "20:00-20:00", "those hours have no length"),
        ("Fri,Sat", "2027-01-01", "must be weekly hours"),
        ('lasts = "3h"', 'lasts = "3"', "lasts is no length of time"),
        ('"1 day"', '"today"', "tickets.day.valid_for cannot be read"),
        ('valid_for = "1 day"', "", "tickets.day never ends"),
        ('zones = ["spa"]', "zones = []", "tickets.day.zones names no zone"),
        (
            'zones = ["sauna"]',
            'zones = ["suana"]',
            "tickets.sauna.zones: There is no zone 'suana'. Did you mean sauna?",
        ),
        ('enters = "sauna"', 'enters = "steam"', "doors.sauna: There is no zone 'steam'"),
        ('enters = "sauna"', 'enters = "spa"', "doors.sauna leaves and enters spa"),
        ("[zones.spa]", "[zones.pool]\n[zones.spa]", "zones.pool cannot be reached"),
        ("{ women", "{ ladies", "There is no group 'ladies'"),
        ("[tickets.year]", "[tickets.Day]", "only in case or spacing"),
        ("[doors]", "[doors", "is not valid TOML"),
    ],
)
def test_a_rule_that_cannot_be_read_or_names_nothing_is_refused_with_its_cause(tmp_path, old, new, cause):
    try:
        said = " ".join(faults_of(edited(tmp_path, old, new)))
    except SolegateError as error:
        said = str(error)
    assert cause in said


def test_only_a_door_back_towards_the_street_is_a_way_out():
    def ways_out(**doors):
        layout = Layout({door: DoorZones(leaves=a, enters=b) for door, (a, b) in doors.items()})
        return {door for door, join in layout.joins.items() if join.is_way_out}

    doors = {"a": ("outside", "spa"), "b": ("spa", "sauna"), "c": ("sauna", "spa"), "d": ("sauna", "outside")}
    assert ways_out(**doors) == {"c", "d"}
    assert ways_out(**doors, street=("outside", "sauna")) == {"d"}, "or a sauna ticket would open the spa"


@pytest.mark.parametrize(
    ("period", "holds", "does_not"),
    [
        (
            "sunday 22:00 \u2013 2:00",
            ["2027-03-07 22:00", "2027-03-08 01:59"],
            ["2027-03-07 01:00", "2027-03-08 02:00"],
        ),
        ("Sat\u00a0to Mon, Wed", ["2027-03-08 23:59", "2027-03-03 00:00"], ["2027-03-02 12:00", "2027-03-05 23:59"]),
        ("2027-12-31 20:00-03:00", ["2028-01-01 02:59"], ["2027-12-31 02:00", "2028-01-01 20:00"]),
        ("Sun 01:00-02:30", ["2027-03-28 01:59"], ["2027-03-28 03:00"]),
    ],
)
def test_hours_go_by_the_sites_clocks(period, holds, does_not):
    found = [read_hours((period,)).holds(site_time().wall_minute(berlin(time))) for time in (*holds, *does_not)]
    assert found == [True] * len(holds) + [False] * len(does_not)


@given(st.lists(st.tuples(st.integers(0, WEEK - 1), st.integers(1, 3000)), max_size=4))
def test_weekly_hours_are_written_as_they_are_read(runs):
    weekly = sum({1 << (begin + minute) % WEEK for begin, length in runs for minute in range(length)})
    assert read_hours(write_weekly(weekly)).weekly == weekly


@pytest.mark.parametrize(
    ("closing_time", "day", "hours"),
    [
        ("04:00", "2027-03-27", 23),
        ("04:00", "2027-10-30", 25),
        ("23:00", "2027-03-28", 23),
        ("02:30", "2027-10-31", 25),
    ],
)
def test_the_days_on_which_the_clocks_change_have_no_gap_and_no_overlap(closing_time, day, hours):
    time = site_time(closing_time)
    begins_s, ends_s = time.bounds_s(date.fromisoformat(day))
    assert ends_s - begins_s == hours * 3600
    for at_s in range(int(begins_s) - 7200, int(ends_s) + 7200, 900):
        last_s, next_s = time.between_closings(at_s)
        assert last_s <= at_s < next_s and (time.day_of(at_s).isoformat() == day) == (begins_s <= at_s < ends_s)


@pytest.mark.parametrize(
    ("sold", "valid_for", "ends"),
    [
        ("2027-03-27 10:00", "1 day", "2027-03-28 04:00"),
        ("2027-03-02 00:00", "2\u00a0Weeks", "2027-03-16 04:00"),
        ("2027-01-31 10:00", "1 month", "2027-03-01 04:00"),
        ("2027-12-15 10:00", "1 year", "2028-12-15 04:00"),
    ],
)
def test_a_ticket_ends_with_its_last_day(sold, valid_for, ends):
    assert site_time().valid_until_s(berlin(sold), read_validity(valid_for)) == berlin(ends)


def test_of_rules_set_apart_every_limit_holds(tmp_path):
    seen = change(Record(SITE, {}), "a", {"rules": read_rules_file(EXAMPLE).to_fact()})
    one = edited(tmp_path, "cap = 60", 'cap = 90\nclosed = "Mon"\nsecond_entry = "refuse"').to_fact()
    other = edited(tmp_path, "visits = 10", "visits = 12").to_fact()
    other["doors"]["sauna"] = {"leaves": "spa", "enters": "outside"}
    copies = change(seen, "a", {"rules": one}), change(seen, "b", {"rules": other})
    merged = merge(*copies)
    rules = SiteRules(**merged["rules"])
    sauna = rules.zones["sauna"]
    assert (merged, conflicts(merged)) == (merge(*reversed(copies)), ["rules"])
    assert (sauna.cap, sauna.closed, sauna.second_entry, rules.doors["sauna"].enters) == (
        60,
        ("Mon",),
        "refuse",
        "sauna",
    )
    assert "ten visits" not in rules.tickets and "day" in rules.tickets
    assert merge(copies[0], change(seen, "0", {"rules": other | {"lifts": 2}}))["rules"]["lifts"] == 2
