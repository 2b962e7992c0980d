"""What the report says, a function for each section."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from solegate.access.risk import Risks
from solegate_tools.evaluation import charts
from solegate_tools.evaluation.door import Admitted, DoorTrials
from solegate_tools.evaluation.experiments import Result
from solegate_tools.evaluation.metrics import Estimate, equal_error_rate, match_curve, percent, ranks, share
from solegate_tools.evaluation.protocol import Fold, Study, comparisons
from solegate_tools.evaluation.report import Chart, Section
from solegate_tools.parallel import each

GALLERIES = (50, 400, 2000, 5000)
LANE_LOOKS = ("1st pair", "by the 2nd pair")


def errors(study: Study, folds: Sequence[Fold], capture: str) -> Section:
    scores, rarities = comparisons(folds), comparisons(folds, "rarity")
    own = scores.where(scores.genuine)
    all_ranks = np.concatenate([ranks(fold.matrix("score"), fold.own) for fold in folds])
    gallery, tested = max(len(fold.guests) for fold in folds), sum(len(fold.guests) for fold in folds)
    enrolment = f"{study.enrolled} {capture}s" if study.enrolled > 1 else capture
    in_folds = f"{len(folds)} folds" if len(folds) > 1 else "one fold"
    text = (
        f"{tested} of {len(study.people)} people were tested, in {in_folds}. Each was enrolled on their first "
        f"{enrolment} and probed with their later ones, against the others of their fold, on a model that "
        + ("saw only their enrolments. " if study.method == "svm" else "never saw any of them. ")
        + "A capture that failed matches nobody, and counts in every rate."
    )
    untested = "People not tested" if study.only_fold else f"People with too few usable {capture}s to test"
    table = [
        ("Figure", "Value (95% interval)"),
        ("Equal error rate", equal_error_rate(scores)),
        ("Failures to acquire", share(np.isnan(own.scores), own.walkers)),
        (f"Right guest ranked first of up to {gallery}", share(all_ranks == 1, own.walkers)),
        ("Genuine and impostor comparisons", f"{len(own.scores):,} and {len(scores.scores) - len(own.scores):,}"),
        (untested, len(study.people) - tested),
    ]
    pictures = [
        charts.det("Detection error trade-off (DET)", {"score": scores}),
        charts.cmc("Cumulative match (CMC)", match_curve(all_ranks, gallery)),
        charts.distributions("Scores", scores, "Score"),
        charts.distributions(
            "Calibrated scores", rarities, "Rarity: 3 is one impostor in 1,000", Risks().needed_with_claim()
        ),
    ]
    return Section("error rates", text, table, pictures)


def with_claim(door: DoorTrials, looks: Sequence[str]) -> Section:
    text = f"Whole attempts through the gate, which is set to admit {Risks().impostor_percent:g}% of impostors."
    admitted = door.with_claim()
    rows = zip(looks, admitted.guests, admitted.intruders, strict=False)
    return Section("admitted with a claim", text, [("", "Guests", "Impostors"), *rows])


def with_no_claim(door: DoorTrials, looks: Sequence[str]) -> Section:
    table, chart = _by_gallery(door, looks, "Identification against gallery size", lane=False)
    text = (
        f"The gate is set to admit {Risks().stranger_percent:g}% of strangers, and tightens with the number of guests. "
        f"Each probe met {door.real_guests} other real guests or more. Larger galleries are filled with draws from the "
        f"{door.comparisons:,} real impostor comparisons. That gives the share of guests well, but says little of "
        "strangers, as their intervals show: there the stated risk rests on the model's fitted tail."
    )
    return Section("admitted with no claim", text, table, [chart])


def on_a_lane(door: DoorTrials) -> Section:
    table, chart = _by_gallery(door, LANE_LOOKS, "One walk along a lane", lane=True)
    table.append(("With a claim", *_columns(door.with_claim(lane=True), LANE_LOOKS).values(), "", "measured"))
    text = (
        "One walk along two pairs of mats, through a lane's gate. The first pair lets in those of whom it is sure, and "
        "the rest are judged on both strides. A walk is made of a probe and the same person's next, which may be less "
        "alike than two strides in a row. Galleries are filled as above. With a claim, the strangers are impostors."
    )
    return Section("admitted on a lane, at the first try", text, table, [chart])


def behind_a_guest(door: DoorTrials) -> Section:
    text = (
        "A guest's stride is refused, and the next stride is another person's. The two are scored jointly. "
        "This is the worst case: the guest's stride is an ordinary one, which the gate is made to refuse."
    )
    cases = ("with the guest's claim", f"among {GALLERIES[0]} guests")
    rows = zip(cases, *(door.behind_a_guest(GALLERIES[0], lane) for lane in (False, True)), strict=False)
    header = ("", "Let in as that guest", "The same on a lane, if the two are taken for one walk")
    return Section("the second stride is another person's", text, [header, *rows])


def matchers(folds: Sequence[Fold], names: Iterable[str]) -> Section:
    columns = {"default fusion": comparisons(folds)} | {name: comparisons(folds, name) for name in names}
    judged = {name: column for name, column in columns.items() if np.isfinite(column.scores).any()}
    table: list[Sequence[object]] = [("Matcher", "Equal error rate", "Genuine pairs not judged")]
    for name, column in columns.items():
        unjudged = percent(float(np.isnan(column.scores[column.genuine]).mean()))
        table.append((name, equal_error_rate(column) if name in judged else "", unjudged))
    text = (
        "Every matcher ran on every pair, where a door first makes a shortlist. A pair that a matcher did not judge "
        "counts as no match. paper_sum and paper_vote are the fusions of Uhl and Wild."
    )
    return Section("matchers and fusions", text, table, [charts.det("DET of each matcher", judged)])


def experiment(title: str, text: str, results: Sequence[Result]) -> Section:
    table: list[Sequence[object]] = [("", "Equal error rate", "Guests admitted on a claim", "Impostors admitted")]
    for result in results:
        figures = (result.eer or result.problem, result.guests, result.impostors)
        table.append((result.label, *filter(None, figures)))
    rates = {result.label: result.eer for result in results if result.eer}
    return Section(title, text, table, [charts.error_rates(title.capitalize(), rates)] if rates else [])


def _by_gallery(door: DoorTrials, looks: Sequence[str], title: str, lane: bool) -> tuple[list[Sequence[object]], Chart]:
    sizes = sorted({door.real_guests, *GALLERIES})
    results = each(partial(door.among, lane=lane), sizes, "Walking through the gate")
    series = {name: [_columns(result, looks)[name] for result in results] for name in _columns(results[0], looks)}
    table: list[Sequence[object]] = [("Gallery", *series, "Guests named wrongly", "Basis")]
    for size, result in zip(sizes, results, strict=True):
        basis = "measured" if size <= door.real_guests else "extrapolated"
        table.append((f"{size:,}", *_columns(result, looks).values(), result.misnamed, basis))
    return table, charts.by_gallery(title, sizes, series, door.real_guests)


def _columns(admitted: Admitted, looks: Sequence[str]) -> dict[str, Estimate]:
    kinds = {"Guests": admitted.guests, "Strangers": admitted.intruders}
    return {f"{who}, {look}": shares[n] for who, shares in kinds.items() for n, look in enumerate(looks)}
