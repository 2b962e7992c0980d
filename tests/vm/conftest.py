"""One unit for each OS, and the releases that it will meet."""

import shutil

import pytest

from solegate.mat.bridge.uf2 import wrap
from solegate_tools.release.keys import make_key, read_key
from solegate_tools.release.pack import write_bundle
from solegate_tools.release.program import PYTHONS, Target, pack_program
from tests.support.arm64 import REPOSITORY
from tests.support.cohorts import solegate
from tests.support.deliveries import build_release, record, train
from tests.support.vm import Machine

MIGRATES = """
MIGRATIONS += (Migration(1, ("CREATE TABLE lockers (guest TEXT)", "ALTER TABLE journal ADD COLUMN locker TEXT")),)
"""
CRASHES = """
import ctypes
Service.run = lambda *_, **__: (log.error("Last words."), ctypes.string_at(0))
"""
HANGS = """
Loop.run = lambda *_, **__: time.sleep(1e6)
"""


def checkout(folder, name, addition):
    """This checkout, with some lines more at the end of one module."""
    shutil.copytree(REPOSITORY, folder, ignore=shutil.ignore_patterns(".*", "build", "dist", "node_modules", "tests"))
    with (folder / "edge/solegate" / name).open("a") as module:
        module.write(addition)
    return folder


def stock(shelf, folder, release):
    make_key(key := folder / "release.key")
    target = {"os": release, "machine": "x86_64"}
    build_release("1", key, shelf, program=REPOSITORY, model=train(folder / "model-1", seed=1), **target)
    migrates = checkout(folder / "2", "store/schema.py", MIGRATES)
    build_release("2", key, folder / "stick", program=migrates, model=train(folder / "model-2", seed=2), **target)
    build_release("3", key, shelf, model=folder / "model-2")
    for version, addition in (("4", CRASHES), ("5", HANGS), ("6", "")):
        program = pack_program(checkout(folder / version, "service.py", addition), Target("x86_64", PYTHONS[release]))
        write_bundle(shelf / f"{version}.bundle", version, {"program": program}, read_key(key))
    (folder / "bridge.uf2").write_bytes(wrap(b"solegate-bridge 7\0"))
    build_release("7", key, shelf, firmware=folder / "bridge.uf2")
    record(shelf, idle_s=100)
    solegate("site", "init", "spa", "--host=127.0.0.1", f"--dir={shelf / 'site'}")
    solegate("site", "add-unit", "door-1", f"--dir={shelf / 'site'}")
    shutil.copy(REPOSITORY / "systemd/unit.toml", shelf)


@pytest.fixture(scope="module", params=PYTHONS)
def vm(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "shelf").mkdir()
    stock(folder / "shelf", folder, request.param)
    machine = Machine(request.param, folder, folder / "shelf")
    try:
        machine.boot()
        yield machine
    finally:
        machine.cut_power()
        shutil.rmtree(folder)
