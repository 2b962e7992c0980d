"""What counts as better, on invented people."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from solegate.access.risk import Risks
from solegate.evidence import Evidence
from solegate.models.folder import ModelFolder
from solegate.recognition.recognisers import Recognisers
from solegate_tools.dataset.captures import Capture
from solegate_tools.dataset.cohort import Sample, train_parts
from solegate_tools.dataset.manifest import Row
from solegate_tools.evaluation.scoring import Scores
from solegate_tools.improve import trial
from solegate_tools.improve.candidate import Material, make_candidate
from solegate_tools.improve.cohort import MOST_JUDGES, choose_judges, is_held_out
from solegate_tools.improve.comparison import Finding, compare
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker


@cache
def walks(seed, label=None):
    door, row = Doorway(seed), Row(label or f"key-{seed}", Path())
    return [Sample(row, "", Capture((door.stride(Walker(seed)),))) for _ in range(7)]


def people(seeds):
    return [sample for seed in seeds for sample in walks(seed)]


@cache
def model_of(seeds):
    return ModelFolder(Path("model"), "running", train_parts(people(seeds), "plda"))


def material(site, running=None, **changes):
    return replace(Material(people(site), [], [running] if running else [], {}, set(), 50), **changes)


def test_a_model_of_few_people_is_beaten_on_people_whom_neither_has_seen():
    candidate = make_candidate(material(range(48), model_of(range(6))), Risks())
    judges = choose_judges([f"key-{seed}" for seed in range(48)], {f"key-{seed}" for seed in range(6)})
    assert (candidate.reason, candidate.judges) == (Finding.ADMITS_MORE, 16)
    assert not set(judges) & {*candidate.part.subjects, *model_of(range(6)).parts["mat"].subjects}
    assert not any(map(is_held_out, candidate.part.subjects))


def test_the_same_model_with_a_looser_tail_is_no_better(monkeypatch):
    model = Recognisers(model_of(range(12)))
    judges = {f"key-{seed}": [sample.capture for sample in walks(seed)] for seed in range(20, 44)}
    score = trial._score

    def with_tail(steepness):
        def changed(door, probe):
            scores = score(door, probe)
            return replace(scores, evidence=Evidence(scores.evidence.score, scores.evidence.rarity * steepness))

        monkeypatch.setattr(trial, "_score", changed)
        return trial.Trial(model, judges, 50, lenient)

    lenient = Risks(impostor_percent=10, stranger_percent=10)  # so that the intruders do not decide
    comparison = compare(with_tail(0.3), with_tail(1), lenient)
    assert comparison.new.as_guest.mean() > comparison.running.as_guest.mean() + 0.2
    assert not comparison.is_better


def test_a_model_that_has_seen_everyone_stays_even_if_it_knows_them_by_name():
    part = model_of(range(6)).parts["mat"]
    named = ModelFolder(Path(), "running", {"mat": replace(part, subjects=tuple(f"Name {n}" for n in range(30)))})
    candidate = make_candidate(material(range(30), named, names={f"key-{n}": f"Name {n}" for n in range(30)}), Risks())
    assert candidate.part is None and "has not seen" in candidate.reason


def test_a_withdrawal_needs_no_better_model_and_reaches_the_base_cohort_too():
    withdrawal = material(range(1, 6), model_of(range(6)), base=people([0, *range(50, 56)]), gone={"key-0"})
    candidate = make_candidate(withdrawal, Risks())
    assert "key-0" not in candidate.part.subjects and "key-50" in candidate.part.subjects
    assert "too few judges to compare" in candidate.reason


def test_too_few_people_make_no_model():
    assert make_candidate(material(range(5)), Risks()).part is None


def test_the_same_fifth_is_held_out_as_the_site_grows():
    keys = [f"{number:032x}" for number in range(5000)]
    assert 900 < sum(map(is_held_out, keys)) < 1100
    assert set(choose_judges(keys[:500], set())) <= set(choose_judges(keys[:1000], set()))
    assert len(choose_judges(keys, set())) == MOST_JUDGES


@pytest.fixture
def invented_trial(monkeypatch):
    """A trial of a model whose scores are drawn: guests around a rarity, and others as calibrated, or looser."""

    def run(guests_rarity, looser_by=0.0, seed=0, judges=60):
        rng = np.random.default_rng(seed)
        own_rarity = guests_rarity + rng.normal(0, 1, judges)

        def score(door, walker):
            others = rng.exponential(1 / np.log(10), len(door)).clip(max=3)  # none passes by luck
            rarity = np.where(np.array(door) == walker, own_rarity[int(walker)] + rng.normal(), others) + looser_by
            return Scores(door, Evidence(rarity, rarity))

        monkeypatch.setattr(trial, "_door", lambda _, enrolments: list(enrolments))
        monkeypatch.setattr(trial, "_score", score)
        return trial.Trial(None, {str(number): [str(number)] * 10 for number in range(judges)}, 400, Risks())

    return run


@pytest.mark.parametrize(
    ("running", "new", "finding"),
    [
        ((4,), (6,), Finding.ADMITS_MORE),
        ((6,), (4,), Finding.NO_BETTER),
        ((5, -1), (5, 0), Finding.NO_BETTER),  # only its thresholds are lower, though within the risk
        ((4,), (8, 1.5), Finding.UNSAFE),
        ((5, 1.5), (5,), Finding.SAFER),
        ((5, 1.5), (0,), Finding.NO_BETTER),  # it is safe because it knows nobody
    ],
)
def test_admissions_are_not_bought_with_intruders(invented_trial, running, new, finding):
    assert compare(invented_trial(*running), invented_trial(*new), Risks()).finding == finding


def test_luck_seldom_passes_for_a_gain(invented_trial):
    trials = [invented_trial(4.5, seed=seed, judges=12) for seed in range(120)]
    comparisons = [compare(*trials[n : n + 2], Risks()) for n in range(0, len(trials), 2)]
    assert sum(each.new.as_guest.mean() > each.running.as_guest.mean() for each in comparisons) > 20
    assert sum(each.is_better for each in comparisons) <= 4
