import pytest

from solegate.protocol import commands
from solegate_tools.client.site import reach
from solegate_tools.site.local_site import wait_for
from tests.support.spa import enrol, in_days, refusal
from tests.support.visits import ONE_DOOR, RULES, calendar_at, sell, tap, visits_used

TICKETS = {name: RULES["tickets"][name] for name in ("day", "card", "3 hours")}


@pytest.fixture
def calendar():
    return calendar_at("2027-03-02 10:00")


@pytest.fixture
def door(spa, calendar):
    door = spa.start("door-1", calendar=calendar, model=None)
    door.ask(commands.SetRules(rules=ONE_DOOR | {"tickets": TICKETS}))
    return door


def visit(door, calendar, name="Ann"):
    calendar.passed_s += 86400
    door.tap("FFFF")
    return door.tap(name * 2)["reason"]


def test_a_guest_holds_several_tickets_that_end_alone_and_keep_their_terms_when_the_rules_change(door):
    sell(door, "Ann", "DAY", groups=["Women"])
    door.ask(commands.EditPass(guest="Ann", ticket="card", visits=5))
    door.ask(commands.EditPass(guest="Ann", ticket="day", valid_from="2027-04-01T00:00+02:00"))
    door.ask(commands.SetRules(rules=ONE_DOOR))
    door.ask(commands.EditPass(guest="Ann", pass_id="1", action="end"))
    (ann,) = door.client.guests()
    ends = [each.valid_until and each.valid_until[:16] for each in ann.passes]
    assert [(each.ticket, each.visits) for each in ann.passes] == [("day", None), ("card", 5), ("day", None)]
    assert (ends, ann.groups) == (["2027-03-02T09:00", None, "2027-04-02T02:00"], ["women"])
    assert (tap(door, "Ann"), door.events("door_opened")[0]["detail"]["visits_left"]) == ("wristband", 4)
    assert not door.events("lockdown_ended") and len(door.events("rules_changed")) == 2


def test_only_a_new_sale_fills_a_card_up(door, calendar):
    def send(*passes):
        return door.ask(commands.SetGuest(customer="C-1", name="Ann", wristband="AnnAnn", passes=passes))

    card, day = {"id": "sale-1", "ticket": "card"}, {"id": "sale-2", "ticket": "day"}
    send(day, card)
    assert [visit(door, calendar), visit(door, calendar)] == ["wristband"] * 2
    assert (again := send(day, card)).before == again.after
    send(day), send(card)
    door.ask(commands.ImportGuests(csv="customer,until\nC-1,2027-03-04\n", time_zone="UTC"))
    assert (visit(door, calendar), visits_used(door, "Ann")) == ("no_visits_left", [2, None])
    door.ask(commands.EditPass(guest="Ann", pass_id="sale-1", visits=3))
    assert [visit(door, calendar), visit(door, calendar)] == ["wristband", "no_visits_left"]
    send(card | {"id": "sale-3"})
    assert (visit(door, calendar), visits_used(door, "Ann")) == ("wristband", [1])
    assert refusal(door, commands.SetGuest(customer="C-1", passes=[{"ticket": "card"}])) == "invalid_pass"


def test_used_tickets_make_room_for_new_ones(door, calendar):
    key = sell(door, "Ann", "3 hours")
    for _ in range(22):
        assert visit(door, calendar) == "wristband"
        door.ask(commands.EditPass(guest=key, ticket="3 hours"))
    assert len(door.client.guest(key).passes) <= 20


def test_a_suspension_outlasts_every_change_to_the_passes(door):
    sell(door, "Ann", "card")
    assert door.ask(commands.Suspend(guest="Ann")).confirmed == ["door-1"]
    door.ask(commands.SetPass(guest="Ann", valid_until=in_days(900)))
    assert (tap(door, "Ann"), refusal(door, commands.Claim(guest="Ann"))) == ("suspended", "not_admitted")
    door.ask(commands.Suspend(guest="Ann", on=False))
    assert tap(door, "Ann") == "wristband"


def test_what_names_nothing_is_refused_and_changes_nothing(door):
    key, before = sell(door, "Ann", "day"), door.ask(commands.ShowRules())
    seq = door.status.last_seq
    for command, code in [
        (commands.SetRules(rules=ONE_DOOR | {"time_zone": "Europe/Atlantis"}), "invalid_rule"),
        (commands.SetRules(rules=ONE_DOOR | {"zones": {}}), "invalid_rule"),
        (commands.SetRules(rules=RULES), "unknown_door"),
        (commands.SetRules(rules=ONE_DOOR, replaces="older"), "changed_meanwhile"),
        (commands.EditPass(guest=key, ticket="night"), "unknown_ticket"),
        (commands.EditPass(guest=key, zones=["roof"]), "unknown_zone"),
        (commands.SetGuest(guest=key, groups=["men"]), "unknown_group"),
        (commands.SetGuest(guest="Ann", groups=["staff"]), "name_not_enough"),
        (commands.SetCount(zone="outside", people=1), "unknown_zone"),
    ]:
        assert refusal(door, command) == code
    assert (door.status.last_seq, door.ask(commands.ShowRules())) == (seq, before)


def test_a_site_with_no_rules_says_so(spa):
    door = spa.start("door-1", model=None)
    for command in (commands.RollCall(), commands.Report(), commands.SetGuest(name="Ann", add_pass={"visits": 2})):
        assert refusal(door, command) == "no_rules"


def test_all_of_it_is_on_mqtt_at_any_unit(spa, door, calendar):
    server = spa.wire()

    def ask(verb, **arguments):
        assert server.publish(f"solegate/spa/_any/command/{verb}", {"id": verb, **arguments})
        (reply,) = wait_for("a reply", lambda: [each for each in server.messages("reply") if each["id"] == verb])
        return reply["result"] or reply["error"]

    assert "rules.zones.spa.closed has 'Mo'" in ask("set_rules", rules=ONE_DOOR | {"zones": {"spa": {"closed": "Mo"}}})
    ask("set_guest", customer="C-1", name="Ann", wristband="AnnAnn", add_pass={"ticket": "day", "id": "s1"})
    calendar.passed_s += 3600
    tap(door, "Ann"), ask("set_count", zone="spa", people=3)
    (zone,) = ask("roll_call")["zones"]
    assert (zone["people"], zone["unnamed"], zone["guests"][0]["customer"]) == (3, 2, "C-1")
    assert ask("report", day="2027-03-02")["by_ticket"] == [{"ticket": "day", "visits": 1}]
    only = {"id": "j", "customer": "C-1", "since": "2027-03-02T10:30:00+01:00"}
    messages = server.command("door-1", "journal", only)["result"]["messages"]
    assert [each.get("type", "verdict") for each in messages] == ["verdict", "door_opened"]


def test_a_stopped_unit_that_was_first_asked_for_the_sites_time_still_enrols_with_its_model(spa):
    with reach(spa.settings("door-1"), None) as stopped:
        assert stopped.site_time() is None
        enrol(stopped, "Ann", 1)
        assert enrol(stopped, "Her twin", 1).similar == [stopped.key_of(guest="Ann")]
