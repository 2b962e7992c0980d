"""The commands that change a guest, through a unit's own handlers."""

from datetime import datetime

import pytest

from solegate.protocol import commands
from solegate.protocol.commands import AssignWristband, EditPass, SetGuest, SetPass
from solegate.protocol.messages import Event
from solegate_tools.client.site import reach
from solegate_tools.site.local_site import wait_for
from tests.support.spa import enrol, in_days, names, refusal, welcome

SOON, LATER, LAST = (in_days(days).replace(microsecond=0) for days in (30, 60, 90))


@pytest.fixture
def unit(spa):
    with reach(spa.settings("door-1", model=None), None) as stopped:
        yield stopped


@pytest.fixture
def member(unit):
    return welcome(unit, "Anna Müller", "AAAA", valid_until=SOON, doors=["door-1"])


def terms(passes):
    def time(iso):
        return iso and datetime.fromisoformat(iso)

    return [(time(each.valid_from), time(each.valid_until), each.doors, each.companions) for each in passes]


@pytest.mark.parametrize("name", ["Anna Müller", "anna  müller", "ANNA\u00a0MU\u0308LLER"])
@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        (AssignWristband, {"wristband": "BBBB"}),
        (SetGuest, {"wristband": "BBBB"}),
        (SetGuest, {"wristband": None}),
        (SetGuest, {"passes": [{"valid_until": in_days(1)}]}),
        (SetGuest, {"passes": []}),
        (SetGuest, {"passes": [{"valid_until": in_days(99)}]}),
        (AssignWristband, {"wristband": "AAAA", "add_pass": {"valid_until": in_days(1)}}),
    ],
)
def test_a_name_alone_takes_nothing_from_a_guest(unit, member, name, kind, arguments):
    before = unit.guests()
    assert refusal(unit, kind(guest=name, **arguments)) == "name_not_enough"
    assert unit.guests() == before
    assert not unit.ask(kind(guest=member, **arguments)).created
    assert unit.guests() != before


def test_a_day_guest_does_not_come_in_on_the_pass_of_a_namesake_who_has_no_working_wristband(unit, member):
    unit.ask(commands.BlockWristband(wristband="aa:aa"))
    day = {"guest": "anna müller", "add_pass": {"valid_until": in_days(1)}}
    assert refusal(unit, AssignWristband(wristband="BBBB", **day)) == "name_not_enough"
    assert refusal(unit, commands.Enrol(**day)) == "name_not_enough"
    assert unit.ask(AssignWristband(guest="anna müller", wristband="BBBB")).guest_key == member
    unit.ask(SetGuest(guest=member, customer="C-1", wristband=None))
    assert refusal(unit, AssignWristband(guest="Anna Müller", wristband="CCCC")) == "name_not_enough"
    assert refusal(unit, commands.Enrol(guest="Anna Müller")) == "name_not_enough"
    added = unit.ask(AssignWristband(customer="C-1", wristband="CCCC", add_pass={"valid_until": LATER}))
    assert terms(added.after) == [(None, SOON, ["door-1"], 0), (None, LATER, None, 0)]


def test_a_server_that_still_has_a_lost_wristband_on_its_books_does_not_put_it_back_in_use(unit):
    books = {"customer": "1", "name": "Gia", "wristband": "AAAA"}
    unit.ask(SetGuest(**books))
    unit.ask(commands.BlockWristband(customer="1"))
    assert unit.ask(SetGuest(**books)).wristband_blocked
    unit.ask(AssignWristband(customer="1", wristband="BBBB"))
    assert unit.ask(SetGuest(**books)).wristband_blocked and unit.guests()[0].wristband == "BBBB"
    unit.ask(AssignWristband(customer="1", wristband="AAAA"))
    assert not unit.ask(SetGuest(**books)).wristband_blocked


def test_namesakes_are_added_on_purpose_and_then_told_apart_by_more_than_their_name(unit, member):
    other = unit.ask(AssignWristband(guest="Anna Müller", wristband="BBBB", new=True))
    third = unit.ask(AssignWristband(guest="Anna Müller", customer="C-3", wristband="CCCC"))
    assert other.created and third.created and other.after == []
    assert refusal(unit, commands.Erase(guest="Anna Müller")) == "ambiguous_guest"
    assert refusal(unit, commands.Erase(customer="C-3", wristband="AAAA")) == "unknown_guest"
    assert unit.ask(commands.Erase(guest="Anna Müller", wristband="BBBB")).guest_key == other.guest_key
    assert unit.ask(commands.Erase(customer="C-3")).guest_key == third.guest_key
    assert [guest.guest_key for guest in unit.guests()] == [member]


def test_one_command_makes_or_updates_a_guest_and_a_repeat_changes_nothing(unit):
    fields = {"customer": 1042, "name": "Ann", "wristband": "AAAA", "passes": [{"id": "year", "valid_until": SOON}]}
    made = unit.ask(SetGuest(**fields))
    unit.ask(commands.BlockWristband(customer="1042"))
    seq = unit.ask(commands.Status()).last_seq
    again = unit.ask(SetGuest(**fields))
    assert (made.created, again.created, again.guest_key) == (True, False, made.guest_key)
    assert unit.ask(commands.Status()).last_seq == seq
    unit.ask(SetGuest(customer="1042", name="Ann Lee"))
    (ann,) = unit.guests()
    assert (ann.guest, ann.wristband_blocked, [each.id for each in ann.passes]) == ("Ann Lee", True, ["year"])


def test_a_customer_id_is_of_one_guest_and_links_only_on_more_than_a_name(unit, member):
    assert unit.ask(SetGuest(customer="1", name="Anna Müller")).created
    assert unit.ask(SetGuest(customer="2", name="Anna Müller", wristband="AAAA")).guest_key == member
    assert refusal(unit, SetGuest(guest=member, customer="1")) == "customer_taken"
    assert refusal(unit, SetGuest(customer="1", name="Bo", new=True)) == "customer_taken"
    assert refusal(unit, SetGuest(customer="3")) == refusal(unit, SetGuest(customer="1", guest="Bo")) == "unknown_guest"


def test_an_edit_changes_only_what_is_given_and_a_null_lifts_a_limit(unit, member):
    edited = unit.ask(EditPass(guest=member, companions=1))
    assert terms([*edited.before, *edited.after]) == [(None, SOON, ["door-1"], 0), (None, SOON, ["door-1"], 1)]
    assert terms(unit.ask(EditPass(guest=member, doors=None)).after) == [(None, SOON, None, 1)]


def test_an_early_renewal_keeps_the_pass_that_holds_and_its_limits(unit, member):
    both = [(None, SOON, ["door-1"], 0), (LATER, LAST, ["door-1"], 0)]
    for _ in range(2):
        assert terms(unit.ask(EditPass(guest=member, valid_from=LATER, valid_until=LAST)).after) == both
    assert refusal(unit, EditPass(guest=member, companions=1)) == "invalid_pass", "which of the two?"
    first, second = unit.ask(EditPass(guest=member, pass_id="2", action="end")).after
    assert terms([first]) == both[:1] and datetime.fromisoformat(second.valid_until) <= in_days(0)


@pytest.mark.parametrize(
    ("held", "given", "passes"),
    [
        ({"valid_from": SOON, "valid_until": LATER}, {"valid_from": LATER, "valid_until": LAST}, 2),
        ({"valid_until": LAST}, {"valid_from": SOON, "valid_until": LATER, "doors": ["door-1"]}, 2),
        ({"valid_from": SOON, "valid_until": LATER}, {"valid_from": SOON, "valid_until": LAST}, 1),
        ({"valid_until": LAST}, {"valid_from": SOON}, 1),
    ],
    ids=["the week after", "a day at another door", "longer", "put off"],
)
def test_a_later_ticket_is_added_and_a_change_of_times_is_not(unit, held, given, passes):
    assert len(unit.ask(EditPass(guest=welcome(unit, "Ann", "AAAA", **held), **given)).after) == passes


def test_an_edit_that_could_mean_two_things_is_refused(unit):
    eve, finn = welcome(unit, "Eve", "EEEE"), welcome(unit, "Finn", "FFFF", valid_until=in_days(-0.1))
    assert refusal(unit, EditPass(guest=eve, valid_from=SOON, valid_until=LAST)) == "invalid_pass"
    assert refusal(unit, EditPass(guest=eve, action="end", valid_until=LAST)) == "invalid_pass"
    unit.ask(EditPass(guest=finn, action="add", valid_until=in_days(1), doors=["door-1"]))
    assert refusal(unit, EditPass(guest=finn, valid_until=LAST)) == "invalid_pass", "the lapsed pass, or the day's?"
    assert terms(unit.ask(EditPass(guest=finn, pass_id="1", valid_until=LAST)).after)[0] == (None, LAST, None, 0)


def test_an_edit_makes_no_pass_without_limits_by_accident(unit):
    key = unit.ask(SetGuest(name="Ann")).guest_key
    assert refusal(unit, EditPass(guest=key, companions=1)) == refusal(unit, EditPass(guest=key)) == "no_pass"
    assert refusal(unit, AssignWristband(guest=key, wristband="AAAA", add_pass={"companions": 1})) == "invalid_pass"


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        ({"valid_until": in_days(-300)}, "invalid_pass"),
        ({"valid_from": LATER, "valid_until": SOON}, "invalid_pass"),
        ({"doors": ["suana"], "valid_until": SOON}, "unknown_door"),
    ],
)
def test_every_command_that_gives_a_pass_checks_it_alike_and_changes_nothing(unit, member, bad, code):
    before = unit.guests()
    for command in (
        SetPass(guest=member, **bad),
        EditPass(guest=member, **bad),
        EditPass(guest=member, action="add", **bad),
        SetGuest(name="Bo", wristband="AAAA", passes=[bad]),
        AssignWristband(guest="Bo", wristband="AAAA", add_pass=bad),
        commands.Enrol(guest="Bo", add_pass=bad),
    ):
        assert refusal(unit, command) == code
    assert unit.guests() == before


def test_a_door_that_is_off_can_still_be_named_in_a_pass(spa):
    with spa.unit("door-2", model=None), spa.unit("desk-mat", model=None), spa.unit("door-1", model=None) as door:
        wait_for("it to catch up", lambda: door.status.caught_up)
    with reach(spa.settings("door-1"), None) as stopped:
        key = welcome(stopped, "Ann", "AAAA", doors=["door-2"])
        assert refusal(stopped, EditPass(guest=key, doors=["desk-mat"])) == "unknown_door"


def test_a_server_mirrors_the_roster_from_events_which_name_their_operator_and_obey_erasure(spa):
    server, door = spa.wire(), spa.start("door-1", model=None)
    for number, (verb, arguments) in enumerate(
        [
            ("set_guest", {"customer": "C-1", "name": "Ann", "wristband": "AAAA", "passes": [{}]}),
            ("assign_wristband", {"guest": "Bo", "wristband": "AAAA", "operator": "Till 2"}),
            ("pass", {"guest": "Bo", "companions": 2}),
            ("block_wristband", {"wristband": "AAAA"}),
            ("consent", {"customer": "C-1", "training": True}),
            ("set_guest", {"customer": "C-1", "name": "Ann Lee"}),
        ]
    ):
        assert server.command("door-1", verb, {"id": str(number), **arguments})["error"] is None
    enrol(door.client, "Bo", 2, add_pass=None, operator="Front desk")
    wait_for("every event", lambda: len(server.messages("event")) == door.status.last_seq)
    changes = [Event.model_validate(each) for each in server.messages("event") if each["type"] == "guest_changed"]
    assert {each.guest_key: each.record for each in changes} == {each.guest_key: each for each in door.client.guests()}
    assert [(each.customer, each.detail["changed"], each.detail["operator"]) for each in changes] == [
        ("C-1", ["guest", "customer", "wristband", "passes"], "server"),
        ("C-1", ["wristband"], "Till 2"),
        (None, ["guest", "wristband", "passes"], "Till 2"),
        (None, ["passes"], "server"),
        (None, ["wristband"], "server"),
        ("C-1", ["training"], "server"),
        ("C-1", ["guest"], "server"),
        (None, ["recognition", "learning", "strides"], "Front desk"),
    ]
    for name in names(door.client):
        door.ask(commands.Erase(guest=name))
    assert not any(word in str(door.journal()) for word in ("Ann", "C-1", "AAAA"))


def test_a_wristband_is_one_under_all_its_spellings(unit):
    ann = welcome(unit, "Ann", "0F0075BCD117")
    assert unit.ask(AssignWristband(guest="Bo", wristband="7716049")).taken_from == [ann]
    unit.ask(commands.BlockWristband(wristband="0F0075BCD1"))
    assert unit.ask(SetGuest(guest="Bo", wristband="0007716049")).wristband_blocked
    unit.ask(AssignWristband(guest="Bo", wristband="BBBB"))
    assert unit.ask(SetGuest(guest="Bo", wristband="0F0075BCD117")).wristband_blocked
    assert [guest.wristband for guest in unit.guests(guest="Bo")] == ["BBBB"]
