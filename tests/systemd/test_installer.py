"""Single steps of systemd/install, on folders of their own. tests/vm runs it whole."""

import re
import subprocess
from pathlib import Path

import pytest

FUNCTIONS = (Path(__file__).parents[2] / "systemd/install").read_text().removesuffix('main "$@"\n')
assert "\nmain " not in FUNCTIONS, "these tests must never run the installer itself"


def run(folder, steps):
    script = f"{FUNCTIONS}\nETC=$PWD work=$PWD\n{steps}"
    return subprocess.run(["bash", "-c", script], cwd=folder, input="", capture_output=True, text=True)


def test_a_file_is_replaced_only_once_its_successor_is_on_the_card(tmp_path):
    (tmp_path / "join.toml").write_text("old")
    replace = "seal=; echo new | keep_secret join.toml"
    assert run(tmp_path, f"sync() {{ exit 9; }}; {replace}").returncode == 9
    assert (tmp_path / "join.toml").read_text() == "old"
    assert run(tmp_path, replace).returncode == 0
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"join.toml": "new\n"}
    assert (tmp_path / "join.toml").stat().st_mode & 0o777 == 0o600


def test_no_step_writes_a_file_in_place():
    assert re.findall(r"(?:^ +|\| |else )install (?!--directory).*", FUNCTIONS, re.MULTILINE) == [
        '    install -D --mode="$1" "$2" "$3.draft"'
    ]


@pytest.mark.parametrize(("unit_file", "status"), [("join.toml", 1), ("door-1.toml", 0)])
def test_starting_afresh_needs_a_file_that_is_not_set_aside(tmp_path, unit_file, status):
    (tmp_path / unit_file).touch()
    done = run(tmp_path, f"afresh=yes; secrets() {{ return 3; }}; check_whose_card {unit_file}")
    assert (done.returncode, "Bring the unit's file" in done.stderr) == (status, bool(status))
