from solegate.access.opening import Opening


def test_people_beyond_its_places_are_too_many():
    opening = Opening()
    opening.open(0, 5, places=2, guest="ann")
    assert [opening.cross(1), opening.cross(2), opening.cross(1)] == [0, 1, 1]
    assert opening.is_open(4.9) and not opening.is_open(5)


def test_tapping_twice_makes_no_second_place_but_another_guest_does():
    opening = Opening()
    for guest in ("ann", "ann", "bo"):
        opening.open(0, 5, places=1, guest=guest, by_wristband=True)
    assert (opening.places, opening.walker) == (2, None)


def test_unused_places_lapse_with_the_opening():
    opening = Opening()
    opening.open(0, 5, places=3, guest="ann")
    opening.open(6, 5, places=1, guest="bo", by_wristband=True)
    assert (opening.places, opening.walker) == (1, "bo")
