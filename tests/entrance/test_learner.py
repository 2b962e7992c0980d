"""The learner, the store and the galleries of one unit, on its real loop."""

from contextlib import contextmanager

import numpy as np
import pytest

from solegate.config import load_config
from solegate.entrance.learner import Learner
from solegate.mat.stride import Stride
from solegate.recognition import growth
from solegate.recognition.recognisers import Recognisers, load_recognisers
from solegate.recognition.templates import TemplateKeeper
from solegate.roster.guest import Consent, Enrolment
from solegate.roster.passes import Pass
from solegate.runtime.clock import SystemTime
from solegate.runtime.loop import Loop
from solegate.service import prepare_model
from solegate.store.store import FILE
from solegate.wiring.core import open_core
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker
from tests.support.spa import strides_of
from tests.support.walkers import loaded, trained_part

ANN, BO = "a" * 32, "b" * 32
PEOPLE = {ANN: 1, BO: 2}
YES, NO = Consent(True, "2027-01-01T00:00:00.000Z", "desk"), Consent(False, "2027-01-02T00:00:00.000Z", "desk")


class Unit:
    def __init__(self, core, doorway):
        self.core, self.doorway, self.store = core, doorway, core.store
        self.learner = Learner(core.recognition, core.roster, core.store, core.config.risk, core.loop)

    @property
    def keeper(self):
        return self.core.recognition.keepers["mat"]

    def change(self, key, **changes):
        self.core.writer.change(key, changes, "desk", {"mat": strides_of(PEOPLE[key])})

    def admit(self, *keys):
        for key in keys:
            self.learner.on_admitted(key, [self.doorway.stride(Walker(PEOPLE[key]))], None)

    def settle(self, until=lambda: False):
        def is_over():
            assert all(key in self.keeper.gallery for key in present)
            return until() or self.core.loop.is_idle

        present = list(self.keeper.gallery.keys)
        self.core.loop.run(is_over, lambda: None, pytest.fail)

    def learnt(self, key):
        learning = self.store.learnt.of(self.core.roster.guest(key))
        return [each.capture for each in learning.strides] if learning else []

    def rows(self):
        tables = ("learning", "learnt_strides", "grown_templates")
        return [self.store.database.value(f"SELECT count(*) FROM {table}") for table in tables]

    def is_true_to_the_store(self, keeper=None):
        keeper = keeper or self.keeper
        strides = (map(Stride.from_bytes, strides_of(PEOPLE[key]) + self.learnt(key)) for key in keeper.gallery.keys)
        model = keeper.recogniser.model
        expected = np.array([model.template(list(each), []) for each in strides])
        probe = [model.describe(Stride.from_bytes(strides_of(PEOPLE[ANN])[0]))]
        scores = (model.compare(probe, each).score for each in (keeper.gallery.templates, expected))
        return len(expected) == len(PEOPLE) and np.allclose(*scores, atol=1e-3)


@pytest.fixture(autouse=True)
def _every_visit_teaches(monkeypatch):
    """The rule has its own tests. These must not hang on which strides it happens to take."""
    monkeypatch.setattr(growth, "SURER", -1)
    monkeypatch.setattr(growth, "MOST_LOSS", np.inf)
    monkeypatch.setattr(growth, "MOST_FAVOUR", np.inf)


@pytest.fixture
def config(tmp_path, spa_model):
    settings = f'site = "spa"\nunit = "door"\nmodel = "{spa_model}"\n[mat]\nsource = "replay"\npath = "staged"\n'
    (tmp_path / "unit.toml").write_text(settings)
    return load_config(tmp_path / "unit.toml")


@pytest.fixture
def start(config):
    """Of a unit at which Ann and Bo have enrolled, and agreed to learning."""

    @contextmanager
    def start(recognisers=None):
        with open_core(config, recognisers or load_recognisers(config), SystemTime(), Loop(), 0) as core:
            yield Unit(core, doorway)

    doorway = Doorway(3)
    with start() as unit:
        for key in PEOPLE:
            unit.change(key, name=key, passes=(Pass(),), recognition=YES, learning=YES, mat=Enrolment("first", 5, 0))
        unit.settle()
    return start


def another_model(config):
    recognisers = load_recognisers(config)
    recognisers.mat = loaded(trained_part())
    return recognisers


def test_a_queue_of_visits_grows_templates_that_outlast_a_restart_and_a_new_model(start, config, monkeypatch):
    with start() as unit:
        changes = []
        unit.core.writer.changed.subscribe(lambda key, _: changes.append(key))
        unit.admit(ANN, BO, ANN, ANN, BO, ANN)
        unit.settle()
        learnt = unit.learnt(ANN)
        assert len(learnt) >= 3 and unit.learnt(BO) and unit.is_true_to_the_store() and not changes
    with start(another_model(config)) as unit:
        assert unit.learnt(ANN) == learnt and unit.is_true_to_the_store()
    monkeypatch.delattr(TemplateKeeper, "_build")
    with start() as unit:
        assert unit.is_true_to_the_store()


def test_a_keeper_that_is_built_beside_the_running_one_misses_no_visit(start, config):
    with start() as unit:
        keepers = {"mat": unit.core.keeper_for(recognisers := another_model(config), "mat")}
        keepers["mat"].build_in_worker()
        unit.settle()
        unit.admit(ANN, ANN)
        unit.settle()
        assert unit.learnt(ANN) and keepers["mat"].is_complete
        unit.core.recognition.switch(recognisers, keepers)
        unit.settle()
        assert unit.is_true_to_the_store(keepers["mat"])


def test_what_prepare_built_is_not_used_once_it_is_out_of_date(start, config):
    with start(another_model(config)) as unit:
        unit.admit(ANN, BO, ANN, BO)
        unit.settle()
        stale = unit.store.learnt.revision(unit.core.roster.guest(ANN))
        assert prepare_model(config) == 2 and unit.rows()[2] == 4
        unit.admit(ANN, ANN)
        unit.change(BO, learning=NO)
        unit.settle()
        unit.store.templates.put_grown(ANN, stale, load_recognisers(config).mat.digest, b"finished too late")
    with start() as unit:
        assert unit.is_true_to_the_store() and not unit.learnt(BO)


ENDINGS = {
    "learning": lambda unit: unit.change(ANN, learning=NO),
    "a consent after an unseen withdrawal": lambda unit: unit.change(ANN, learning=NO._replace(given=True)),
    "recognition": lambda unit: unit.change(ANN, recognition=NO, mat=None),
    "a new enrolment": lambda unit: unit.change(ANN, mat=Enrolment("second", 5, 0)),
    "retention": lambda unit: unit.core.writer.drop_biometrics(unit.core.roster.guest(ANN)),
    "erasure": lambda unit: unit.core.writer.erase(unit.core.roster.guest(ANN), "desk"),
}


@pytest.mark.parametrize("under_way", ["learning", "building"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_what_was_learnt_is_destroyed_and_no_work_under_way_brings_it_back(start, config, ending, under_way):
    def on_disk():
        return b"".join(path.read_bytes() for path in config.state_dir.glob(f"{FILE}*"))

    with start() as unit:
        unit.admit(ANN, ANN)
        unit.settle()
        secret = unit.store.database.value("SELECT secret FROM learning_secrets")
        assert secret in on_disk() and unit.learnt(ANN)[0] not in on_disk()
        unit.admit(ANN, ANN, ANN)
        unit.settle(until=lambda: unit.learner._is_busy if under_way == "learning" else not unit.keeper.is_complete)
        assert not unit.core.loop.is_idle
        ENDINGS[ending](unit)
        unit.settle()
        assert unit.rows() == [0, 0, 0] and secret not in on_disk()
        if ending in ("recognition", "retention", "erasure"):
            assert unit.keeper.gallery.keys == [BO]
        else:
            assert unit.is_true_to_the_store()


def test_learning_goes_on_after_a_fault_of_the_store(start):
    with start() as unit:
        faults = []
        unit.store.database.run("PRAGMA query_only = ON")
        unit.admit(ANN, BO)
        unit.core.loop.run(lambda: unit.core.loop.is_idle, lambda: None, faults.append)
        unit.store.database.run("PRAGMA query_only = OFF")
        assert faults and unit.rows() == [0, 0, 0]
        unit.admit(ANN, ANN)
        unit.settle()
        assert unit.learnt(ANN) and unit.is_true_to_the_store()


def test_a_unit_with_no_model_still_honours_a_withdrawal(start):
    with start() as unit:
        unit.admit(ANN, ANN)
        unit.settle()
    with start(Recognisers()) as unit:
        assert unit.learnt(ANN)
        unit.change(ANN, learning=NO)
    with start() as unit:
        assert not unit.learnt(ANN) and unit.is_true_to_the_store()


def test_a_guest_whose_enrolment_the_model_cannot_read_holds_nobody_up(start):
    with start() as unit:
        unit.core.writer.change(ANN, {"mat": Enrolment("second", 1, 0)}, "desk", {"mat": [b"not a stride"]})
        unit.admit(ANN, BO, BO, BO)
        unit.settle()
        assert ANN in unit.keeper.unusable and not unit.learnt(ANN) and unit.learnt(BO)
