from hypothesis import given
from hypothesis import strategies as st

from solegate.roster.hours import read_hours
from solegate.roster.narrower import narrower
from solegate.roster.passes import Pass, has_unreadable_pass, read_passes, write_passes
from tests.support.records import holding

DOORS = ("entrance", "sauna")
times = st.none() | st.integers(0, 9)
passes = (
    st.tuples(st.sampled_from("123"), times, times, st.sampled_from([None, DOORS[:1], DOORS[1:]]), st.integers(0, 1))
    .map(lambda fields: Pass(*fields))
    .filter(lambda each: each.start_s < each.end_s)
)
LIMITS = [{}, {}, {"zones": ("spa",)}, {"hours": ("Mon",)}, {"hours": ("Sun 22:00-02:00",)}, {"stay_s": 60}]
LIMITS += [{"visits": 2, "serial": "a"}, {"visits": 5, "serial": "a"}, {"lasts_s": 60, "serial": "b"}]
tickets = st.builds(lambda plain, limits: plain._replace(**limits), passes, st.sampled_from(LIMITS))


def as_release_one_reads(value):
    return read_passes({name: field for name, field in value.items() if name != "passes"})[0]


@given(st.lists(tickets, max_size=4))
def test_passes_come_back_whole_and_release_one_reads_no_more_than_they_allow(held):
    value = write_passes(held)
    old, plain = as_release_one_reads(value), [each for each in held if each[6:] == Pass()[6:]]
    assert read_passes(value) == tuple(held)
    for door, now_s in ((door, now_s) for door in DOORS for now_s in range(-1, 11)):
        if holding([old], door, now_s):
            assert any(each.companions >= old.companions for each in holding(plain, door, now_s))
    assert all(each.end_s <= old.end_s for each in held), "or it would delete a member's biometrics"


def test_release_one_lets_in_a_member_who_renewed_early():
    assert as_release_one_reads(write_passes([Pass("1", 0, 5), Pass("2", 5, 9)])) == Pass("1", 0, 9)


def test_a_guest_whom_release_one_stored_without_a_pass_has_one_with_no_limits():
    assert (read_passes(None), read_passes(write_passes([]))) == ((Pass(),), ())


def test_a_pass_with_a_limit_that_is_not_known_opens_nothing():
    value = write_passes([Pass("1"), Pass("2", until_s=5)])
    value["passes"][0]["lockers"] = 10
    assert (read_passes(value), has_unreadable_pass(value)) == ((Pass("2", until_s=5),), True)


@given(st.lists(tickets, min_size=1, max_size=3), st.lists(tickets, min_size=1, max_size=3))
def test_tickets_given_apart_allow_nothing_that_either_side_does_not(ours, theirs):
    def is_within(narrow, wide):
        minutes = [read_hours(each.hours or ("daily",)).weekly for each in (narrow, wide)]
        return (
            wide.start_s <= narrow.start_s < narrow.end_s <= wide.end_s
            and all(getattr(wide, name) in (None, getattr(narrow, name)) for name in ("doors", "zones", "serial"))
            and all(not most or 0 < (ours or 0) <= most for ours, most in zip(narrow[9:12], wide[9:12], strict=True))
            and minutes[0] & minutes[1] == minutes[0]
        )

    for merged in read_passes(narrower([write_passes(ours), write_passes(theirs)])):
        assert all(any(is_within(merged, each) for each in side) for side in (ours, theirs))
    kept = read_passes(narrower([write_passes(ours), write_passes(ours + theirs)]))
    assert all(any(is_within(each, merged) for merged in kept) for each in ours)
