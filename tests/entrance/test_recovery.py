"""A fault ends when the part has worked, and not because it has merely stopped complaining."""

import time
from types import SimpleNamespace

import pytest

from solegate.entrance import mats, scans
from solegate.entrance.scans import Scans
from solegate.mat.stream import Gap
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Loop
from solegate.sole.scanner import ScannerFault


class Bench:
    """`Scans` on a scanner that hangs in the steps that are named."""

    def __init__(self):
        self.hangs, self.events, self.loop = set(), [], Loop()
        steps = {name: lambda *_, name=name: self._step(name) for name in ("check", "quick", "fine")}
        faults = Faults(SimpleNamespace(event=lambda kind, **_: self.events.append(kind)))
        self.scans = Scans(SimpleNamespace(**steps), True, self.loop, faults)

    def _step(self, name):
        if name in self.hangs:
            raise ScannerFault("The scanner did not finish.")

    def after(self, start):
        start()
        self.loop.run(lambda: self.loop.is_idle, lambda: None, print)
        return self.events

    def scan(self):
        return self.after(lambda: self.scans.for_enrolment(lambda _: None))


@pytest.fixture
def bench(monkeypatch):
    for name in ("find_soles", "ball_area", "with_ball", "pack_soles"):
        monkeypatch.setattr(scans, name, lambda *_: [])
    return Bench()


@pytest.mark.parametrize("step", ["quick", "fine"])
def test_a_scanner_that_answers_but_hangs_in_a_scan_stays_faulty_until_that_scan_works(bench, step):
    bench.hangs = {step}
    for _ in range(2):
        bench.scan()
        assert bench.after(bench.scans.check_if_faulty) == ["scanner_fault"]
    bench.hangs = set()
    assert bench.after(bench.scans.check_if_faulty) == ["scanner_fault"]
    assert bench.scan() == ["scanner_fault", "recovered"]


def test_a_scanner_that_was_only_absent_recovers_when_it_is_found(bench):
    bench.hangs = {"check"}
    bench.after(bench.scans.check)
    bench.hangs = set()
    assert bench.after(bench.scans.check_if_faulty) == ["scanner_fault", "recovered"]


def test_a_mat_recovers_by_samples_and_not_by_silence(spa, monkeypatch):
    monkeypatch.setattr(mats, "STEADY_S", 0)
    door = spa.start("door-1", model=None)
    door.mat.play(Gap("The bridge was reset.", 0.01))
    time.sleep(1.3)  # housekeeping comes by each second
    assert "mat" in door.faults
    door.pause(0.1)
    assert "mat" not in door.faults
    assert len(door.events("recovered")) == 1
