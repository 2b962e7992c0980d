from pathlib import Path

import numpy as np
import pytest

from solegate_tools.dataset.captures import Capture
from solegate_tools.dataset.cohort import Sample
from solegate_tools.dataset.manifest import Row
from solegate_tools.evaluation import returning
from solegate_tools.evaluation.another_day import AnotherDay
from solegate_tools.evaluation.protocol import Study
from solegate_tools.evaluation.returning import stages
from solegate_tools.evaluation.returning_section import returning_guests
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from tests.support.walkers import cohort


@pytest.fixture(scope="module")
def studied():
    """Two folds of twelve people, of whom one has a recording that failed and one has a single probe."""
    people = {
        name: [Sample(Row(name, Path(f"{name}-{n}"), ""), "", Capture((stride,))) for n, stride in enumerate(strides)]
        for name, strides in cohort(24, 13).items()
    }
    for number in (5, 6):
        people["p0"][number] = Sample(people["p0"][number].row, "", None)
    del people["p1"][6:]
    study = Study(people, "plda", 5, 2)
    return study, study.run()


def own_rarity(stage):
    return np.nanmean(stage.fold.matrix("rarity")[np.arange(len(stage.fold.own)), stage.fold.own])


def test_templates_grow_from_strides_that_never_measure(studied, monkeypatch):
    def grow(*arguments):
        learnt = rule(*arguments)
        seen.update(each.stride for each in learnt)
        return learnt

    (study, (fold, _)), rule, seen = studied, returning.grow, set()
    monkeypatch.setattr(returning, "grow", grow)
    first, *_, last = stages(study, fold)
    assert first.fold.probes == last.fold.probes
    assert seen and seen.isdisjoint(probe.capture.strides[0] for probe in last.fold.probes if probe.capture)
    assert sum(first.learnt) == 0 and own_rarity(last) > own_rarity(first) != own_rarity(first.a_year_later())


def test_the_report_has_each_visit_and_says_what_is_simulated(studied):
    _, *visits, enrolled, grown = returning_guests(*studied).table
    assert [row[0] for row in visits] == [str(number + 1) for number in range(len(visits))] and len(visits) > 2
    assert (enrolled[1], grown[1]) == ("0.0", visits[-1][1])
    assert enrolled[0].startswith("Simulated") and grown[0].startswith("Simulated")


def test_a_year_changes_people_as_much_as_was_measured():
    rng = np.random.default_rng(0)
    days = [AnotherDay.after_a_year(rng) for _ in range(5000)]
    changes = abs(np.log([(day.duration, day.weight) for day in days]))
    assert np.quantile(changes, 0.95, axis=0) == pytest.approx([0.16, 0.098], rel=0.06)
    stride = Doorway(0).stride(Walker(0))
    step = AnotherDay(1.2, 0.9).stride(stride).second
    assert (step.start_s, step.stance_s, step.force_n.sum(axis=1).max()) == pytest.approx(
        (1.2 * stride.second.start_s, 1.2 * stride.second.stance_s, 0.9 * stride.second.force_n.sum(axis=1).max()), 0.02
    )
