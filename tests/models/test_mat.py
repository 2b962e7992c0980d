from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from solegate.access.risk import Risks
from solegate.errors import PoorCapture, SolegateError
from solegate.evidence import Evidence
from solegate.mat.geometry import Geometry
from solegate.mat.stride import Step, Stride
from solegate.models.folder import ModelFolder, check_test_cases, read_model, write_model
from solegate.models.mat import MatModel
from solegate.recognition.calibrated import CalibratedGallery
from solegate.recognition.looks import look_at_stride
from solegate.recognition.recognisers import StrideRecogniser
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from tests.support.gate import Door
from tests.support.walkers import loaded, trained_part

GUESTS = [Walker(seed) for seed in range(1000, 1040)]
OWN = np.eye(len(GUESTS), dtype=bool)
CLAIM = Risks().needed_with_claim()


@pytest.fixture(scope="module")
def model():
    return loaded(trained_part())


@pytest.fixture(scope="module")
def templates(model):
    reception = Doorway(1)
    return np.array([model.template([reception.stride(guest) for _ in range(5)], []) for guest in GUESTS])


def walk(seed, pace=1.0):
    door = Doorway(seed)
    return [door.stride(guest, pace) for guest in GUESTS]


def rarities(model, templates, *walks):
    attempts = zip(*walks, strict=True)
    return np.array([model.compare(list(map(model.describe, strides)), templates).rarity for strides in attempts])


def changed(stride, change):
    return Stride(*(Step(change(step.force_n).astype(np.float32)) for step in stride.steps), stride.geometry)


@pytest.mark.parametrize(("pace", "admitted"), [(1, 0.9), (0.85, 0.75), (1.15, 0.75)])
def test_new_guests_pass_and_impostors_do_not(model, templates, pace, admitted):
    passed = np.array([rarities(model, templates, walk(seed, pace)) >= CLAIM for seed in range(2, 5)])
    assert passed[:, OWN].mean() >= admitted
    assert passed[:, ~OWN].mean() <= 0.002


def test_rarity_says_how_often_impostors_score_so(model, templates):
    for walks in ([walk(2)], [walk(2), walk(3)]):
        assert 0.03 < np.mean(rarities(model, templates, *walks)[~OWN] >= 1) < 0.2


def test_two_strides_say_more_than_one(model, templates):
    one, two = rarities(model, templates, walk(2)), rarities(model, templates, walk(2), walk(3))
    assert np.mean(two[OWN] > one[OWN]) > 0.7
    assert model.share_admitted(5, strides=2) > model.share_admitted(5)


def test_a_stranger_cannot_ride_on_a_guests_refused_stride(model, templates):
    probes, keys = [model.describe(stride) for stride in walk(2)], [str(n) for n in range(len(GUESTS))]
    gallery = CalibratedGallery(StrideRecogniser(model))
    nothing, opened = Evidence(*np.zeros((2, len(keys)), np.float32)), []
    for key, template in zip(keys, templates, strict=True):
        gallery.put(key, template)
    for guest, stranger in np.argwhere(~OWN):
        door = Door(keys)
        door.claim(keys[guest], 0)
        door.walk(replace(look_at_stride(model, probes[guest], gallery, 0), evidence=nothing), 0)
        decision = door.walk(look_at_stride(model, probes[stranger], gallery, 0), 1).decision
        opened.append(decision.answer == "accept" and decision.guest == keys[guest])
    assert np.mean(opened) <= 0.002


def test_either_foot_may_lead(model):
    for stride in walk(2):
        swapped = replace(stride, first=stride.second, second=stride.first)
        assert model.describe(swapped) == pytest.approx(model.describe(stride), abs=1e-4)


def test_a_score_depends_on_no_other_guest(model, templates):
    probe = [model.describe(walk(2)[0])]
    assert model.compare(probe, templates[3:4]).score == pytest.approx(model.compare(probe, templates).score[3], 1e-4)
    assert len(model.compare(probe, np.empty((0, 0), np.float32)).rarity) == 0


def test_the_left_foot_is_scored_first(model, templates):
    class Limping:
        def stride(self, rng, pace):
            return GUESTS[0].stride(rng)[0], GUESTS[1].stride(rng)[1]

    probe = model.describe(Doorway(2).stride(Limping()))
    feet = model.compare_feet(probe, templates)
    assert list(feet.argmax(axis=1)) == [0, 1]
    assert feet.sum(axis=0) == pytest.approx(model.compare([probe], templates).score)


def test_one_odd_stride_counts_for_less_in_an_enrolment(model):
    door = Doorway(1)
    own, odd = [door.stride(GUESTS[0]) for _ in range(4)], door.stride(GUESTS[1])
    templates = np.array([model.template(strides, []) for strides in (own, [*own, odd], [odd])])
    clean, spoilt, wrong = np.exp(-model.compare([model.describe(odd)], templates).score / 2)  # squared distances
    assert spoilt > 0.82**2 * clean + (1 - 0.82**2) * wrong  # a plain mean moves a fifth of the way


def test_strides_are_described_alike_together_and_alone(model):
    strides = walk(2)[:5]
    junk = changed(strides[0], JUNK["noise"])
    first, second = model.describe_usable([[strides[0], junk, strides[1]], strides[2:]])
    np.testing.assert_allclose([*first, *second], [model.describe(stride) for stride in strides], atol=1e-4)
    assert len(first) == 2


JUNK = {
    "nothing": lambda force: 0 * force,
    "noise": lambda force: 8 * np.random.default_rng(0).random(force.shape),
    "toes first": lambda force: force[::-1],
    "a stamp": lambda force: force.mean(axis=0) + 0 * force,
    "one frame": lambda force: force[20:21],
    "a tonne": lambda force: 15 * force,
    "a feather": lambda force: force / 50,
}


@pytest.mark.parametrize("kind", JUNK)
def test_junk_is_refused_or_like_nobody(model, templates, kind):
    for stride in walk(2):
        try:
            assert rarities(model, templates, [changed(stride, JUNK[kind])]).max() < 2
        except PoorCapture as error:
            assert error.reason == "unfamiliar"


def test_junk_is_left_out_of_an_enrolment(model):
    good = walk(2)[0]
    junk = changed(good, JUNK["noise"])
    assert np.array_equal(model.template([junk, good], []), model.template([good], []))
    with pytest.raises(PoorCapture, match="Enrol them again"):
        model.template([junk], [])


def test_a_stride_from_another_mat_is_named_so(model):
    stride = walk(2)[0]
    with pytest.raises(SolegateError, match=r"model is for another mat \(pitch_mm 39.0, not 45"):
        model.template([replace(stride, geometry=Geometry(pitch_mm=45))], [])
    resampled = replace(stride, geometry=Geometry(rate_hz=800, counts_per_newton_per_s=0.1))
    assert np.array_equal(model.describe(resampled), model.describe(stride))


def test_a_model_is_the_same_from_its_folder(model, templates, tmp_path):
    write_model(tmp_path, {"mat": trained_part()})
    check_test_cases(tmp_path)
    again = MatModel(read_model(tmp_path))
    assert np.array_equal(rarities(again, templates, walk(2)), rarities(model, templates, walk(2)))


def test_a_model_that_states_its_features_turns_an_older_program_away(tmp_path, monkeypatch):
    write_model(tmp_path, {"mat": trained_part()})
    monkeypatch.setattr("solegate.models.folder.FORMAT", 1)
    with pytest.raises(SolegateError, match="for a newer Solegate"):
        read_model(tmp_path)


def test_a_folder_without_a_usable_mat_part_is_refused():
    with pytest.raises(SolegateError, match="knows no strides"):
        MatModel(ModelFolder(Path("model"), "", {}))
    for damage in ({"files": {}}, {"details": {"method": "plda"}}):
        with pytest.raises(SolegateError, match="Train it again"):
            loaded(replace(trained_part(), **damage))
