"""A pass's id can come again: `pass` numbers from 1 each time, and the desk reuses the id of a pass that has ended."""

from solegate.roster.passes import Pass
from tests.support.premises import Baths


def test_a_new_ticket_under_an_old_id_has_its_own_time_and_its_own_overstay():
    baths = Baths()
    for serial in ("#a", "#b"):
        baths.add("ann", Pass("day", zones=("spa",)), Pass("1", zones=("sauna",), lasts_s=3600, serial=serial))
        assert baths.tap("entrance", "ann", 1800) == baths.tap("sauna", "ann") == "wristband"
        baths.tap("sauna", "ann", 3000, leaving=True)
    assert baths.seen("overstay") == []
