from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVC

from solegate.errors import SolegateError
from solegate.mat.paper import stride_features
from solegate.models.folder import ModelFolder
from solegate.models.mat import MatModel
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.training import svm
from solegate_tools.training.mat import train_mat


def walked(people, count, door_seed=0):
    door = Doorway(door_seed)
    return {f"p{seed}": [door.stride(Walker(seed)) for _ in range(count)] for seed in range(people)}


@pytest.fixture(scope="module")
def cohort():
    return walked(6, 25)


@pytest.fixture(scope="module")
def model(cohort):
    return MatModel(ModelFolder(Path(), "", {"mat": train_mat(cohort, "svm", simulated=True)}))


def test_the_graph_answers_as_scikit_learn_does_on_282_features(cohort, model):
    features = np.array([stride_features(stride) for strides in cohort.values() for stride in strides])
    project, probe = svm.fit_projection(features), Doorway(1).stride(Walker(2))
    assert project(features).shape == (150, 282)
    machine = SVC(C=svm.PENALTY, gamma=svm.GAMMA, class_weight="balanced")
    expected = [
        machine.fit(project(features), np.arange(150) // 25 == n).decision_function(
            project(stride_features(probe)[None])
        )
        for n in range(6)
    ]
    assert model.describe(probe) == pytest.approx(np.ravel(expected), abs=5e-3)


def test_later_strides_on_another_mat_name_their_walker(cohort, model):
    names = ["p4", "p0", "p5", "p2"]
    templates = np.array([model.template(cohort[name][:1], ["a label", name]) for name in names])
    later = walked(6, 10, door_seed=1)
    named = [
        names[model.compare([model.describe(stride)], templates).score.argmax()] == name
        for name in names
        for stride in later[name]
    ]
    assert np.mean(named) > 0.7


def test_a_guest_with_no_svm_is_told_to_retrain(cohort, model):
    with pytest.raises(SolegateError, match="retrain"):
        model.template(cohort["p0"], ["a newcomer"])


def test_calibration_sees_no_stride_that_its_svm_was_fitted_to():
    """If one person's strides are dealt out under six names, only a leak could tell those names apart."""
    (strides,) = walked(1, 120).values()
    trained = svm.train_svm({str(n): strides[n::6] for n in range(6)})
    assert np.mean(trained.single.genuine[:, None] > trained.single.impostor) == pytest.approx(0.5, abs=0.12)
    assert trained.single.pairs == 14


def test_the_smallest_group_trains_and_a_smaller_one_is_refused():
    assert train_mat(walked(3, 3) | {"brief": walked(4, 1)["p3"]}, "svm", True).subjects == ("p0", "p1", "p2", "brief")
    with pytest.raises(SolegateError, match="needs 3 people"):
        svm.train_svm(walked(2, 9))


def test_copies_of_one_stride_are_refused(cohort):
    with pytest.raises(SolegateError, match="the same"):
        svm.train_svm(dict.fromkeys("abc", cohort["p0"][:1] * 3))


def test_a_cohort_of_several_panels_keeps_each_svm_under_its_own_name(cohort, monkeypatch):
    monkeypatch.setattr(svm, "PANEL", 3)
    monkeypatch.setattr(svm, "MAX_STRIDES", 75)
    uneven = {name: strides[number:] for number, (name, strides) in enumerate(cohort.items())}
    model = MatModel(ModelFolder(Path(), "", {"mat": train_mat(uneven, "svm", simulated=True)}))
    answers = [np.mean([model.describe(stride) for stride in strides], axis=0) for strides in uneven.values()]
    assert np.argmax(answers, axis=1).tolist() == list(range(6))
