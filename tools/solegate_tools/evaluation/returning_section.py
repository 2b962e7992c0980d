"""What the report says of returning guests."""

from collections.abc import Sequence
from statistics import fmean

from solegate_tools.evaluation.door import DoorTrials
from solegate_tools.evaluation.protocol import Fold, Study
from solegate_tools.evaluation.report import Section
from solegate_tools.evaluation.returning import GALLERY, SET_ASIDE, Stage, stages
from solegate_tools.parallel import each, track

TITLE = "returning guests"
HEADER = (
    *("Visit", "Strides learnt"),
    *("Guests, with a claim", "Impostors"),
    *(f"Guests, among {GALLERY:,}", "Strangers"),
    *("The same on a lane", "Strangers"),
)


def returning_guests(study: Study, folds: Sequence[Fold]) -> Section:
    by_fold = [stages(study, fold) for fold in track(folds, "Returning guests")]
    visits = [[run[min(visit, len(run) - 1)] for run in by_fold] for visit in range(max(map(len, by_fold)))]
    if not any(scores.guests for stage in visits[0] for scores in stage.fold.scores):
        return Section(TITLE, "None of the strides that were set aside to measure with is usable.")
    rows = {str(number): visit for number, visit in enumerate(visits, 1)}
    rows["Simulated: a year after enrolling"] = [stage.a_year_later() for stage in visits[0]]
    rows["Simulated: a year after the last visit"] = [stage.a_year_later() for stage in visits[-1]]
    figures = each(_figures, rows.values(), "Walking through the gate")
    set_aside = sum(len(stage.fold.probes) for stage in visits[0])
    text = (
        f"One probe in {SET_ASIDE} is set aside and never learnt, {set_aside:,} in all. Each row tries those as a "
        "guest's first try, and as an intruder's whole attempt. The other probes are walked at the visits, in "
        f"order, at one pair of mats with {GALLERY:,} guests. A guest who is refused twice then claims, and one "
        "who has no strides left keeps their template. Visits are only as far apart as the manifest's recordings. "
        "The year is simulated: it changes each guest's timing and weight as much as people's change, and nothing "
        f"else. Figures among {GALLERY:,} are extrapolated."
    )
    return Section(TITLE, text, [HEADER, *((label, *row) for label, row in zip(rows, figures, strict=True))])


def _figures(visit: Sequence[Stage]) -> tuple[object, ...]:
    door = DoorTrials([stage.fold for stage in visit], scanner=False)
    claimed, on_one_pair, on_a_lane = door.with_claim(), door.among(GALLERY), door.among(GALLERY, lane=True)
    learnt = fmean(count for stage in visit for count in stage.learnt)
    return (
        f"{learnt:.1f}",
        *(claimed.guests[0], claimed.intruders[-1]),
        *(on_one_pair.guests[0], on_one_pair.intruders[-1]),
        *(on_a_lane.guests[-1], on_a_lane.intruders[-1]),  # both pairs are one try
    )
