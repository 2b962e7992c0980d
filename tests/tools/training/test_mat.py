import os

import numpy as np
import pytest

from solegate.access.risk import Risks
from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.mat.prints import prints_of
from solegate.mat.stride import Stride
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from solegate_tools.training import held_out, subjects
from solegate_tools.training.discriminant import Person
from solegate_tools.training.mat import train_mat
from solegate_tools.training.plda import FEATURES
from solegate_tools.training.sides import lean_of, left_leads
from tests.support.walkers import cohort, loaded, trained_part


def test_the_smallest_cohort_trains_the_same_twice_and_promises_little():
    first, second = (train_mat(cohort(6, 3), "plda", simulated=True) for _ in range(2))
    assert first == second
    assert loaded(first).share_admitted(Risks().needed_among(400)) < 0.1


def test_a_model_does_not_grow_with_its_cohort():
    small = train_mat(cohort(6, 3), "plda", simulated=True)
    assert list(map(len, small.files.values())) == list(map(len, trained_part().files.values()))


@pytest.mark.parametrize("geometry", [Geometry().thinned(30), Geometry().denser(1.5)])
def test_any_mat_can_be_trained_for(geometry):
    door = Doorway(0, geometry)
    strides = {str(seed): [door.stride(Walker(seed)) for _ in range(8)] for seed in range(12)}
    model = loaded(train_mat(strides, "plda", simulated=True))
    templates = np.array([model.template(own, []) for own in strides.values()])
    named = [model.compare([model.describe(door.stride(Walker(n)))], templates).score.argmax() for n in range(12)]
    assert np.mean(named == np.arange(12)) > 0.7


def test_left_is_told_from_right_without_labels():
    class LightOnTheLeft(Walker):
        def stride(self, rng, pace):
            left, right = super().stride(rng)
            return left.scaled(0.4), right

    door = Doorway(0)
    steps = [step for seed in range(40) for step in door.stride(LightOnTheLeft(seed)).steps]
    strides = FEATURES.measure(prints_of(steps, Geometry())).reshape(-1, 2, FEATURES.width)
    assert (
        np.mean(left_leads(lean_of(strides, FEATURES)) == (strides[:, 0].sum(axis=1) < strides[:, 1].sum(axis=1)))
        > 0.95
    )


def test_guests_who_were_trained_on_are_known_as_well_as_newcomers():
    people, door = cohort(36, 5), Doorway(3)
    model = loaded(train_mat(people, "plda", simulated=True))

    def own_rarity(seed, enrolled):
        probes = [model.describe(door.stride(Walker(seed))) for _ in range(3)]
        return np.mean([model.compare([probe], model.template(enrolled, [])[None]).rarity for probe in probes])

    trained_on = np.median([own_rarity(seed, people[f"p{seed}"]) for seed in range(36)])
    newcomers = np.median([own_rarity(n, [Doorway(0).stride(Walker(n)) for _ in range(5)]) for n in range(50, 86)])
    assert trained_on > 0.8 * newcomers


def test_people_with_too_few_strides_do_not_count():
    with pytest.raises(SolegateError, match="Only 5 people have 3 good strides"):
        train_mat(cohort(9, 2) | cohort(5, 3), "plda", simulated=True)


def test_one_recording_listed_again_and_again_is_refused():
    with pytest.raises(SolegateError, match="List each recording once"):
        train_mat({name: own * 3 for name, own in cohort(6, 1).items()}, "plda", simulated=True)


def test_strides_from_two_kinds_of_mat_are_refused():
    strides = cohort(6, 3)
    strides["p0"][0] = Stride(*strides["p0"][0].steps, Geometry(pitch_mm=45))
    with pytest.raises(SolegateError, match="different geometries"):
        train_mat(strides, "plda", simulated=True)


def test_a_model_does_not_depend_on_the_number_of_cores(monkeypatch):
    monkeypatch.setattr(subjects, "BATCH", 2)
    parts = []
    for cores in ({0}, {0, 1, 2}):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, cores=cores: cores)
        parts.append(train_mat(cohort(7, 3), "plda", simulated=True))
    assert parts[0] == parts[1]


def test_in_a_large_cohort_each_person_meets_a_bounded_number_of_others(monkeypatch):
    monkeypatch.setattr(held_out, "MOST_RIVALS", 2)
    rng = np.random.default_rng(0)
    centres, steps = rng.normal(0, 3, (72, 1, 1, 2, 8)), rng.normal(size=(72, 2, 4, 2, 8))
    people = [Person(own[:1].astype("f4"), own[1].astype("f4") - own[0].astype("f4")) for own in centres + steps]
    single, joint = held_out.held_out_trials(held_out.into_groups(people), damping=0.1)
    assert single.pairs == joint.pairs == 72 * 11 * 2 // 2  # two of each other group
    assert (len(single.impostor), len(joint.impostor)) == (2 * 4 * single.pairs, 2 * 3 * single.pairs)
    assert single.genuine.min() > np.median(single.impostor)
