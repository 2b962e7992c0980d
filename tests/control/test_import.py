"""Importing a ticketing system's CSV, through a unit's own handler."""

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from solegate.control.imports.dates import read_moment
from solegate.control.imports.rows import BadCell, _identity
from solegate.errors import Refused
from solegate.protocol.commands import AssignWristband, BlockWristband, EditPass, ImportGuests
from solegate.protocol.imports import MOST_BYTES, MOST_LINES
from solegate.times import BadTime
from solegate_tools.client.site import reach
from tests.support.spa import Spa, in_days, names, solegate, welcome

HEADER = "customer,name,wristband,from,until,doors,companions"
ANNA = "C-1,Anna Müller,AAAA,2020-01-01,2060-06-30,door-1,1"
BEN = "C-2,Ben Ode,BBBB,2020-01-01,never,all,"
BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture
def site(tmp_path):
    with Spa(tmp_path, None) as spa:
        yield spa


@pytest.fixture
def unit(site):
    with reach(site.settings("door-1"), None) as stopped:
        yield stopped


def run(unit, *rows, header=HEADER, **how):
    """Import the rows. A dry run must report the same first, and a second run must change nothing."""
    how = {"csv": "\n".join([header, *rows]), "time_zone": "Europe/Berlin"} | how
    before = unit.guests()
    dry = unit.ask(ImportGuests(dry_run=True, **how))
    assert unit.guests() == before
    real = unit.ask(ImportGuests(**how))
    assert dry.model_copy(update={"dry_run": False}) == real
    after, journal = unit.guests(), list(unit.journal())
    again = unit.ask(ImportGuests(**how))
    assert (again.created, again.updated, unit.guests(), list(unit.journal())) == (0, 0, after, journal)
    return real


def guest(unit, customer="C-1"):
    (found,) = unit.guests(customer=customer)
    return found


def ends(unit, customer="C-1"):
    """The days on which the passes end that have not yet."""
    times = [datetime.fromisoformat(each.valid_until) for each in guest(unit, customer).passes]
    return sorted(str(time.date()) for time in times if time > datetime.now(UTC))


def notes(report):
    return {note.code: note.guest_keys or note.lines for note in report.notes}


def bad(report):
    return [(row.line, row.column) for row in report.bad_rows]


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\n{ANNA}\n",
        f"\ufeffMembers, all\r\n\r\n{HEADER}\r\n,,,\r\n{HEADER}\r\n{ANNA},,\r\n",
        f"{HEADER}\r{ANNA}".replace(",", "\t"),
        "sep=;\nKundennummer;Vorname;Name;Armband;Gültig ab;Gültig bis;Türen;Begleitpersonen\n"
        "C-1;Anna;Müller;aa:aa;01.01.2020;30.06.2060;Door-1;1",
        "ID,Member #,First Name,Surname,RFID,Start Date,Expiry Date,Access,Extra guests,Status,Notes\n"
        '7, C-1, Anna, Müller,"=""AAAA""","Jan 1, 2020",6/30/2060,door-1,1.0,Active,"two\nlines"',
    ],
)
def test_a_file_as_people_save_it_gives_the_same_guest(unit, text):
    assert run(unit, csv=text).bad == 0
    anna = guest(unit)
    assert (anna.guest, anna.wristband, anna.doors, anna.companions) == ("Anna Müller", "AAAA", ["door-1"], 1)
    assert (anna.valid_from, anna.valid_until) == ("2019-12-31T23:00:00.000Z", "2060-06-30T22:00:00.000Z")


@pytest.mark.parametrize(
    ("cell", "order", "utc"),
    [
        ("2027-03-28", None, "2027-03-28 22:00"),  # a day of 23 hours
        ("2027/2/1 9:30", None, "2027-02-01 08:30"),
        ("2027-02-01T09:30:00.000Z", None, "2027-02-01 09:30"),
        ("2027-02-01 09:30:00 -0500", None, "2027-02-01 14:30"),
        ("01/02/2027", "dmy", "2027-02-01 23:00"),
        ("1/2/27 12:15 AM", "mdy", "2027-01-01 23:15"),
        ("13/02/2027 1:00 pm", None, "2027-02-13 12:00"),
        ("01-Feb-27", None, "2027-02-01 23:00"),
    ],
)
def test_the_end_of_a_pass_is_read(cell, order, utc):
    assert read_moment(cell, BERLIN, order, is_end=True) == datetime.fromisoformat(f"{utc}Z").timestamp()


@pytest.mark.parametrize(
    ("cell", "order"), [("01/02/2027", None), ("27/02/28", None), ("13/02/2027", "mdy"), ("46447", None)]
)
def test_a_date_is_never_guessed(cell, order):
    with pytest.raises(BadTime):
        read_moment(cell, BERLIN, order, is_end=True)


def test_bad_rows_are_named_by_line_and_stop_no_others(unit):
    report = run(
        unit,
        "C-3,Secret,1.23E+11,,never,all,",
        "1.23E+11,Secret,,,never,all,",
        "C-4,Secret,,,01/02/2060,all,",
        "C-5,Secret,,2020-01-01,,all,",
        "C-6,Secret,,,never,,",
        "C-7,Secret,,,never,Secret,",
        "C-8,Secret,,,Secret,all,",
        'C-9,"Secret\nSecret",,,never,all,',
        "C-10,Secret,CCCC,,never,all,",
        "C-11,Secret,cc-cc,,never,all,",
        "C-12,Secret,Secret,,,never,all,0",
        "C-13,Secret,,2061-01-01,2060-01-01,all,",
        "C-14,Secret,,,#N/A,all,",
        "C-15,Secret,,,never,all,Secret",
        "C-16,,,,never,all,",
        ANNA,
    )
    columns = ["wristband", "customer", "until", "until", "doors", "doors", "until", "name"]
    columns += ["wristband", "wristband", None, "until", "until", "companions", "name"]
    assert bad(report) == list(zip([*range(2, 10), *range(11, 18)], columns, strict=True))
    assert "01/02/2060" in report.bad_rows[2].error and "--date-order" in report.bad_rows[2].error
    assert not any(personal in report.model_dump_json().lower() for personal in ("secret", "anna", "c-1", "cccc"))
    assert names(unit) == ["Anna Müller"]


@pytest.mark.parametrize(
    ("text", "how", "cause"),
    [
        ("", {}, "no header"),
        (f"{HEADER}\n{BEN}\n{ANNA}", {"time_zone": None}, "--time-zone"),
        (f"{HEADER}\n{ANNA}", {"time_zone": "Europe"}, "not a time zone"),
        (f'{HEADER},notes\n{ANNA},"open\n{BEN},"shut"', {}, "line 2.*open quote"),
        ("customer,name,until,Sauna access\nC-1,Anna,never,no", {}, "may limit"),
        ("customer,name,until,Date of visit\nC-1,Anna,never,2061-06-01", {}, "may limit"),
        ("customer,name,until,Gesperrt\nC-1,Anna,never,ja", {}, "may limit"),
        ("customer,name,until,expires\nC-1,Anna,never,never", {}, "Both"),
        ("customer,name,from,Last day\nC-1,Anna,2020-01-01,2060-01-01", {}, "when a pass ends"),
        pytest.param(f"{HEADER}\n{ANNA}" + "\n" * (MOST_LINES + 1), {}, "Split it", id="lines"),
        pytest.param("ü" * (MOST_BYTES // 2 + 1), {}, "Split it", id="bytes"),
    ],
)
def test_a_file_that_could_be_misread_changes_nothing(unit, text, how, cause):
    with pytest.raises(Refused, match=cause):
        unit.ask(ImportGuests(csv=text, **{"time_zone": "UTC"} | how))
    assert names(unit) == []


def test_what_the_file_leaves_unsaid_is_reported(unit):
    report = run(unit, "C-1,Anna,,a@b", "C-2,Ben,never,", header="customer,name,until,Email")
    assert (report.ignored_columns, notes(report)) == (["Email"], {"no_pass": [2], "every_door": [3]})
    assert guest(unit).passes == []
    run(unit, "C-2,never", header="Konto,until", columns={"Konto": "customer"}, doors=["door-1"])
    assert [each.doors for each in guest(unit, "C-2").passes] == [["door-1"]]


def test_a_file_replaces_the_passes_of_earlier_imports(unit):
    later = ANNA.replace("2060", "2061")
    run(unit, ANNA, later, ANNA)
    assert ends(unit) == ["2060-06-30", "2061-06-30"]
    assert run(unit, ANNA, later.replace("06-30", "06-31")).unchanged == 1  # a bad row withdraws nothing
    assert notes(run(unit, ANNA)) == {"pass_withdrawn": [guest(unit).guest_key]}
    assert ends(unit) == ["2060-06-30"]
    run(unit, later, add=True)
    assert ends(unit) == ["2060-06-30", "2061-06-30"]


def test_a_pass_from_the_desk_stays(unit):
    key = welcome(unit, "Anna Müller", "AAAA", valid_until="2070-01-01T12:00:00Z")
    assert notes(run(unit, ANNA)) == {"pass_kept": [key]}
    assert (guest(unit).guest_key, ends(unit)) == (key, ["2060-06-30", "2070-01-01"])


@pytest.mark.parametrize("edit", [{"action": "end"}, {"valid_until": in_days(1)}, {"companions": 3}])
def test_the_same_file_does_not_undo_the_desk(unit, edit):
    run(unit, ANNA)
    unit.ask(EditPass(customer="C-1", **edit))
    assert run(unit, ANNA).unchanged == 1


def test_rows_that_have_ended_make_no_guest_and_claim_no_wristband(unit):
    report = run(unit, "C-9,Old,AAAA,2019-01-01,2019-01-01,gone,", ANNA, ANNA.replace("2060", "2020"))
    assert (report.ended, report.bad, names(unit), ends(unit)) == (2, 0, ["Anna Müller"], ["2060-06-30"])


@pytest.mark.parametrize("row", [ANNA.replace("2060", "2020") + ",active", ANNA + ",Refunded"])
def test_a_pass_that_the_file_has_ended_ends_now(unit, row):
    run(unit, ANNA)
    assert "pass_withdrawn" in notes(run(unit, row, header=HEADER + ",status"))
    assert ends(unit) == [] and datetime.fromisoformat(guest(unit).valid_until) > in_days(-1)
    run(unit, ANNA)
    assert ends(unit) == ["2060-06-30"]


def test_a_lost_wristband_never_works_again(unit):
    run(unit, ANNA)
    unit.ask(BlockWristband(customer="C-1"))
    assert run(unit, ANNA).unchanged == 1
    moved = run(unit, ANNA.replace("AAAA", "CCCC"), BEN.replace("BBBB", "AAAA"), replace_wristbands=True)
    assert bad(moved) == [(3, "wristband")] and guest(unit).wristband_blocked
    unit.ask(AssignWristband(customer="C-1", wristband="DDDD"))
    assert notes(run(unit, ANNA)) == {"wristband_kept": [guest(unit).guest_key]}
    assert guest(unit).wristband == "DDDD"


def test_taking_a_wristband_is_reported(unit):
    other = welcome(unit, "Day guest", "AAAA")
    assert notes(run(unit, ANNA)) == {"wristband_taken": [other]}


def test_wristbands_are_swapped_only_when_asked(unit):
    run(unit, ANNA, BEN)
    swapped = ANNA.replace("AAAA", "BBBB"), BEN.replace("BBBB", "AAAA")
    assert run(unit, *swapped).unchanged == 2
    assert run(unit, "C-3,Cy,AAAA,,,,", ANNA.replace("AAAA", "CCCC")).unchanged == 1
    assert notes(run(unit, *swapped, replace_wristbands=True)) == {}
    assert (guest(unit).wristband, guest(unit, "C-2").wristband) == ("BBBB", "AAAA")


def test_with_no_customer_id_name_and_wristband_must_both_fit(unit):
    report = run(unit, ",Jo,AAAA,,never,all,", "NULL,Jo,BBBB,,never,all,", ",Kim,,,never,all,")
    assert (report.created, bad(report)) == (2, [(4, "customer")])
    assert run(unit, ",Jo,CCCC,,never,all,", ",Kim,AAAA,,never,all,").bad == 2


def test_the_reply_is_bounded(unit):
    report = run(unit, *(f"C-{n},Guest,,,01/02/2060,all," for n in range(3000)))
    assert (report.bad, len(report.bad_rows)) == (3000, 100) and len(report.model_dump_json()) < 30_000


def test_a_server_imports_over_mqtt_and_hears_progress(site):
    door, server = site.start("door-1"), site.wire()
    command = {"id": "import-1", "csv": f"{HEADER}\n{ANNA}\n{BEN}", "time_zone": "Europe/Berlin"}
    reply = server.command("door-1", "import_guests", command)
    assert reply["result"]["created"] == 2 and server.messages("progress")[0]["id"] == "import-1"
    assert server.command("door-1", "import_guests", command) == reply
    assert door.tap("AAAA")["decision"] == "accept"


def test_the_command_line_uses_its_own_time_zone_and_fails_on_a_bad_row(site, tmp_path):
    (file := tmp_path / "members.csv").write_text(f"{HEADER},Email\n{ANNA}\nC-2,Ben,1.2E+11\n", encoding="utf-8-sig")
    config = ("--config", site.settings("door-1"))
    done = solegate("guests", "import", file, *config, check=False, TZ="Asia/Tokyo")
    assert done.returncode == 1
    assert all(said in done.stdout for said in ("Line 3, wristband:", "ignored: Email", "1 new"))
    assert json.loads(solegate("guests", "--json", *config).stdout)["valid_until"] == "2060-06-30T15:00:00.000Z"
    file.write_text(f"{HEADER}\n{ANNA}", encoding="cp1252")
    assert "line 2: this is not UTF-8" in solegate("guests", "import", file, *config, check=False).stderr


@pytest.mark.parametrize("cell", ["31.12.9999", "9999-12-31"])
def test_a_databases_last_day_is_no_end(unit, cell):
    run(unit, f"C-1,Anna,,,{cell},all,")
    assert [each.valid_until for each in guest(unit).passes] == [None]


def test_two_rows_with_two_spellings_of_a_wristband_give_it_to_neither(unit):
    report = run(unit, ANNA.replace("AAAA", "0F0075BCD117"), BEN.replace("BBBB", "7716049"))
    assert (report.created, unit.guests()) == (0, [])


@pytest.mark.parametrize("customer", ["1,042", "1\xa0042", "1042.0"])
def test_an_id_that_was_formatted_as_a_number_makes_no_second_guest(customer):
    with pytest.raises(BadCell, match="made this a number"):
        _identity({"customer": customer, "name": "Anna"})
