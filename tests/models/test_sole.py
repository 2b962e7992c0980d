from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from solegate.access.matching import first_look
from solegate.access.risk import Risks
from solegate.errors import SolegateError
from solegate.models.folder import ModelFolder
from solegate.models.sole import COLUMNS, MIN_SHORTLIST, SoleModel
from solegate.recognition.gallery import Snapshot
from solegate.recognition.looks import search_soles
from solegate.sole.sole import Sole
from solegate.sole.template import MATCHERS, Foot, from_template, last_creases, to_template
from tests.support import soles as invented
from tests.support.soles import sole, soles


@pytest.fixture(scope="module")
def model():
    return invented.model()


@pytest.fixture(scope="module")
def templates(model):
    return [model.template([Sole.from_bytes(sole(person).to_bytes())]) for person in (1, 2, 3)]


def test_a_guest_is_admitted_and_a_stranger_is_not(model, templates):
    for person, expected in ((2, [False, True, False]), (4, [False] * 3)):
        verify, identify = first_look(model.search(model.describe(soles(person, 1)), templates), Risks())
        assert verify.tolist() == identify.tolist() == expected


def test_every_column_is_there_and_minutiae_abstain_on_a_quick_scan(model, templates):
    _, columns = model.compare_fully(model.describe(soles(2, 1)), templates)
    assert tuple(columns) == COLUMNS
    assert np.isnan(columns.pop("minutiae")).all()
    assert {name: column.argmax() for name, column in columns.items()} == dict.fromkeys(columns, 1)
    assert not model.reads_ridges


def test_ridges_add_evidence():
    model = invented.model(dpi=300)
    template, (probe,) = model.template(soles(1, dpi=300)), soles(1, 1, dpi=300)
    quick, fine = (
        model.search(model.describe([each]), [template]).score for each in (replace(probe, ridges=b""), probe)
    )
    assert model.reads_ridges
    assert fine > quick + 10


def test_short_cuts_give_the_full_score(model, templates):
    probe = model.describe(soles(3, 1))
    crowd = templates[:2] * MIN_SHORTLIST + templates[2:]
    expected = model.compare_fully(probe, templates)[0].score[2]
    gallery, valid = Snapshot([str(n) for n in range(len(crowd))], np.array(crowd, object)), np.ones(len(crowd), bool)
    searched, claimed = (search_soles(model, probe, gallery, valid, claims) for claims in ([], gallery.keys[-1:]))
    assert searched.score[-1] == claimed.score[-1] == expected
    assert np.count_nonzero(searched.score) == 4
    assert np.count_nonzero(claimed.score) == 1
    lapsed = Snapshot(gallery.keys[:9], np.array(crowd[-1:] * 9, object))
    assert search_soles(model, probe, lapsed, np.arange(9) == 0, []).score[0] == expected, "nobody crowds her out"


def test_either_foot_of_a_pair_will_do_but_not_one_that_was_never_enrolled(model, templates):
    pair, left = model.template(soles(1, feet="both")), model.describe(soles(1, 1, feet="left"))
    evidence, columns = model.compare_fully(left, [pair, templates[0]])
    assert evidence.rarity[0] > 5
    assert evidence.rarity[1] == 0
    assert np.isnan(columns["creases"][1])
    assert model.search(model.describe(soles(1, feet="both")), templates).rarity[0] > 5


def test_a_second_enrolled_scan_gives_an_impostor_no_second_try(model):
    probe = model.describe(soles(1, 1))
    once, twice, many = (model.template([sole(1)] * count) for count in (1, 2, 9))
    assert many == twice
    assert np.diff(model.search(probe, [once, twice]).rarity) == pytest.approx(-np.log10(2), abs=1e-4)


def test_a_look_alike_with_other_skin_stays_out(model):
    mask = sole(1).mask
    twin = replace(sole(1), pixels=np.where(mask[::-1] & mask, sole(1).pixels[::-1], 130 * mask).astype(np.uint8))
    evidence, columns = model.compare_fully(model.describe([twin]), [model.template(soles(1))])
    assert columns["shape"] > model.scales["shape"].genuine_mean
    assert not first_look(evidence, Risks())[0].any()


def test_a_template_keeps_every_scan_and_shows_the_last_creases_of_each_side():
    def foot(side, take):
        return Foot(side, {name: f"{side[0]}{take}{name}".encode()[:4] for name in MATCHERS})

    for feet in ([foot("left", 0), foot("left", 1), foot("right", 0)], [foot("left", 1)]):
        template, sketch_size = to_template(feet), 16
        assert from_template(template, sketch_size) == feet
        assert last_creases(template, sketch_size, "left") == b"l1cr"
    assert last_creases(template, sketch_size, "right") == b""


def test_no_guests(model):
    probe = model.describe(soles(1))
    evidence, columns = model.compare_fully(probe, [])
    assert len(model.search(probe, []).rarity) == len(evidence.score) == len(columns["paper_sum"]) == 0


def test_a_model_without_soles_or_of_other_matchers_says_so():
    with pytest.raises(SolegateError, match="knows no soles"):
        SoleModel(ModelFolder(Path("model"), "test", {}))
    other = replace(invented.part(), details={**invented.part().details, "features": 0})
    with pytest.raises(SolegateError, match="another version"):
        SoleModel(ModelFolder(Path("model"), "test", {"sole": other}))
