"""The updater is killed before each of its changes to the disk or the unit, one after another."""

import itertools
import os
import shutil
import signal
import sys

import pytest

from tests.support.bundles import Site

CHANGES = {"os.chmod", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink"}
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def release(number):
    return {kind: f"{kind} {number}" for kind in ("program", "model", "firmware")}


def killed_at(step, job):
    """Run the job in a child, and say whether it got as far as that step."""
    if not (child := os.fork()):
        steps = itertools.count()

        def hook(event, arguments):
            writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if (writes or event in CHANGES) and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(hook)
            job()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


def each_interruption(site: Site, job):
    """Yield the site after each kill, starting afresh every time."""
    start = shutil.copytree(site.folder, site.folder.with_name(f"{site.folder.name}-start"), symlinks=True)
    for step in itertools.count():
        if not killed_at(step, job):
            assert step > 10
            return
        yield
        shutil.rmtree(site.folder)
        shutil.copytree(start, site.folder, symlinks=True)


def settled(site):
    """The release that the unit ends up on, after the updater's next run."""
    site.updater.recover()
    parts = site.current()
    assert (site.running(), site.unit.read("bridge")) == (parts["program"], parts["firmware"])
    assert (site.root / "healthy").resolve() == (site.root / "current").resolve()
    assert not [*site.root.glob("trial"), *site.root.glob("scratch/*")]
    return parts["program"]


def test_in_an_update(site):
    assert site.install("2", **release(2)) and site.install("3", **release(3))  # so that it prunes too
    bundle, endings = site.bundle("4", **release(4)), set()
    for _ in each_interruption(site, lambda: site.updater.install(bundle)):
        assert site.current() in (release(3), release(4))
        endings.add(settled(site))
        assert site.updater.install(bundle)
        assert site.current() == release(4)
    assert endings == {"program 3", "program 4"}


def test_in_an_update_that_fails_and_goes_back(site):
    bad = release(2) | {"program": "hangs"}
    bundle = site.bundle("2", **bad)
    for _ in each_interruption(site, lambda: site.updater.install(bundle)):
        assert site.current() in (release(1), bad)
        assert settled(site) == "program 1"


def test_in_a_rollback(site):
    assert site.install("2", **release(2))
    for _ in each_interruption(site, site.updater.roll_back):
        assert site.current() in (release(1), release(2))
        assert settled(site) in ("program 1", "program 2")


def test_in_the_recovery_from_a_kill(site):
    bundle = site.bundle("2", **release(2))
    for _ in each_interruption(site, lambda: site.updater.install(bundle)):
        if site.unit.read("bridge") == "half written":
            break
    assert site.unit.read("bridge") == "half written"
    shutil.rmtree(f"{site.folder}-start")
    for _ in each_interruption(site, site.updater.recover):
        assert settled(site) == "program 1"


def test_a_part_reaches_the_disk_before_it_has_a_name(site, monkeypatch):
    seen = []
    monkeypatch.setattr(
        os, "sync", lambda: seen.append([path.read_text() for path in site.root.glob("scratch/*/model.json")])
    )
    assert site.install("2", model="model 2")
    assert seen[0] == ["model 2"]
