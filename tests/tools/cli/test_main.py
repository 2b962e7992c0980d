import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from solegate import __version__
from solegate_tools import cli

NAMES = [name for section in cli.COMMANDS.values() for name in section]


def test_the_overview_lists_every_command_and_imports_none():
    code = "import sys, solegate_tools.cli as c\nc.app(['-h'], standalone_mode=False)\nprint(*sys.modules)"
    *overview, modules = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert {line.split()[0] for line in overview if line} >= set(NAMES)
    assert "solegate_tools.cli." not in modules


def test_every_module_with_an_app_is_a_command():
    files = [path for path in Path(cli.__file__).parent.glob("[a-z]*.py") if "\napp = " in path.read_text()]
    assert {path.stem.removesuffix("_") for path in files} == set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_each_command_has_help_under_its_own_name(name):
    result = CliRunner().invoke(cli.app, [name, "--help"], prog_name="solegate")
    assert (result.exit_code, result.output.split()[:3]) == (0, ["Usage:", "solegate", name])


def test_a_typo_gets_a_hint():
    result = CliRunner().invoke(cli.app, ["stauts"])
    assert result.exit_code == 2
    assert "Did you mean 'status'?" in result.output


def test_the_version():
    assert CliRunner().invoke(cli.app, ["--version"]).output == f"solegate {__version__}\n"


def test_the_everyday_commands_at_a_desk_load_no_heavy_library(spa):
    typed = ["status", "open", "wristband assign Ann 04A1B2C3", "pass Ann --until +3h", "guests", "lockdown --off"]
    typed += ["suspend Ann", "consent Ann --training", "log", "erase Ann"]
    code = (
        "import sys, solegate_tools.cli as c\n"
        f"for line in {typed}: assert not c.app([*line.split(), '--config', sys.argv[1]], standalone_mode=False)\n"
        "print(*sys.modules)"
    )
    with spa.unit("door-1", model=None):
        output = subprocess.check_output([sys.executable, "-c", code, spa.file("desk")], text=True)
    loaded = set(output.splitlines()[-1].split())
    assert "paho.mqtt.client" in loaded
    assert not loaded & {"numpy", "scipy", "onnxruntime", "cv2", "PIL", "rich", "flask", "sqlite3", "solegate.service"}
