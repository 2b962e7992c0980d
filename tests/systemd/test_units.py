"""The unit files, read by systemd's own tools. tests/vm runs them."""

import re
import subprocess
from pathlib import Path

import pytest

from solegate.update.installed import AS_THE_SERVICE

SYSTEMD = Path(__file__).parents[2] / "systemd"


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


@pytest.mark.parametrize(("key", "clean"), [("ProtectHome", True), ("ProtectHouse", False)])
def test_the_units_verify_and_a_misspelling_would_not(tmp_path, key, clean):
    for unit in [*SYSTEMD.glob("*.service"), *SYSTEMD.glob("*.path"), *SYSTEMD.glob("*.timer")]:
        # verify wants the program to exist.
        text = re.sub(r"=/opt/solegate/\w+/(program|\.venv)/bin/solegate", f"={SYSTEMD / 'solegate'}", unit.read_text())
        text = text.replace("/usr/local/sbin/", f"{SYSTEMD}/")
        (tmp_path / unit.name).write_text(text.replace("ProtectHome", key))
    result = analyze("verify", "--recursive-errors=no", *tmp_path.iterdir())
    assert (result.returncode == 0, result.stderr == "") == (clean, clean), result.stderr


def test_the_service_is_hardened():
    result = analyze("security", "--offline=true", "--threshold=25", SYSTEMD / "solegate.service")
    assert result.returncode == 0, result.stdout


def test_preparation_has_the_user_folder_and_keys_of_the_service():
    service = set((SYSTEMD / "solegate.service").read_text().splitlines())
    assert set(AS_THE_SERVICE) - service == {"PrivateNetwork=yes", "Nice=10"}


def test_the_service_may_ask_about_the_clock_and_has_no_capability_to_set_it():
    lines = (SYSTEMD / "solegate.service").read_text().splitlines()
    deciding = [line for line in lines if line.startswith(("SystemCallFilter=", "ProtectClock="))]
    # Both calls are in @privileged, and the later line wins. ProtectClock would block them whatever the filter says.
    assert deciding[-1] == "SystemCallFilter=adjtimex clock_adjtime"
    assert not any(line.startswith("ProtectClock=") for line in deciding)
    assert [line for line in lines if "Capabilit" in line] == ["CapabilityBoundingSet="]
