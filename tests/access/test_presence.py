import pytest

from solegate.access.happenings import Open
from solegate.access.passages import Correction, Entry
from solegate.access.reasons import Reason
from solegate.roster.passes import Pass
from tests.support.premises import Baths

CARD = Pass(visits=10, serial="card")


def baths_with(*guests, enrolled=True, **how):
    baths = Baths(**how)
    for guest in guests:
        baths.add(guest, CARD, enrolled=enrolled)
    return baths


def where(baths):
    return {guest: visit.zone for guest, visit in baths.presence.inside.items()}


def test_a_guest_is_followed_through_the_site_on_one_visit():
    baths, seen = baths_with("ann"), []
    for door, how in (("entrance", {}), ("sauna", {}), ("sauna", {"leaving": True}), ("exit", {})):
        baths.walk(door, "ann", **how)
        seen.append((baths.counts, where(baths).get("ann")))
    assert seen == [((1, 0), "spa"), ((0, 1), "sauna"), ((1, 0), "spa"), ((0, 0), None)]
    assert [guest for guest, _ in baths.seen("exit")] == ["ann", "ann"] and baths.uses["ann", "card"].visits == 1


@pytest.mark.parametrize(
    ("second_entry", "reasons", "people"),
    [("event", ["wristband"] * 3, 3), ("refuse", ["wristband", "already_inside", "already_inside"], 1)],
)
def test_one_wristband_three_times_in_eight_seconds(second_entry, reasons, people):
    baths, got = baths_with("ann", enrolled=False, spa={"second_entry": second_entry}), []
    for _ in range(3):
        got.append(baths.tap("entrance", "ann", 3.2))
        baths.walk("entrance", after_s=0.5)
    assert (got, baths.counts, baths.uses["ann", "card"].visits) == (reasons, (people, 0), 1)
    assert len(baths.seen("second_entry")) == people - 1


def test_companions_come_in_once_a_visit_and_into_the_sauna_with_their_guest():
    baths = Baths()
    baths.add("ann", Pass(companions=2), enrolled=True)

    def come_with_two(door):
        baths.walk(door, "ann"), baths.walk(door, after_s=1.5), baths.walk(door, after_s=1.2)
        return len(baths.seen("passage")), len(baths.seen("tailgate"))

    assert [come_with_two("entrance"), come_with_two("sauna"), baths.counts] == [(2, 0), (4, 0), (0, 3)]
    assert come_with_two("entrance") == (4, 2)
    baths.walk("exit", "ann")
    assert come_with_two("entrance") == (6, 2)


def test_a_queue_of_taps_with_a_tailgater_is_counted_once_each():
    baths = baths_with("ann", "bo", "cy", enrolled=False)
    for guest in ("ann", "bo", "cy"):
        baths.tap("entrance", guest, 0.8)
    for _ in range(4):
        baths.walk("entrance", after_s=0.7)
    assert (baths.counts, len(where(baths))) == ((4, 0), 3)
    for guest in ("ann", "ann", "bo"):
        baths.tap("exit", guest, 1)
    baths.walk("exit", after_s=1), baths.walk("exit", after_s=1)
    assert (baths.counts, where(baths)) == ((2, 0), {"cy": "spa"})


@pytest.mark.parametrize("door", ["entrance", "sauna"])
@pytest.mark.parametrize("back", [{}, {"key": "ann"}, {"flaw": Reason.PARTIAL}])
def test_someone_who_steps_back_to_walk_again_has_not_left(door, back):
    baths = baths_with("ann", "bo")
    for guest, inner in [("bo", "entrance"), ("bo", door), ("ann", "entrance")][: 3 if door == "sauna" else 1]:
        baths.walk(inner, guest)
    before = baths.counts
    assert baths.walk(door) == "no_match"
    baths.walk(door, after_s=3, leaving=True, **back)
    assert (baths.counts, baths.seen("exit"), len(baths.seen("stepped_back"))) == (before, [], 1)
    assert baths.walk(door, "ann", 3) == "identified" and baths.log[-1].what.admitted == "later_try"


@pytest.mark.parametrize("known_as", ["ann", None])
def test_a_guest_who_finds_the_door_shut_again_has_one_entry_and_spends_one_visit(known_as):
    baths = baths_with("ann", spa={"second_entry": "refuse", "cap": 1})
    baths.walk("entrance", "ann"), baths.walk("entrance", known_as, 6, leaving=True)
    assert baths.walk("entrance", "ann", 4) == "identified"
    assert (baths.counts, baths.uses["ann", "card"].visits, baths.seen("second_entry")) == ((1, 0), 1, [])


def test_someone_who_turns_back_at_the_exit_is_inside_and_someone_who_comes_in_by_it_is_counted():
    baths = baths_with("ann")
    baths.walk("entrance", "ann"), baths.walk("exit", "ann"), baths.walk("exit", after_s=4, leaving=True)
    assert (baths.counts, where(baths)) == ((1, 0), {"ann": "spa"})
    baths.walk("exit", leaving=True)
    assert (baths.counts, len(baths.seen("wrong_way"))) == ((2, 0), 1)


@pytest.mark.parametrize("state", ["locked_down", "store_is_damaged", "has_unstored_order", "cannot_read_rules"])
def test_a_way_out_never_refuses_anyone(state):
    baths = Baths(spa={"closed": "daily"})
    baths.add("ann", Pass(until_s=1), suspended=True)
    baths.state = {state: True, "knows_the_time": False}
    assert {baths.tap("exit", "ann"), baths.tap("exit", "lost"), baths.tap("sauna", "ann", leaving=True)} == {"leaving"}
    baths.walk("exit", flaw=Reason.FOOTWEAR)
    assert baths.decide("exit", Open(baths.now_s, 1, False, "desk")).lets_out and len(baths.seen("door_opened")) == 5


def test_missed_exits_cost_a_guest_nothing_and_the_count_says_when_it_is_in_doubt():
    baths = baths_with("ann", "bo")
    for guest in ("ann", "bo"):
        baths.walk("entrance", guest), baths.walk("sauna", guest)
    baths.walk("sauna", leaving=True), baths.walk("exit", "ann")
    assert (baths.counts, where(baths), baths.presence.tallies["sauna"].give_or_take) == ((0, 1), {"bo": "sauna"}, 0)
    assert baths.walk("entrance", "bo") == "identified"  # by way of a fire door
    assert (baths.counts, where(baths), baths.presence.tallies["sauna"].give_or_take) == ((1, 0), {"bo": "spa"}, 1)


def test_a_cap_counts_the_zones_within_and_companions_and_spares_staff():
    baths = baths_with("bo", spa={"cap": 2}, sauna={"closed": "daily"})
    baths.add("ann", Pass(companions=3), enrolled=True), baths.add("sam", groups=["staff"], enrolled=True)
    baths.walk("entrance", "ann"), baths.walk("entrance", after_s=1.5), baths.walk("entrance", after_s=1.5)
    assert (len(baths.seen("passage")), len(baths.seen("tailgate"))) == (1, 1)
    assert [baths.walk("entrance", "bo"), baths.walk("sauna", "ann")] == ["zone_full", "zone_closed"]
    assert baths.walk("entrance", "sam") == baths.walk("sauna", "sam") == "identified"
    baths.walk("exit"), baths.walk("exit")
    assert baths.walk("entrance", "bo") == "zone_full"
    baths.walk("exit", "ann")
    assert baths.walk("entrance", "bo") == "identified"


def test_behind_an_unheard_exit_a_cap_holds_for_the_last_hours_guests_and_a_return_is_a_new_visit():
    baths = baths_with("ann", "bo", "cy", spa={"cap": 2, "second_entry": "refuse"})
    baths.unheard = {"exit": baths.now_s}
    reasons = [baths.walk("entrance", guest) for guest in ("ann", "ann", "bo", "cy")]
    assert reasons == ["identified", "already_inside", "identified", "zone_full"]
    assert baths.walk("entrance", "cy", 3600) == baths.walk("entrance", "ann") == "identified"
    assert baths.uses["ann", "card"].visits == 2


def test_doors_with_no_mat_take_companions_to_come_and_go_with_their_guest():
    baths = Baths(has_mats=False)
    baths.add("ann", Pass(companions=2))
    baths.tap("entrance", "ann"), baths.tap("entrance", "ann")
    assert (baths.counts, baths.presence.tallies["spa"].give_or_take) == ((3, 0), 3)
    baths.tap("exit", "ann")
    assert baths.counts == (0, 0)


@pytest.mark.parametrize(
    ("corrections", "counts", "names"),
    [
        ([(Correction("spa", 7), None)], (7, 0), {"ann", "bo"}),
        ([(Correction("spa", 0), None)], (0, 0), set()),
        ([(Correction("outside"), "ann")], (1, 0), {"bo"}),
        ([(Correction("outside", None, "spa"), None)], (1, 0), {"ann", "bo"}),  # of a guest who has been erased since
        ([(Correction("sauna"), "ann")], (1, 1), {"ann", "bo"}),
        ([(Correction("spa", 1), None), (Correction("outside"), "ann")], (1, 0), {"bo"}),
        ([(Correction("spa", 3), None), (Correction("spa"), "cy")], (3, 0), {"ann", "bo", "cy"}),
    ],
)
def test_staff_correct_the_count_and_the_names_until_closing_time(corrections, counts, names):
    baths = baths_with("ann", "bo")
    baths.walk("entrance", "ann"), baths.walk("entrance", "bo")
    baths.log += [Entry(baths.now_s, "desk/1", 1, what, guest) for what, guest in corrections]
    assert (baths.counts, set(where(baths))) == (counts, names)
    baths.now_s += 18 * 3600
    assert (baths.counts, where(baths)) == ((0, 0), {})


def test_a_guest_who_left_unrecognised_and_comes_back_begins_a_new_stay():
    baths = Baths()
    baths.add("ann", CARD._replace(stay_s=3 * 3600), enrolled=True)
    baths.walk("entrance", "ann"), baths.walk("exit", after_s=3600), baths.walk("entrance", "ann", 3600)
    assert baths.walk("sauna", "ann", 7200) == "identified"
    assert (baths.counts, baths.uses["ann", "card"].visits, len(baths.seen("second_entry"))) == ((0, 1), 2, 1)


def test_a_guest_who_has_tapped_is_not_taken_for_the_companion_who_did_not_come():
    baths = baths_with("bo", enrolled=False)
    baths.add("ann", Pass(companions=2), enrolled=True)
    baths.walk("entrance", "ann"), baths.tap("entrance", "bo", 2), baths.walk("entrance", after_s=1)
    assert (baths.counts, baths.presence.visits["ann"].companions["outside"]) == ((2, 0), 0)


def test_a_guest_for_whom_an_exit_mistook_another_goes_on_with_their_last_visit():
    baths = baths_with("bo")
    baths.add("ann", CARD._replace(visits=1), enrolled=True)
    baths.walk("entrance", "ann"), baths.walk("entrance", "bo"), baths.walk("exit", "ann")
    began_s = baths.presence.visits["ann"].began_s
    assert baths.walk("sauna", "ann") == "identified"
    assert (baths.presence.inside["ann"].began_s, baths.uses["ann", "card"].visits) == (began_s, 1)
