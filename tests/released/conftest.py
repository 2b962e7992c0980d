import sys

import pytest

from tests.support.released import OldSite, build_released


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The command line of release 0.1.0."""
    return build_released(tmp_path_factory.mktemp("released"))


@pytest.fixture(autouse=True)
def _compile_once(monkeypatch, tmp_path_factory):
    """These tests start many processes. Where bytecode is turned off, keep it aside, or each compiles everything."""
    if sys.dont_write_bytecode:
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))


@pytest.fixture
def site(tmp_path):
    with OldSite(tmp_path) as site:
        yield site
