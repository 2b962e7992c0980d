"""What the mats have learnt of themselves. The unit corrects all of it, so none of it is a fault."""

from collections.abc import Sequence

from solegate.mat.geometry import Geometry
from solegate.protocol.findings import Finding, Findings
from solegate.protocol.learnt import MatLearnt
from solegate_tools.client.live_mat import locate
from solegate_tools.doctor.mats import SENSORS_NAMED, of_pair

# In percent. Discs of one batch differ by a fifth, so these leave ordinary ones unnamed.
WEAK, STRONG = 55, 180
LOW_LEVEL, HIGH_LEVEL = 65, 150
MUCH_CROSSTALK = 1


def learnt_by_mats(pairs: Sequence[MatLearnt], geometry: Geometry | None) -> Findings:
    """Report what each pair has learnt. With no geometry, a disc is named by its channel alone."""
    for learnt in pairs:
        yield Finding("ok", "learnt", of_pair(learnt.pair, _summary(learnt)))
        notes = _notes_on_discs(learnt, geometry)
        for note in notes[:SENSORS_NAMED]:
            yield Finding("note", "discs", note)
        if (more := len(notes) - SENSORS_NAMED) > 0:
            yield Finding("note", "discs", f"{more} more are backwards or uneven. See `solegate status --json`.")
        yield from (Finding("note", "learnt", of_pair(learnt.pair, note)) for note in _notes_on_mats(learnt))


def _summary(learnt: MatLearnt) -> str:
    outer, inner = learnt.level_percent
    gains = learnt.gain_percent.values()
    evenness = f"gains {min([100, *gains])}% to {max([100, *gains])}%" if gains else "no uneven gain"
    return (
        f"from {learnt.crossings:,} crossings and {learnt.comparisons:,} admissions: level {outer}% (outer mat) and "
        f"{inner}% (inner), {evenness}, polarity reversed on {len(learnt.backwards)}, "
        f"crosstalk {learnt.crosstalk_percent:g}%, cover's spread {learnt.spread_percent:g}%"
    )


def _notes_on_discs(learnt: MatLearnt, geometry: Geometry | None) -> list[str]:
    def disc(channel: int) -> str:
        return f"The disc on {locate(channel, geometry) if geometry else f'channel {channel}'}"

    notes = [
        f"{disc(channel)} is wired backwards. That is corrected. Swap its two wires when the mat is next open."
        for channel in learnt.backwards
    ]
    for channel, percent in sorted(learnt.gain_percent.items()):
        if percent < WEAK:
            cure = "Check that it is glued flat and not cracked, or replace it."
            notes.append(f"{disc(channel)} is weak, at {percent}%. That is corrected, but adds noise. {cure}")
        elif percent > STRONG:
            cure = "Look for grit on it, and check its amplifier's resistor."
            notes.append(f"{disc(channel)} is strong, at {percent}%. That is corrected, but it may clip. {cure}")
    return notes


def _notes_on_mats(learnt: MatLearnt) -> list[str]:
    notes = [
        f"The {mat} mat reads {percent}% of what guests enrolled with. That is corrected. "
        "Check its cover, and mat.geometry.counts_per_newton_per_s."
        for mat, percent in zip(("outer", "inner"), learnt.level_percent, strict=True)
        if not LOW_LEVEL <= percent <= HIGH_LEVEL
    ]
    if abs(learnt.crosstalk_percent) >= MUCH_CROSSTALK:
        notes.append(
            f"Each disc's neighbours read {learnt.crosstalk_percent:g}% of its load. The guests' enrolments lack "
            f"{learnt.removed_crosstalk_percent:g}%, which is taken out. Check the screens and the mat's base."
        )
    return notes
