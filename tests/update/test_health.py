from types import SimpleNamespace

import pytest

from solegate.errors import SolegateError
from solegate.update import health
from solegate.update.health import Proof, ServiceHealth

WELL, DEAF = ServiceHealth(7, "2", frozenset({"mat", "broker"})), ServiceHealth(7, "2", frozenset({"broker"}))


@pytest.fixture
def prove(monkeypatch):
    """Give the proof a health for each second, and return how many it took."""
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now, sleep=lambda s: setattr(clock, "now", clock.now + s))
    monkeypatch.setattr(health, "time", clock)

    def run(seconds):
        Proof().demand(lambda: seconds[clock.now], "2", frozenset({"mat"}))
        return clock.now

    return run


def test_a_slow_part_is_waited_for_and_must_then_stay_well(prove):
    assert prove([DEAF] * 50 + [WELL] * 10 + [DEAF] + [WELL] * 99) == 90


@pytest.mark.parametrize(
    ("seconds", "cause"),
    [
        ([WELL] * 29 + [None], "crashed or hung"),
        ([WELL] * 29 + [ServiceHealth(8, "2", WELL.working)], "crashed or hung"),
        ([WELL, DEAF] * 75, "do not now: mat"),
        ([ServiceHealth(7, "1", WELL.working)], "another release"),
    ],
)
def test_no_proof(prove, seconds, cause):
    with pytest.raises(SolegateError, match=cause):
        prove(seconds)
