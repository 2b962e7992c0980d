"""The till adds up `overstay` events, so no minute may be in two of them."""

from solegate.roster.passes import Pass
from tests.support.premises import Baths

HOUR_S = 3600


def minutes(baths):
    return [detail["minutes"] for _, detail in baths.seen("overstay")]


def test_a_guest_who_turns_back_at_the_exit_pays_for_each_minute_once():
    baths = Baths()
    baths.add("ann", Pass(lasts_s=HOUR_S, serial="a"), enrolled=True)
    baths.walk("entrance", "ann")
    for after_s in (HOUR_S + 20 * 60, 40, 5 * 60):
        baths.walk("exit", "ann", after_s), baths.walk("exit", after_s=4, leaving=True)
    assert minutes(baths) == [20, 5]


def test_a_second_sauna_ticket_has_an_overstay_of_its_own():
    baths, day = Baths(), Pass(zones=("spa",))
    for serial, over_s in (("a", 600), ("b", 300)):
        baths.add("ann", day, Pass(serial, zones=("sauna",), lasts_s=HOUR_S, serial=serial))
        baths.tap("entrance", "ann"), baths.tap("sauna", "ann")
        baths.tap("sauna", "ann", HOUR_S + over_s, leaving=True)
    assert minutes(baths) == [10, 5]
