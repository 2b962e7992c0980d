import os

import pytest

from solegate.update import arrivals
from solegate.update.arrivals import bundles_in, take_dropped


@pytest.fixture
def drop(site):
    (site.folder / "drop").mkdir()
    return site.folder / "drop"


def test_only_bundles_count_on_a_stick(tmp_path):
    for name in ("b.bundle", "A.BUNDLE", "._b.bundle", "notes.txt"):
        (tmp_path / name).touch()
    assert [path.name for path in bundles_in(tmp_path)] == ["A.BUNDLE", "b.bundle"]


def test_a_bundle_that_is_still_being_copied_is_waited_for(site, drop, monkeypatch):
    whole = site.bundle("2", program="program 2").read_bytes()
    stages = [whole[:200], whole, whole]
    (drop / "2.bundle").touch()
    monkeypatch.setattr(arrivals.time, "sleep", lambda _: (drop / "2.bundle").write_bytes(stages.pop(0)))
    take_dropped(drop, site.updater.install)
    assert (site.running(), list(drop.iterdir())) == ("program 2", [])


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to(path.parent.parent)])
def test_what_is_no_file_is_cleared_away_unread(site, drop, make):
    before = site.snapshot()
    make(drop / "odd\x1b[2J.bundle")
    take_dropped(drop, site.updater.install, still_s=0)
    assert (site.snapshot(), list(drop.iterdir())) == (before, [])
    assert site.unit.reports == [
        ("refused", r"odd\x1b[2J.bundle", "It is not an ordinary file. Copy the bundle itself.")
    ]


def test_a_bundle_that_changes_after_its_signature_is_checked_is_refused(site, monkeypatch):
    path = site.bundle("2", model=os.urandom(50_000).hex())

    def alter(*_):
        with path.open("r+b") as file:
            file.seek(-20, os.SEEK_END)
            file.write(bytes(20))

    monkeypatch.setattr(site.unit, "report", alter)
    assert not site.updater.install(path)
    assert "altered" in site.updater.history.entries()[-1].detail
