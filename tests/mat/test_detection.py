from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from solegate.mat.detection import ADVICE, Detector
from solegate.mat.geometry import Geometry
from solegate.mat.stream import Block, Gap
from solegate_tools.simulator import odd
from solegate_tools.simulator.doorway import LEAD_IN_S, LEAD_OUT_S, Doorway
from solegate_tools.simulator.tread import press
from solegate_tools.simulator.walker import Walker
from tests.support.crossings import detect, force_error, outcomes

GOOD = [("in", None)]


def steps(door, person=0):
    return odd.barefoot(Walker(person), door.rng, door.geometry)


@pytest.mark.parametrize(
    "wiring",
    [
        {},
        {"hum_counts": 30, "mains_hz": 50.1},
        {"hum_counts": 30, "mains_hz": 59.9},
        {"geometry": Geometry(rate_hz=800)},
        {"geometry": Geometry().denser(1.5)},
    ],
)
def test_the_force_that_was_pressed_is_recovered(wiring):
    door = Doorway(0, **wiring)
    for person in range(8):
        treads = steps(door, person)
        (crossing,) = detect(door.play(treads), geometry=door.geometry)
        assert force_error(crossing.stride, treads, door) < 0.04
        assert crossing.stride.second.start_s == pytest.approx(treads[1].start_s, abs=0.026)
        assert crossing.stride.first.stance_s == pytest.approx(treads[0].duration_s, abs=0.031)


def test_a_leaving_stride_turns_into_an_entering_one():
    door = Doorway(0)
    door.gain[:] = 1
    (crossing,) = detect(door.play(treads := steps(door), leaving=True))
    assert crossing.direction == "out"
    assert force_error(crossing.stride.turned(), treads, door) < 0.02


def test_landing_on_the_ball_of_the_foot_is_one_step():
    door = Doorway(0)
    treads = steps(door)
    for tread in treads:
        tread.force_n[:12] = np.linspace(0.1, 1, 12)[:, None] * np.linspace(tread.force_n[-14], tread.force_n[12], 12)
    assert outcomes(detect(door.play(treads))) == GOOD


@pytest.mark.parametrize(
    "wiring", [{}, {"hum_counts": 30, "mains_hz": 50.1}, {"hum_counts": 30, "mains_hz": 59.9, "drift_counts": 30}]
)
def test_a_stride_is_over_within_20_ms_of_toe_off(wiring):
    door, detector = Doorway(0, **wiring), Detector(Geometry())
    for person in range(20):
        walk, rest = np.split(door.walk(Walker(person)), [-round((LEAD_OUT_S - 0.02) * 1600)])
        (crossing,) = detector.feed(Block(walk))
        assert crossing.ended_s == pytest.approx(door.now_s - LEAD_OUT_S, abs=0.03)
        assert not detector.feed(Block(rest))
        assert not detector.is_crossing


@pytest.mark.parametrize("held_frames", [2, 10, 40])
def test_a_stride_is_not_over_while_the_toes_linger(held_frames):
    door = Doorway(0)
    for person in range(8):
        first, second = steps(door, person)
        lingering = replace(second, force_n=np.insert(second.force_n, -4, [second.force_n[-4]] * held_frames, axis=0))
        (crossing,) = detect(door.play([first, lingering]))
        assert crossing.ended_s == pytest.approx(LEAD_IN_S + lingering.start_s + lingering.duration_s, abs=0.03)


def test_a_foot_that_lands_just_after_a_toe_off_is_read_whole():
    door = Doorway(0)
    for pause_s in (0.03, 0.05, 0.08):
        leader = steps(door)
        follower = [tread.moved(later_s=leader[0].duration_s + pause_s) for tread in steps(door)]
        follower[1] = follower[1].moved(later_s=0.1)
        ahead, behind = detect(door.play(leader + follower))
        assert force_error(ahead.stride, leader, door) < 0.04
        assert force_error(behind.stride, follower, door) < 0.04


def test_a_crossing_is_under_way_from_the_first_touch_until_it_is_judged():
    door, detector = Doorway(0), Detector(Geometry())
    rest, touch, others = np.split(door.play(steps(door)[:1]), [790, 880])
    assert not detector.feed(Block(rest)) and not detector.is_crossing
    assert not detector.feed(Block(touch)) and detector.is_crossing
    assert not detector.feed(Block(others[:-400])) and detector.is_crossing  # the other foot may yet land
    assert outcomes(detector.feed(Block(door.idle(1)))) == [("in", "partial")]
    assert not detector.is_crossing


@pytest.mark.parametrize("seed", range(6))
def test_the_answer_does_not_depend_on_how_the_stream_is_cut(seed):
    door, rng = Doorway(seed, drift_counts=30), np.random.default_rng(seed)
    door.break_sensor(int(rng.integers(176)), rng.choice(["dead", "stuck", "noisy"]))
    scenes = [odd.barefoot, *rng.choice(list(odd.SCENES.values()), 5)]
    walks = [door.play(scene(Walker(n), rng, door.geometry), rng.random() < 0.3) for n, scene in enumerate(scenes)]
    before, after = np.split(counts := np.concatenate(walks), [rng.integers(4000, len(counts))])

    def answer(sizes):
        def cut(part):
            ends = np.cumsum(rng.integers(*sizes, len(part)))
            return np.split(part, ends[ends < len(part)])

        detector = Detector(door.geometry)
        found = detect(*cut(before), Gap("test", 0.05), *cut(after), detector=detector)
        crossings = [(c.direction, c.ended_s, c.flaw, c.people, c.stride and c.stride.to_bytes()) for c in found]
        return crossings, detector.faults(), detector.now_s

    whole = answer((10**6, 10**6 + 1))
    assert len(whole[0]) >= 4
    assert all(answer(sizes) == whole for sizes in [(0, 8), (10, 11), (1, 2000)])


@pytest.mark.parametrize("leaving", [False, True])
@pytest.mark.parametrize(
    ("scene", "flaws"),
    [
        (odd.one_step, {"partial"}),
        (odd.half_off, {"off_mat", "partial"}),
        (odd.two_people, {"two_people"}),
        (odd.short_steps, {"short_steps"}),
        (odd.small_child, {"small_child"}),
        (odd.standing, {"standing"}),
        (partial(odd.standing, seconds=3, sway=0.5), {"standing"}),
        (odd.walking_stick, {"walking_stick"}),
        (odd.sandals, {"footwear"}),
        (odd.trolley, {"wheels"}),
        (odd.wheelchair, {"wheels"}),
    ],
)
def test_an_odd_crossing_gets_its_reason_and_is_no_stride_and_no_fault(scene, flaws, leaving):
    door, detector = Doorway(0), Detector(Geometry())
    for person in range(8):
        found = detect(door.play(scene(Walker(person), door.rng, door.geometry), leaving), detector=detector)
        assert found
        for crossing in found:
            assert crossing.flaw in flaws & ADVICE.keys()
            assert crossing.direction == ("out" if leaving else "in")
            assert crossing.stride is None
            assert crossing.began_s < crossing.ended_s
        assert not detector.faults()
    assert outcomes(detect(door.walk(Walker(0)), detector=detector)) == GOOD


def queue(door, people, apart_s):
    return door.play([tread.moved(later_s=n * apart_s) for n in range(people) for tread in steps(door, n % 3)])


def test_guests_one_second_apart_are_all_scored_while_the_offsets_drift():
    door = Doorway(0, drift_counts=30)
    assert outcomes(detect(queue(door, 40, apart_s=1))) == GOOD * 40


@pytest.mark.parametrize(("people", "apart_s"), [(2, 0.35), (2, 0.6), (3, 0.65), (5, 0.65)])
def test_closer_guests_are_counted(people, apart_s):
    crossings = detect(queue(Doorway(0), people, apart_s))
    assert sum(crossing.people for crossing in crossings) == people
    assert crossings[0].flaw == "two_people"


def test_an_unbroken_queue_is_a_crowd_however_long():
    (crossing,) = detect(queue(Doorway(0), 20, apart_s=0.6))
    assert crossing.flaw == "two_people"
    assert crossing.people >= 8


@pytest.mark.parametrize("missing", [0, 1])
def test_a_lone_step_is_not_paired_with_the_next_guests(missing):
    door = Doorway(0)
    treads = [steps(door)[1 - missing], *(tread.moved(later_s=1.1) for tread in steps(door, 1))]
    assert outcomes(detect(door.play(treads))) == [("in", "partial"), *GOOD]


@pytest.mark.parametrize("lost_scans", [1, 10, 200, 1000])
def test_a_stride_that_spans_a_gap_is_never_scored_and_the_next_one_is(lost_scans):
    door = Doorway(0)
    counts, following = door.walk(Walker(0)), door.walk(Walker(1))
    for at in range(801, len(counts) - 700, 97):
        rest = np.concatenate([counts, door.idle(1), following])[at + lost_scans :]
        *broken, last = detect(counts[:at], Gap("test", lost_scans / 1600), rest)
        assert {crossing.flaw for crossing in broken} <= {"gap", "partial"}
        assert sum(crossing.people for crossing in broken) <= 1 + (lost_scans > 800)
        assert last.stride
        assert last.ended_s == pytest.approx((at + lost_scans + len(rest)) / 1600 - LEAD_OUT_S, abs=0.03)


def test_a_source_that_falls_silent_in_mid_step_gives_its_answer_at_once():
    detector = Detector(Geometry())
    assert not detector.feed(Block(Doorway(0).walk(Walker(0))[:1200]))
    assert outcomes(detector.feed(Gap("unplugged", 1))) == [("in", "gap")]
    assert detector.now_s == 1.75


def test_brief_clipping_is_scored_and_long_clipping_is_not():
    door = Doorway(0, Geometry(counts_per_newton_per_s=0.5))
    counts = door.play(treads := steps(door))
    assert counts.max() == 2047
    assert force_error(detect(counts, geometry=door.geometry)[0].stride, treads, door) < 0.05

    door = Doorway(0, Geometry(counts_per_newton_per_s=3))
    assert outcomes(detect(door.walk(Walker(0)), geometry=door.geometry)) == [("in", "overload")]


@pytest.mark.parametrize("channels", [[40], range(16, 32), range(176)])
def test_a_jump_in_the_offsets_is_no_crossing(channels):
    door = Doorway(0)
    before = door.idle(1)
    door.offset[list(channels)] += 40
    assert outcomes(detect(before, door.idle(2), door.walk(Walker(0)))) == GOOD


def test_a_glitch_is_no_crossing():
    door = Doorway(0)
    counts = door.idle(3)
    counts[1000, 40], counts[1500, 120] = 2000, -2000
    assert outcomes(detect(counts, door.walk(Walker(0)))) == GOOD


def test_a_bag_is_reported_once_and_guests_pass_it():
    door = Doorway(0)
    force_n = np.pad(press([tread.moved(later_s=4) for tread in steps(door)], door.geometry), ((0, 300), (0, 0)))
    force_n[50:-100, [0, 1, 2, 3, 11, 12, 13, 14]] += 25
    assert [crossing.flaw for crossing in detect(door.sense(force_n))] == ["standing", None]


def test_a_unit_that_starts_under_a_walker_waits_for_rest():
    door = Doorway(0)
    *first, last = detect(door.walk(Walker(0))[1000:], door.walk(Walker(1)))
    assert not any(crossing.stride for crossing in first)
    assert last.stride


def test_the_live_force_is_what_is_on_the_mat():
    door, detector = Doorway(0), Detector(Geometry())
    detector.feed(Block(door.play(treads := steps(door))[: 16 * 82]))
    np.testing.assert_allclose(detector.force_n, press(treads, door.geometry)[30] * door.gain, atol=5)
