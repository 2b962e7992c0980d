import pytest

from solegate.errors import SolegateError
from solegate.models.folder import check_test_cases, read_model, write_model
from solegate.models.sole import SoleModel
from solegate_tools.training.sole import train_sole
from tests.support.soles import COHORT, part, soles


def test_a_handful_of_people_make_a_model(tmp_path):
    write_model(tmp_path, {"sole": part()})
    check_test_cases(tmp_path)
    model = SoleModel(read_model(tmp_path))
    assert model.subjects == tuple(f"p{person}" for person in COHORT)
    assert model.simulated
    assert model.calibration.measured_rarity == 0.52  # ten pairs of people, by the rule of three
    assert model.calibration.share_admitted(3.15) == 1


@pytest.mark.parametrize(("people", "takes"), [(0, 2), (3, 2), (5, 1)])
def test_too_few_people_or_scans_are_refused(people, takes):
    with pytest.raises(SolegateError, match="at least 4 people, with two scans"):
        train_sole({str(person): [soles(person, take) for take in range(takes)] for person in COHORT[:people]}, True)


def test_one_person_under_many_names_is_refused():
    with pytest.raises(SolegateError, match="cannot be told apart"):
        train_sole({name: [soles(10, 0), soles(10, 1)] for name in "abcd"}, True)


def test_a_large_cohort_is_paired_within_panels(monkeypatch):
    monkeypatch.setattr("solegate_tools.training.sole.PANEL", 3)
    scans = {str(person): [soles(person, 0), soles(person, 1)] for person in COHORT}
    calibration = train_sole(scans, True).details["calibration"]
    assert calibration["measured_rarity"] == 0.12  # three pairs in one panel and one in the other
