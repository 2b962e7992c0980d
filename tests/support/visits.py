"""A running site with zones: door-1 is its entrance, door-2 its sauna and door-3 its exit."""

import time

from solegate.protocol import commands
from solegate_tools.site.local_site import wait_for
from tests.support.premises import berlin
from tests.support.spa import Calendar

RULES = {
    "time_zone": "Europe/Berlin",
    "groups": ["women"],
    "zones": {"spa": {}, "sauna": {}},
    "doors": {
        "door-1": {"leaves": "outside", "enters": "spa"},
        "door-2": {"leaves": "spa", "enters": "sauna"},
        "door-3": {"leaves": "spa", "enters": "outside"},
    },
    "tickets": {
        "day": {"valid_for": "1 day", "zones": "spa"},
        "sauna": {"valid_for": "1 day", "zones": "sauna"},
        "3 hours": {"lasts": "3h"},
        "card": {"visits": 2},
    },
}
ONE_DOOR = RULES | {
    "zones": {"spa": {}},
    "doors": {"door-1": RULES["doors"]["door-1"]},
    "tickets": {"card": {"visits": 2}},
}


def calendar_at(site_time):
    return Calendar(error_s=berlin(site_time) - time.time())


def sell(door, name, ticket, **fields):
    """A guest whose wristband is their name twice. Returns their key."""
    command = commands.SetGuest(name=name, customer=name, wristband=name * 2, add_pass={"ticket": ticket}, **fields)
    return door.ask(command).guest_key


def tap(door, name):
    """The verdict's reason. A reader drops a quick repeat of one number."""
    if getattr(door, "last_tap", None) == name:
        time.sleep(1.6)
    door.last_tap = name
    return door.tap(name * 2)["reason"]


def inside(door):
    roll = door.ask(commands.RollCall())
    return {zone.zone: (zone.people, [guest.guest for guest in zone.guests]) for zone in roll.zones}


def visits_used(door, name):
    return [each.visits_used for guest in door.client.guests(guest=name) for each in guest.passes]


def until_all(doors, read, expected):
    try:
        wait_for("the doors to agree", lambda: all(read(door) == expected for door in doors), 20)
    finally:
        assert [read(door) for door in doors] == [expected] * len(doors)


def until_in_step(doors, guests):
    def standing(door):
        status = door.status
        return status.caught_up, status.guests, bool(status.inside) and door.ask(commands.RollCall()).unheard

    until_all(doors, standing, (True, guests, []))
