from tests.support.premises import DOORS, Baths


def test_a_side_entrance_that_is_not_heard_does_not_lift_the_cap():
    baths = Baths(spa={"cap": 1}, doors=DOORS | {"side": DOORS["entrance"]})
    baths.add("ann"), baths.add("bo")
    baths.unheard = {"side": baths.now_s}
    assert [baths.tap("entrance", "ann"), baths.tap("entrance", "bo", 7200)] == ["wristband", "zone_full"]
