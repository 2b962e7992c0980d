import os

import pytest

from tests.support.bundles import Site


@pytest.fixture
def blank(tmp_path, monkeypatch):
    # Flushing would wait for the files of every other test. It matters to a power cut, which tests/vm covers.
    monkeypatch.setattr(os, "sync", lambda: None)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    return Site(tmp_path)


@pytest.fixture
def site(blank):
    """A unit on release 1."""
    assert blank.install("1", program="program 1", model="model 1", firmware="firmware 1")
    (blank.folder / "bridge").write_text("firmware 1")
    blank.unit.reports.clear()
    return blank
