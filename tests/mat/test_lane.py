"""Pairing by the times of crossings alone. A walk is shown as the moments at which its crossings began."""

import pytest

from solegate.mat.crossing import Crossing
from solegate.mat.lane import Lane


def crossing(began_s, lasts_s=1.2, way="in", flaw=None, people=1):
    return Crossing(way, began_s, began_s + lasts_s, None if flaw else "a stride", flaw, people)


def finished(first=(), second=(), late_s=0):
    """The lane hears of each crossing at its end, but of the first pair's `late_s` later."""
    heard = [(each.ended_s + late_s, 0, each) for each in first] + [(each.ended_s, 1, each) for each in second]
    lane = Lane()
    for now_s, pair, each in sorted(heard, key=lambda item: item[0]):
        lane.advance(now_s)
        lane.add(pair, each)
    lane.advance()
    return list(lane.take_finished())


def walks(*arguments, **options):
    return [[each.began_s for each in walk.crossings] for walk in finished(*arguments, **options)]


@pytest.mark.parametrize("lasts_s", [0.9, 1.2, 1.7])
@pytest.mark.parametrize("clock_error_s", [-0.3, 0, 0.3])
def test_people_a_second_apart_are_kept_apart_at_any_pace(lasts_s, clock_error_s):
    first = [crossing(number, lasts_s) for number in range(5)]
    second = [crossing(each.ended_s - 0.1 + clock_error_s, lasts_s) for each in first]
    assert walks(first, second) == [[near.began_s, far.began_s] for near, far in zip(first, second, strict=True)]


def test_the_follower_of_someone_who_steps_aside_keeps_their_own_stride():
    assert walks([crossing(0), crossing(1)], [crossing(2.1)]) == [[0], [1, 2.1]]


def test_someone_whom_the_first_pair_missed_is_not_joined_to_their_follower():
    assert walks([crossing(1)], [crossing(1.1), crossing(2.1)]) == [[1.1], [1, 2.1]]


def test_someone_who_stops_is_judged_again_only_on_a_clean_stride():
    for began_s in (2.3, 6):
        stopped, going_on = finished([crossing(0)], [crossing(began_s)])
        assert (going_on.near.began_s, going_on.resumes) == (began_s, stopped)
    assert walks([crossing(0)], [crossing(6, flaw="partial")]) == [[0]]
    assert walks([crossing(0)], [crossing(60, flaw="partial")]) == [[0], [60]]


def test_standing_on_either_pair_is_still_one_walk():
    def stop(at_s):
        return [crossing(at_s, 1.8, flaw="standing"), crossing(at_s + 5, 1, flaw="standing")]

    assert walks(stop(0), [crossing(5.9)]) == [[0, 5.9]]
    assert walks([crossing(0)], stop(1.1)) == [[0, 1.1]]
    assert walks([*stop(0), *stop(6.5)], [*stop(5.9), crossing(12.4)]) == [[0, 5.9], [6.5, 12.4]]


def test_leavers_and_wheels_count_once_whichever_pair_sees_them():
    assert walks([crossing(1.1, way="out"), crossing(5, way="out")], [crossing(0, way="out")]) == [[0], [5]]
    assert walks([crossing(0, flaw="wheels")], [crossing(2, flaw="wheels")]) == [[0]]


def test_someone_who_turns_round_has_walked_in_and_out():
    assert walks([crossing(0), crossing(4, way="out")]) == [[0], [4]]


def test_two_people_are_counted_as_two_wherever_they_are_close():
    near, far = crossing(0, 1.7, flaw="two_people", people=2), crossing(1.1, 1.9, flaw="two_people", people=2)
    assert [walk.people for walk in finished([near], [far])] == [2]
    assert [walk.people for walk in finished([near], [crossing(1.1), crossing(2)])] == [1, 1]
    assert [walk.people for walk in finished([crossing(0), crossing(0.9)], [far])] == [1, 1]
    assert [walk.people for walk in finished([near], [])] == [2]


def test_a_first_bridge_that_is_late_makes_no_second_walk():
    assert walks([crossing(0)], [crossing(1.1)], late_s=1.5) == [[1.1]]
