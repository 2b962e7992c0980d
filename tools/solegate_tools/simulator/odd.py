"""What crosses a spa's mat besides a clean barefoot stride. Give a scene's treads to `Doorway.play`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from solegate.mat.geometry import FRAME_HZ, Geometry
from solegate_tools.simulator.tread import Tread, oval, place_stride
from solegate_tools.simulator.walker import GRAVITY, Walker

Scene = Callable[[Walker, Generator, Geometry], list[Tread]]


def barefoot(walker: Walker, rng: Generator, geometry: Geometry) -> list[Tread]:
    return place_stride(walker.stride(rng), rng, geometry)


def one_step(walker: Walker, rng: Generator, geometry: Geometry) -> list[Tread]:
    return [barefoot(walker, rng, geometry)[rng.integers(2)]]


def half_off(walker: Walker, rng: Generator, geometry: Geometry) -> list[Tread]:
    """A stride in which both feet lie across an edge of the mat: the near one, the far one or a side."""
    x_mm, y_mm = geometry.size_mm / 2 * [(0, 1), (0, -1), (1, 0), (-1, 0)][rng.integers(4)]
    return [tread.moved(x_mm, y_mm) for tread in barefoot(walker, rng, geometry)]


def two_people(walker: Walker, rng: Generator, geometry: Geometry, behind_s: float = 0.5) -> list[Tread]:
    follower = barefoot(Walker(int(rng.integers(1 << 30))), rng, geometry)
    return barefoot(walker, rng, geometry) + [tread.moved(later_s=behind_s) for tread in follower]


def short_steps(walker: Walker, rng: Generator, geometry: Geometry, step_mm: float = 300) -> list[Tread]:
    treads, start_s = [], 0.0
    for step, y_mm in enumerate(np.arange(rng.uniform(-200, -100), geometry.spacing_mm + 250, step_mm).tolist()):
        foot = walker.stride(rng, pace=0.9)[step % 2]
        treads.append(foot.moved(50 if step % 2 else -50, y_mm, start_s))
        start_s += 0.8 * foot.duration_s
    return treads


def small_child(walker: Walker, rng: Generator, geometry: Geometry) -> list[Tread]:
    return short_steps(walker.as_child(), rng, geometry, rng.uniform(330, 450))


def carried_child(walker: Walker, rng: Generator, geometry: Geometry) -> list[Tread]:
    return barefoot(walker.carrying(rng.uniform(10, 18)), rng, geometry)


def standing(walker: Walker, rng: Generator, geometry: Geometry, seconds: float = 5, sway: float = 0.1) -> list[Tread]:
    """A stride in which the guest stops in mid-stance on the first mat, sways, and walks on."""
    first, second = barefoot(walker, rng, geometry)
    middle, time_s = len(first.force_n) // 2, np.arange(round(seconds * FRAME_HZ)) / FRAME_HZ
    lean = sway * np.sin(2 * np.pi * rng.uniform(0.2, 0.5) * time_s) * np.sin(np.pi * time_s / seconds)
    held = first.force_n[middle] * (1 + lean[:, None] * first.points_mm[:, 0, 1] / 100)
    stopped = replace(first, force_n=np.insert(first.force_n, middle, held, axis=0))
    return [stopped, second.moved(later_s=seconds)]


def walking_stick(walker: Walker, rng: Generator, geometry: Geometry) -> list[Tread]:
    """A stride with a stick, which lands with one of the steps. The guest keeps to one side, so it lands on the mat."""
    side = rng.choice([-1, 1])
    steps = [tread.moved(-50 * side - tread.points_mm[..., 0].mean()) for tread in barefoot(walker, rng, geometry)]
    helped = steps[rng.integers(2)]
    tip_mm = [[side * rng.uniform(90, 120), helped.points_mm[..., 1].mean() + rng.uniform(-50, 120)]]
    leaning = np.sin(np.linspace(0, np.pi, len(helped.force_n)))[:, None] * rng.uniform(0.1, 0.25)
    tip = oval(np.array(tip_mm), np.array([[19, 19]]))
    return [*steps, Tread(tip, leaning * walker.mass_kg * GRAVITY, helped.start_s)]


def sandals(walker: Walker, rng: Generator, geometry: Geometry, spread_mm: float = 40) -> list[Tread]:
    """A stride in flat sandals, which spread each pad's force. A larger `spread_mm` is a stiffer sole."""
    x, y = np.mgrid[-1:1:9j, -1:1:23j].reshape(2, -1)
    half_width = 0.85 + 0.15 * y
    sole = np.stack([0.21 * x * half_width, 0.52 * y], axis=1)[x**4 + y**4 <= 1] * walker.foot_mm

    def shod(foot: Tread, toes_out: float) -> Tread:
        patches = Tread(sole[:, None], foot.force_n).turned(toes_out).points_mm
        distance_mm = np.linalg.norm(foot.points_mm.mean(axis=1)[:, None] - patches[:, 0], axis=2)
        shares = np.exp(-((distance_mm / spread_mm) ** 2) / 2)
        return Tread(patches, foot.force_n @ (shares / shares.sum(axis=1, keepdims=True)))

    left, right = walker.stride(rng)
    return place_stride((shod(left, -6), shod(right, 6)), rng, geometry)


def trolley(_: Walker, rng: Generator, geometry: Geometry) -> list[Tread]:
    """A trolley. Its track is wider than the mat, so only the wheels of one side roll over it."""
    load_n = rng.uniform(60, 250)
    return _wheels([(0, load_n), (rng.uniform(500, 900), load_n)], rng, geometry)


def wheelchair(walker: Walker, rng: Generator, geometry: Geometry) -> list[Tread]:
    side_n = (walker.mass_kg + 15) * GRAVITY / 2
    return _wheels([(0, 0.3 * side_n), (rng.uniform(380, 450), 0.7 * side_n)], rng, geometry)


def _wheels(axles: list[tuple[float, float]], rng: Generator, geometry: Geometry) -> list[Tread]:
    """Wheels that roll over both mats in one track. An axle is its mm behind the first, and its wheel's load in N."""
    mm_per_s, step_mm = rng.uniform(400, 1400), 8
    track_mm = np.arange(-geometry.size_mm[1], geometry.spacing_mm + geometry.size_mm[1], step_mm)
    centre_mm = np.arange(track_mm[0], track_mm[-1], mm_per_s / FRAME_HZ)
    shares = (1 - abs(centre_mm[:, None] - track_mm) / step_mm).clip(0)
    patches = oval(np.stack([0 * track_mm, track_mm], axis=1), np.array([[15, 22]]), points=8)
    path = Tread(patches, shares).turned(rng.uniform(-2, 2)).moved(rng.uniform(-90, 90))
    return [path.scaled(load_n).moved(later_s=behind_mm / mm_per_s) for behind_mm, load_n in axles]


SCENES: dict[str, Scene] = {
    "barefoot": barefoot,
    "one_step": one_step,
    "half_off": half_off,
    "two_people": two_people,
    "short_steps": short_steps,
    "small_child": small_child,
    "carried_child": carried_child,
    "standing": standing,
    "walking_stick": walking_stick,
    "sandals": sandals,
    "trolley": trolley,
    "wheelchair": wheelchair,
}
