import pytest

from solegate.config import load_config
from solegate.recognition.recognisers import Recognisers
from solegate.roster.guest import Wristband
from solegate.roster.passes import Pass
from solegate.runtime.clock import SystemTime
from solegate.runtime.loop import Loop
from solegate.wiring.core import open_core

KEY, OTHER = "a" * 32, "a" * 31 + "b"


@pytest.fixture
def core(tmp_path):
    (tmp_path / "unit.toml").write_text('site = "spa"\nunit = "door"')
    with open_core(load_config(tmp_path / "unit.toml"), Recognisers(), SystemTime(), Loop(), 0) as core:
        core.writer.change(KEY, {"name": "Ann", "passes": ()}, "desk")
        yield core


def test_changes_in_one_transaction_are_all_kept_and_all_spread(core):
    spread = []
    core.writer.made_here.subscribe(spread.append)
    with core.store.transaction():
        core.writer.change(KEY, {"wristband": Wristband("AAAA")}, "desk")
        core.writer.change(KEY, {"passes": (Pass(),)}, "desk")
        core.writer.change(OTHER, {"name": "Bo"}, "desk")
        assert not spread
    ann = core.roster.guest(KEY)
    assert (ann.wristband, ann.passes, spread) == (Wristband("AAAA"), (Pass(),), [{KEY, OTHER}])
    assert ann.record in list(core.store.guests.records())


def test_a_transaction_that_fails_leaves_the_roster_as_it_was(core):
    before, digest, heard = list(core.roster), core.roster.digest("aa"), []
    core.writer.changed.subscribe(lambda key, _: heard.append(key))
    with pytest.raises(ZeroDivisionError), core.store.transaction():
        core.writer.change(OTHER, {"name": "Bo", "wristband": Wristband("AAAA")}, "desk")
        core.writer.erase(core.writer.change(KEY, {"name": "Cy"}, "desk"), "desk")
        raise ZeroDivisionError
    assert (list(core.roster), core.roster.digest("aa"), core.roster.wearers("AAAA"), heard) == (before, digest, [], [])
    core.writer.change(KEY, {"name": "Dee"}, "desk")
    assert heard == [KEY]
