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
