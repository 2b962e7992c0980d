"""Why a capture matches a guest's enrolment, or does not."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from solegate.access.risk import Risks
from solegate.arrays import Floats
from solegate.errors import PoorCapture, SolegateError
from solegate.mat.geometry import FRAME_HZ
from solegate.mat.paper import footprints
from solegate.mat.stride import Step
from solegate.recognition.recognisers import Recognisers
from solegate_tools.dataset.captures import Capture
from solegate_tools.evaluation.remarks import match_at_another_size
from solegate_tools.evaluation.scoring import Scorer, Scores, make_templates
from solegate_tools.explain.guest import Guest
from solegate_tools.explain.sheet import Panel, Story, Strip, picture
from solegate_tools.explain.stride import HEAT, SIDES, films

CROWDS = (50, 400, 5000)
SHOWN = 8  # of the enrolled strides, as bars


def compare(story: Story, guest: Guest, recognisers: Recognisers, risks: Risks) -> Story:
    """Add the comparison with a guest to the story, unless its capture was refused."""
    if (probe := story.capture) is None:
        return story
    enrolment = Capture(strides=guest.enrolment.strides) if probe.strides else Capture(soles=guest.enrolment.soles)
    if not (enrolment.strides or enrolment.soles):
        raise SolegateError(f"{guest.name} has enrolled no {'strides' if probe.strides else 'soles'} to compare with.")
    scorer = _scorer(recognisers, guest, enrolment)
    try:
        scores = scorer.score(probe)
    except PoorCapture as refusal:
        return replace(story, headline=f"{story.headline}\nThe model refuses it as {refusal.reason}. {refusal}")
    rarity = float(scores.evidence.rarity[0])
    if probe.strides:
        bars = {"This stride": rarity, **_own_strides(recognisers, guest)}
        strips = _stride_strips(probe, enrolment, _feet(recognisers, scorer, probe))
    else:
        bars, strips = {"This scan": rarity}, _sole_strips(probe, enrolment, scores, recognisers)
    evidence = Strip(f"Against {guest.name}", [partial(_rarities, bars, risks)], 1.5 + 0.25 * len(bars))
    calibration = (recognisers.mat if probe.strides else recognisers.sole).calibration
    verdict = _verdict(guest.name, rarity, calibration.measured_rarity, risks)
    for remark in match_at_another_size(probe, scores, scorer, [sole.length_mm for sole in enrolment.soles]):
        verdict += f"\nBut {remark}"
    return Story(f"{story.headline}\n{verdict}", [evidence, *strips, *story.strips], probe)


def _scorer(recognisers: Recognisers, guest: Guest, enrolment: Capture) -> Scorer:
    return Scorer(recognisers, {guest.name: make_templates(recognisers, [guest.name, guest.key], [enrolment])})


def _verdict(name: str, rarity: float, measured_rarity: float, risks: Risks) -> str:
    if rarity <= measured_rarity:
        odds = f"Its rarity is {rarity:.2f}: one impostor in {10**rarity:,.0f} scores as high."
    else:
        odds = f"Its rarity is {rarity:.2f}, extrapolated from the {measured_rarity:.2f} that training could measure."
    if rarity < risks.needed_with_claim():
        return f"No match with {name}. {odds} A claim needs {risks.needed_with_claim():.2f}."
    crowds = [crowd for crowd in CROWDS if rarity >= risks.needed_among(crowd)]
    unclaimed = f", and enough without one among {crowds[-1]:,} guests" if crowds else ""
    return f"A match with {name} on a claim{unclaimed}. {odds}"


def _own_strides(recognisers: Recognisers, guest: Guest) -> dict[str, float]:
    """How well the enrolment agrees with itself. If these are low too, the guest should enrol again."""
    strides, rarities = guest.enrolment.strides, {}
    for number, stride in enumerate(strides[:SHOWN] if len(strides) > 1 else ()):
        with suppress(PoorCapture):
            others = _scorer(recognisers, guest, Capture(strides[:number] + strides[number + 1 :]))
            rarity = others.score(Capture((stride,))).evidence.rarity[0]
            rarities[f"Enrolled stride {number + 1}, against the rest"] = float(rarity)
    return rarities


def _feet(recognisers: Recognisers, scorer: Scorer, probe: Capture) -> list[str]:
    if recognisers.mat.method == "svm":
        return [f"{side} foot" for side in SIDES]
    scores = scorer.score_feet(probe)[:, 0]
    return [f"{side} foot, which scores {score:.2f}" for side, score in zip(SIDES, scores, strict=True)]


def _stride_strips(probe: Capture, enrolment: Capture, titles: Sequence[str]) -> list[Strip]:
    strips = []
    for side, title in enumerate(titles):
        steps = [footprints(stride)[side].step for stride in (probe.strides[0], *enrolment.strides)]
        walked, *enrolled = (np.hstack(list(film)) for film in films(steps, probe.strides[0].geometry))
        panels = [partial(_film_difference, walked, np.mean(enrolled, axis=0)), partial(_loads, steps)]
        strips.append(Strip(title, panels, 4.2))
    return strips


def _sole_strips(probe: Capture, enrolment: Capture, scores: Scores, recognisers: Recognisers) -> list[Strip]:
    from solegate.sole.pictures import match_picture

    enrolled = {sole.side: sole for sole in enrolment.soles}
    panels: list[Panel] = [
        picture(f"The {sole.side} foot, coloured where creases agree", match_picture(sole, enrolled[sole.side]))
        for sole in probe.soles
        if sole.side in enrolled
    ]
    if not panels:
        return [
            Strip(
                f"Only their {next(iter(enrolled))} foot is enrolled, and this is the other.", [Axes.set_axis_off], 0.5
            )
        ]
    scales = recognisers.sole.scales
    judged = {name: scales[name].percent(scores.matchers[name])[0] for name in scores.matchers if name in scales}
    return [Strip("Each matcher", [partial(_matchers, judged), *panels], 5)]


def _rarities(rarities: Mapping[str, float], risks: Risks, axes: Axes) -> None:
    bars = axes.barh(list(rarities), list(rarities.values()), color=["C1", *["lightgrey"] * (len(rarities) - 1)])
    axes.bar_label(bars, fmt="%.1f", padding=3)
    needed = {"claim": risks.needed_with_claim()} | {f"{crowd:,} guests": risks.needed_among(crowd) for crowd in CROWDS}
    for rarity in needed.values():
        axes.axvline(rarity, color="black", ls="--", lw=0.8)
    axes.secondary_xaxis("top").set_xticks(list(needed.values()), list(needed))
    axes.set(xlim=(0, 1 + max(*needed.values(), *rarities.values())), xlabel="Rarity, and what the door asks for")
    axes.invert_yaxis()


def _film_difference(walked: Floats, enrolled: Floats, axes: Axes) -> None:
    axes.set_axis_off()
    peak = max(walked.max(), enrolled.max())
    smooth = {**HEAT, "interpolation": "bicubic", "vmin": 0, "vmax": peak}
    signed = smooth | {"cmap": "RdBu_r", "vmin": -peak / 3, "vmax": peak / 3}
    panels = [
        picture("Difference: red is more pressure than enrolled", walked - enrolled, **signed),
        picture("Enrolled, on average", enrolled, **smooth),
        picture("This step", walked, **smooth),
    ]
    for row, panel in enumerate(panels):
        panel(axes.inset_axes((0, row / 3, 1, 0.27)))


def _loads(steps: Sequence[Step], axes: Axes) -> None:
    for number, step in reversed(list(enumerate(steps))):
        label = {0: "This step", 1: "Enrolled"}.get(number)
        times_s = np.arange(len(step.force_n)) / FRAME_HZ
        axes.plot(times_s, step.force_n.sum(axis=1), color="lightgrey" if number else "C1", label=label)
    axes.set(title="Force on the sensors", xlabel="Seconds from heel strike", ylabel="Newtons")
    axes.legend()


def _matchers(percents: Mapping[str, float], axes: Axes) -> None:
    bars = axes.barh(list(percents), np.nan_to_num(list(percents.values())), color="C1")
    axes.bar_label(bars, ["abstains" if np.isnan(value) else f"{value:.0f}" for value in percents.values()], padding=3)
    axes.set(xlim=(0, 110), xlabel="0 is the usual impostor, 100 the usual guest")
    axes.invert_yaxis()
