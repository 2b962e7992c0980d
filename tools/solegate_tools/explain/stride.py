"""The stages of a stride: samples, force, prints, and what each method makes of them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection

from solegate.arrays import Counts, Floats
from solegate.errors import SolegateError
from solegate.mat import paper
from solegate.mat.crossing import ADVICE, Crossing
from solegate.mat.detection import Detector
from solegate.mat.features import Features
from solegate.mat.geometry import FRAME_HZ, Geometry
from solegate.mat.prints import prints_of
from solegate.mat.recording import read_counts, read_crossings
from solegate.mat.stream import Block
from solegate.mat.stride import Step, Stride
from solegate_tools.dataset.captures import STORED_STRIDE, Capture, read_capture
from solegate_tools.explain.sheet import Panel, Story, Strip, picture

SIDES = ("Left", "Right")
BEFORE_S, AFTER_S = 2.5, 0.3  # what is shown of a recording, round the end of the crossing
HEAT = {"cmap": "magma", "origin": "lower"}


def explain_stride(path: Path, geometry: Geometry, number: int) -> Story:
    """Lay out the stages of a stored stride, or of crossing `number` of a recording, counted from 1."""
    if path.suffix.lower() == STORED_STRIDE:
        capture = read_capture(path, geometry)
        return Story(f"{path.name}: a stored stride.", _feature_strips(capture.strides[0]), capture)
    counts, crossings = read_counts(path, geometry), read_crossings(path, geometry)
    if not crossings:
        headline = f"{path.name}: no step was found. The mat must be at rest for the first 0.3 s."
        return Story(headline, _signal_strips(counts, geometry, 0, len(counts) / geometry.rate_hz))
    if number > len(crossings):
        raise SolegateError(f"{path} has no crossing {number}. Its last is number {len(crossings)}.")
    crossing = crossings[number - 1]
    earlier_s = crossings[number - 2].ended_s if number > 1 else 0
    headline = f"{path.name}, crossing {number} of {len(crossings)}: {_outcome(crossing)}"
    strips = _signal_strips(counts, geometry, max(earlier_s, crossing.ended_s - BEFORE_S), crossing.ended_s + AFTER_S)
    if crossing.stride is None or crossing.direction == "out":
        return Story(headline, strips)
    return Story(headline, strips + _feature_strips(crossing.stride), Capture((crossing.stride,)))


def films(steps: Sequence[Step], geometry: Geometry) -> Floats:
    """(steps, frames, along, across): the default method's images of each step. The last frame holds the peaks."""
    features = Features()  # fewer and sharper frames than a model measures, to be looked at
    shape = features.frames + 1, features.across, features.along
    return features.measure(prints_of(steps, geometry))[:, : np.prod(shape)].reshape(-1, *shape).swapaxes(2, 3)


def _outcome(crossing: Crossing) -> str:
    if crossing.flaw:
        return f"refused as {crossing.flaw}. {ADVICE[crossing.flaw]}"
    return "a good stride." if crossing.direction == "in" else "someone leaving, who gets no verdict."


def _signal_strips(counts: Counts, geometry: Geometry, start_s: float, end_s: float) -> list[Strip]:
    detector, scans = Detector(geometry), geometry.scans_per_frame
    first, last = round(start_s * FRAME_HZ), min(round(end_s * FRAME_HZ), len(counts) // scans)
    if first >= last:
        return []
    detector.feed(Block(counts[: first * scans]))
    force_n = np.empty((last - first, geometry.channels), np.float32)
    for frame in range(first, last):
        detector.feed(Block(counts[frame * scans : (frame + 1) * scans]))
        force_n[frame - first] = detector.force_n
    span_s = first / FRAME_HZ, last / FRAME_HZ
    signals = [partial(_samples, counts[first * scans : last * scans], span_s), partial(_forces, force_n, span_s)]
    peaks = partial(_mats, force_n.max(axis=0), geometry, detector.faults())
    return [Strip("From samples to force", signals), Strip("Peak force on each sensor", [peaks])]


def _feature_strips(stride: Stride) -> list[Strip]:
    feet = paper.footprints(stride)
    frames: list[Panel] = [
        picture(f"{side} foot, {foot.step.stance_s:.2f} s", np.hstack(list(film)), interpolation="bicubic", **HEAT)
        for side, foot, film in zip(SIDES, feet, films([foot.step for foot in feet], stride.geometry), strict=True)
    ]
    stages: list[Panel] = []
    for side, foot in zip(SIDES, feet, strict=True):
        pressure = paper.sensor_image(paper.accumulated_pressure(foot.step), stride.geometry)
        stages += [picture(f"{side}: accumulated pressure", pressure, **HEAT), partial(_heel_and_toe, foot)]
        stages += [picture("Aligned", paper.align(foot, 1), **HEAT)]
    return [
        Strip(
            "The plda method: the stance in the foot's own frame, from heel strike to toe-off, then its peaks",
            frames,
            2,
        ),
        Strip("The svm method", stages, 3.8),
    ]


def _samples(counts: Counts, span_s: tuple[float, float], axes: Axes) -> None:
    shown = counts[:: 1 + len(counts) // 5000].T
    centred = shown - np.median(shown, axis=1, keepdims=True)
    reach = max(10, np.quantile(abs(centred), 0.999))
    extent = (*span_s, -0.5, len(shown) - 0.5)
    image = axes.imshow(centred, cmap="RdBu_r", vmin=-reach, vmax=reach, aspect="auto", origin="lower", extent=extent)
    axes.figure.colorbar(image, label="ADC counts")
    axes.set(title="Samples, less each channel's offset", xlabel="Seconds", ylabel="Channel")


def _forces(force_n: Floats, span_s: tuple[float, float], axes: Axes) -> None:
    times_s = np.linspace(*span_s, len(force_n), endpoint=False)
    for name, colour, mat in zip(("First mat", "Second mat"), ("C0", "C1"), np.hsplit(force_n, 2), strict=True):
        axes.plot(times_s, mat.sum(axis=1), color=colour, label=name)
        axes.plot(times_s, mat[:, mat.max(axis=0) > 5], color=colour, lw=0.4, alpha=0.6)
    axes.set(title="Force on each sensor, and their sum", xlabel="Seconds", ylabel="Newtons", xlim=span_s)
    axes.legend()


def _mats(force_n: Floats, geometry: Geometry, faults: dict[int, str], axes: Axes) -> None:
    places = np.vstack([geometry.sensors_mm[:, ::-1] + [ahead_mm, 0] for ahead_mm in (0, geometry.spacing_mm)])
    size = geometry.disc_mm
    discs = EllipseCollection(size, size, 0, units="xy", offsets=places, offset_transform=axes.transData)
    discs.set(array=force_n, cmap="magma_r", edgecolor="lightgrey", clim=(0, max(10, force_n.max())))
    axes.add_collection(discs)
    axes.figure.colorbar(discs, ax=axes, label="Newtons", location="left")
    for channel, fault in faults.items():
        axes.annotate(fault, places[channel], color="C0", ha="center", va="center", fontsize=7)
    (near, left), (far, right) = places.min(axis=0) - size, places.max(axis=0) + size
    axes.set(xlim=(near, far), ylim=(right, left), aspect="equal", xlabel="Millimetres inwards", ylabel="To the right")


def _heel_and_toe(foot: paper.Footprint, axes: Axes) -> None:
    picture("Smoothed, with heel and toe", foot.image, **HEAT)(axes)
    axes.plot(*np.transpose([foot.heel, foot.toe]), "o-", color="cyan", ms=4, lw=1)
