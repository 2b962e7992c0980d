import io
import os
import signal

import pytest

from solegate.errors import PoorCapture, SolegateError
from solegate_tools import parallel
from solegate_tools.parallel import each, track


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})


def test_closures_run_in_other_processes_and_results_keep_their_order(capfd):
    offset = 7
    results = each(lambda n: (n + offset, os.getpid()), range(200), "Adding")
    assert [value for value, _ in results] == list(range(7, 207))
    assert os.getpid() not in {pid for _, pid in results}
    assert capfd.readouterr() == ("", "")


def test_a_nested_call_stays_in_its_worker():
    def inner_pids(_):
        return set(each(lambda _: os.getpid(), range(3), "Inner")) - {os.getpid()}

    assert each(inner_pids, range(2), "Outer") == [set(), set()]


def test_an_error_arrives_whole():
    def fail(_):
        raise PoorCapture("sock", "Take the sock off.")

    with pytest.raises(PoorCapture, match="Take the sock off") as caught:
        each(fail, range(4), "Failing")
    assert caught.value.reason == "sock"


def test_a_killed_worker_is_reported():
    with pytest.raises(SolegateError, match="killed"):
        each(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(2), "Dying")


def test_nested_bars_show_together_on_a_terminal(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", screen := Terminal())
    parallel._bars.cache_clear()
    assert [each(abs, [-n, n], "Inner [b]") for n in track([1, 2], "Outer")] == [[1, 1], [2, 2]]
    assert "Outer" in screen.getvalue()
    assert "Inner [b]" in screen.getvalue()
    assert not parallel._bars().live.is_started
