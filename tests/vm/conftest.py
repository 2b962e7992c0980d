"""A machine for each OS and each module here, so that a module can be run alone. Its `stock` fills the shelf."""

import shutil

import pytest

from solegate_tools.release.keys import make_key
from solegate_tools.release.program import PYTHONS
from tests.support.arm64 import REPOSITORY
from tests.support.cohorts import solegate
from tests.support.vm import Machine


@pytest.fixture(scope="module", params=PYTHONS)
def vm(request, tmp_path_factory, stock):
    folder = tmp_path_factory.mktemp(request.param)
    (shelf := folder / "shelf").mkdir()
    make_key(key := folder / "release.key")
    stock(shelf, folder, key, {"os": request.param, "machine": "x86_64"})
    solegate("site", "init", "spa", "--host=127.0.0.1", f"--dir={shelf / 'site'}")
    solegate("site", "add-unit", "door-1", f"--dir={shelf / 'site'}")
    shutil.copy(REPOSITORY / "systemd/unit.toml", shelf)
    machine = Machine(request.param, folder, shelf)
    try:
        machine.boot()
        yield machine
    finally:
        machine.cut_power()
        shutil.rmtree(folder)
