from hypothesis import given
from hypothesis import strategies as st

from solegate.access.passes import holding
from solegate.roster.passes import Pass, has_unreadable_pass, read_passes, write_passes

DOORS = ("entrance", "sauna")
times = st.none() | st.integers(0, 9)
passes = st.builds(
    Pass, st.sampled_from("123"), times, times, st.sampled_from([None, DOORS[:1], DOORS[1:]]), st.integers(0, 1)
).filter(lambda each: each.start_s < each.end_s)


def as_release_one_reads(value):
    return read_passes({name: field for name, field in value.items() if name != "passes"})[0]


@given(st.lists(passes, max_size=4))
def test_passes_come_back_whole_and_release_one_reads_no_more_than_they_allow(held):
    value = write_passes(held)
    old = as_release_one_reads(value)
    assert read_passes(value) == tuple(held)
    for door, now_s in ((door, now_s) for door in DOORS for now_s in range(-1, 11)):
        if holding([old], door, now_s):
            assert any(each.companions >= old.companions for each in holding(held, door, now_s))
    assert all(each.end_s <= old.end_s for each in held), "or it would delete a member's biometrics"


def test_release_one_lets_in_a_member_who_renewed_early():
    assert as_release_one_reads(write_passes([Pass("1", 0, 5), Pass("2", 5, 9)])) == Pass("1", 0, 9)


def test_a_guest_whom_release_one_stored_without_a_pass_has_one_with_no_limits():
    assert (read_passes(None), read_passes(write_passes([]))) == ((Pass(),), ())


def test_a_pass_with_a_limit_that_is_not_known_opens_nothing():
    value = write_passes([Pass("1"), Pass("2", until_s=5)])
    value["passes"][0]["visits"] = 10
    assert (read_passes(value), has_unreadable_pass(value)) == ((Pass("2", until_s=5),), True)
