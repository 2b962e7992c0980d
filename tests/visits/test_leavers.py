"""Whom a real way out compares."""

from solegate.protocol import commands
from solegate_tools.simulator.walker import Walker
from tests.support.spa import enrol
from tests.support.visits import RULES, calendar_at, inside, until_all, until_in_step
from tests.visits.test_site import with_rules


def test_an_exit_that_has_not_heard_of_an_entry_names_the_leaver_and_the_till_gets_the_overstay(spa):
    calendar = calendar_at("2027-10-30 10:00")
    rules = RULES | {"zones": {"spa": {}}, "tickets": {"3 hours": {"lasts": "3h"}}}
    rules["doors"] = {name: RULES["doors"][name] for name in ("door-1", "door-3")}
    doors = entrance, way_out = with_rules([spa.start(name, calendar=calendar) for name in rules["doors"]], rules)
    enrol(entrance.client, "Ann", 1, add_pass={"ticket": "3 hours"})
    until_in_step(doors, guests=1)
    until_all(doors, lambda door: door.status.mat.guests, 1)
    spa.stop_broker()
    until_all(doors, lambda door: len(door.ask(commands.RollCall()).unheard), 1)
    assert entrance.admits(1) == "Ann"
    calendar.passed_s += 3 * 3600 + 20 * 60
    way_out.play(way_out.doorway.walk(Walker(1)))
    assert [event["guest"] for event in way_out.events("exit")] == ["Ann"]
    spa.start_broker()
    until_all(doors, inside, {"spa": (0, [])})
    until_all(
        [way_out], lambda door: [event["detail"] for event in door.events("overstay")], [{"zone": "spa", "minutes": 20}]
    )
    until_all(doors, lambda door: [each.minutes for each in door.ask(commands.Report()).overstays], [20])
