from dataclasses import replace

import pytest

from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate_tools.dataset.cohort import read_samples
from solegate_tools.dataset.manifest import by_subject
from solegate_tools.evaluation.protocol import Study, comparisons, earliest
from tests.support.cohorts import manifest, walks


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    samples = read_samples(manifest(folder / "all.csv", walks(folder, range(12), 5)), Geometry(), None)
    return by_subject((sample.row, sample) for sample in samples)


@pytest.mark.parametrize(("method", "seen_of_each"), [("plda", 0), ("svm", 3)])
def test_everyone_is_tested_once_on_a_model_that_never_saw_their_probes(people, method, seen_of_each):
    study = Study(people, method, enrolled=3, folds=2)
    folds = study.run()
    assert sorted(name for fold in folds for name in fold.guests) == sorted(people)
    for fold, training in zip(folds, study.models, strict=True):
        assert fold.probes == [probe for name in fold.guests for probe in people[name][3:]]
        seen = [sample for sample in training if sample.row.subject in fold.guests]
        assert seen == [sample for name in fold.guests for sample in people[name][:seen_of_each]]
    trials = comparisons(folds)
    assert (len(trials.scores), trials.genuine.sum()) == (24 * 6, 24)
    assert trials.scores[trials.genuine].mean() > trials.scores[~trials.genuine].mean()


def test_enrolment_skips_a_failed_capture_and_probing_does_not(people):
    first, second, third, fourth, fifth = people["p0"]
    second, fifth = replace(second, capture=None), replace(fifth, capture=None)
    samples = [first, second, third, fourth, fifth]
    assert earliest(2)(samples) == ([first, third], [fourth, fifth])
    assert earliest(1, reserved=3)(samples) == ([first], [fifth])
    assert earliest(4)(samples) == ([], [])


def test_too_few_captures_are_named_as_the_cause(people):
    with pytest.raises(SolegateError, match="Only 0 people have enough usable captures to enrol on 5"):
        Study(people, "plda", enrolled=5, folds=2).run()


def test_one_fold_can_be_tested_alone(people):
    study = Study(people, "plda", enrolled=3, folds=3, only_fold=3)
    (fold,), (training,) = study.run(), study.models
    assert list(fold.guests) == list(people)[2::3]
    assert {sample.row.subject for sample in training} == set(people) - set(fold.guests)
    with pytest.raises(SolegateError, match="no fold 4"):
        replace(study, only_fold=4).run()
