"""Many guests arriving at a unit at once."""

import pytest

from solegate.config import load_config
from solegate.recognition import calibrator
from solegate.recognition.recognisers import load_recognisers
from solegate.recognition.templates import BATCH
from solegate.roster.guest import Consent, Enrolment
from solegate.runtime.clock import SystemTime
from solegate.runtime.loop import Loop
from solegate.wiring.core import open_core
from tests.support.spa import strides_of

YES = Consent(True, "2027-01-01T00:00:00.000Z", "desk")
KEYS = [f"{number + 1:032x}" for number in range(2 * BATCH["mat"] + 5)]


@pytest.fixture
def core(tmp_path, spa_model):
    settings = f'site = "spa"\nunit = "door"\nmodel = "{spa_model}"\n[mat]\nsource = "replay"\npath = "staged"\n'
    (tmp_path / "unit.toml").write_text(settings)
    config = load_config(tmp_path / "unit.toml")
    with open_core(config, load_recognisers(config), SystemTime(), Loop(), 0) as core:
        yield core


def enrol(core, captures):
    with core.store.transaction():
        for key, own in captures.items():
            changes = {"name": key, "recognition": YES, "mat": Enrolment("first", len(own), 0)}
            core.writer.change(key, changes, "desk", {"mat": own})
    settle(core)
    return core.recognition.keepers["mat"]


def settle(core):
    core.loop.run(lambda: core.loop.is_idle, lambda: None, pytest.fail)


def test_each_guest_of_a_batch_gets_their_own_template_and_a_damaged_one_spoils_no_other(core):
    people = [strides_of(seed) for seed in range(7)]
    captures = {key: people[number % 7][: 3 + number % 3] for number, key in enumerate(KEYS)}
    keeper = enrol(core, captures | {KEYS[40]: [b"no stride"]})
    assert list(keeper.unusable) == [KEYS[40]]
    assert sorted(keeper.gallery.keys) == KEYS[:40] + KEYS[41:]
    for key, row in zip(keeper.gallery.keys, keeper.gallery.templates, strict=True):
        alone = keeper.recogniser.row(keeper.recogniser.template(captures[key], []))
        in_batch, by_itself = keeper.recogniser.rarity(captures[key][-1], [row, alone])
        assert in_batch == pytest.approx(by_itself, abs=0.01)


def test_a_flood_of_guests_is_no_news_and_is_tried_once_it_has_ended(core, monkeypatch):
    monkeypatch.setattr(calibrator, "ESTIMATED_RARITY", 0)
    twins, told = strides_of(1), []
    keeper = enrol(core, dict.fromkeys(KEYS, twins))
    keeper.gallery.found_lookalike.subscribe(lambda *pair: told.append(pair))
    for untried in (len(KEYS), 0):
        keeper.calibrator.tick()
        settle(core)
        assert keeper.gallery.untried == untried
    assert not told

    enrol(core, {"f" * 32: twins}).calibrator.tick()
    settle(core)
    assert [key for key, _ in told] == ["f" * 32]
