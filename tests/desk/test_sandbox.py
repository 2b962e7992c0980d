import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate_tools.sandbox.guests import welcome
from solegate_tools.sandbox.people import Person
from solegate_tools.sandbox.remote import press
from solegate_tools.sandbox.sandbox import open_sandbox
from solegate_tools.sandbox.traffic import Day
from tests.support.spa import solegate


def test_a_days_traffic_comes_and_goes(sandbox, reception):
    before, day = {each.guest_key for each in reception.guests()}, Day(sandbox.spa, sandbox.stage, visits=3)
    for move in day.moves:
        day.make(move)
    keys, journal = (
        {each.guest_key for each in reception.guests()} - before,
        sandbox.spa.unit("entrance").client.journal(),
    )
    assert keys and keys <= {message["guest_key"] for message in journal if message.get("decision") == "accept"}


def test_a_scan_opens_the_door_and_the_status_has_the_machine(sandbox, reception):
    port = int(sandbox.address.rpartition(":")[2])
    assert press(port, "person", {"action": "scan", "who": "Bruno Birch", "at": "entrance"}).startswith("Let in.")
    assert reception.ask(commands.Status()).machine.address == "127.0.0.1"


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "site").mkdir()
    with pytest.raises(SolegateError, match="is no sandbox"), open_sandbox(tmp_path, 0, print):
        pass
    assert list(tmp_path.iterdir()) == [tmp_path / "site"]


def test_a_kept_sandbox_comes_back_and_ctrl_c_leaves_no_process(tmp_path, spa_model, sandbox):
    with open_sandbox(tmp_path / "first", 0, print, spa_model, has_past=False) as first:
        welcome(first.spa, Person("Kept Guest"), "K-1", ["year"], enrols=False)
    shutil.move(tmp_path / "first", tmp_path / "moved")
    command = [sys.executable, "-m", "solegate_tools", "sandbox", "--dir", tmp_path / "moved", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            port = next(found[1] for line in process.stdout if (found := re.search(r"ready at .*:(\d+)", line)))
            assert solegate("sandbox", "tap", "Kept Guest", "--port", port).stdout.startswith("Let in. By wristband.")
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
