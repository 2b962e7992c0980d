import json
import signal
import subprocess
import sys

import pytest

from solegate.runtime import log_file
from solegate.runtime.log_file import LAST_EXIT, recent_lines
from solegate_tools.site.local_site import wait_for
from tests.support.spa import solegate

RUN = """
import logging, os, sys, threading
from pathlib import Path
from solegate.errors import SolegateError
from solegate.runtime.log_file import keeping_a_log, log
logging.basicConfig(level=logging.INFO)
guest = sys.argv[2]
with keeping_a_log(Path(sys.argv[1])):
    {}
"""


def run(folder, line="pass"):
    subprocess.run([sys.executable, "-c", RUN.format(line), folder, "Ann Quist"], capture_output=True)
    return "\n".join(recent_lines(folder, 100))


@pytest.mark.parametrize(
    ("line", "signs"),
    [
        ("{}[guest]", ["The unit has failed.", "line 9", "KeyError", "It ended with an error."]),
        ("raise SolegateError('The model is damaged.')", ["The model is damaged.", "It ended with an error."]),
        ("os.kill(os.getpid(), 9)", ["It lost its power, or was killed."]),
        ("os.abort()", ["Fatal Python error: Aborted", "line 9"]),
    ],
)
def test_why_a_run_died_is_told_while_the_unit_is_stopped_and_once_by_the_next_run(tmp_path, line, signs):
    stopped, _, later = run(tmp_path, line), run(tmp_path), run(tmp_path)
    for text in (stopped, later):
        assert all(sign in text for sign in signs), text
        assert text.count("The last run failed") == 1 and "Quist" not in text


def test_systemd_s_word_on_the_end_is_used_and_a_good_end_is_no_news(tmp_path):
    assert "failed" not in run(tmp_path) + run(tmp_path)
    (tmp_path / LAST_EXIT).write_text("watchdog, killed ABRT\n")
    assert "The last run failed (killed ABRT). It hung" in run(tmp_path)


def test_a_thread_s_error_is_logged_without_its_text(tmp_path):
    text = run(tmp_path, "thread = threading.Thread(target=int, args=[guest]); thread.start(); thread.join()")
    assert "ValueError" in text and "Quist" not in text


def test_the_log_keeps_its_newest_lines_within_its_limit(tmp_path):
    assert "line 1499 " in run(tmp_path, "for n in range(1500): log.info('line %d %s', n, 'x' * 1000)")
    assert (tmp_path / log_file.FILE).stat().st_size < log_file.MOST_BYTES + 2000
    assert all(line[:2] == "20" for line in recent_lines(tmp_path, 5000))


def test_a_desk_reads_why_a_unit_died(spa):
    command = [sys.executable, "-m", "solegate_tools", "run", "--config", spa.settings("door-1", model=None, mat=False)]
    server = spa.wire()

    def start():
        before = len(server.messages("status"))
        unit = spa.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        spa.callback(unit.kill)
        wait_for("the unit", lambda: any(each["state"] == "online" for each in server.messages("status")[before:]))
        return unit

    (first := start()).send_signal(signal.SIGKILL)
    first.wait()
    wait_for("its last will", lambda: server.messages("status")[-1]["state"] == "offline")
    start()
    said = solegate("doctor", "--logs", "--json", "--config", spa.file("desk")).stdout
    lines = [each["line"] for each in map(json.loads, said.splitlines()) if each["unit"] == "door-1"]
    assert [sum(sign in line for line in lines) for sign in ("is ready", "lost its power, or was killed")] == [2, 1]
