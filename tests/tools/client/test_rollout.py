"""`update send --all` on real units. Only the download and root's updater, which tests/vm has, are stood in for."""

from itertools import count

import pytest

from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.update import download
from solegate_tools.cli.update import app
from solegate_tools.client import rollout
from solegate_tools.client.rollout import Rollout

URL = "https://127.0.0.1/solegate-2.bundle"
UNITS = ["desk-mat", "door-1", "door-2"]


class Site:
    def __init__(self, spa, monkeypatch):
        self.spa, self.sent, self.outcomes, self._due = spa, [], {}, []
        self.units = {name: spa.start(name, model=None, mat=False, more='drop_dir = "drop"') for name in UNITS}
        monkeypatch.setattr(download, "download", self._download)
        monkeypatch.setattr(rollout, "Rollout", lambda say: Rollout(say, self._run_updater, count(step=20).__next__))

    def _download(self, _url, folder, _ca):
        self.sent.append(name := folder.parent.name)
        if self.outcomes.get(name) == "not found":
            raise SolegateError("The download failed.")
        self._due.append(name)

    def _run_updater(self, _seconds):
        for name in list(self._due):
            if self.units[name].events("update")[-1]["detail"]["step"] == "downloaded":
                self._due.remove(name)
                for step in filter(None, ("preparing", "switching", self.outcomes.get(name, "installed"))):
                    self.units[name].ask(commands.ReportUpdate(step=step, release="2", detail="So it went."))

    def send(self, capsys, *options, **outcomes):
        """The exit status, who was sent the bundle, and the summary."""
        self.sent, self.outcomes = [], {name.replace("_", "-"): step for name, step in outcomes.items()}
        status = app(["send", URL, "--all", *options, f"--config={self.spa.file('desk')}"], standalone_mode=False)
        lines = capsys.readouterr().out.splitlines()
        return status or 0, self.sent, [line for line in lines if line.startswith(("Updated", "Not updated"))]


@pytest.fixture
def site(spa, monkeypatch):
    return Site(spa, monkeypatch)


def test_a_site_is_updated_in_turn_until_a_unit_rolls_back(site, capsys):
    assert site.send(capsys) == (0, UNITS, ["Updated: desk-mat, door-1, door-2."])
    assert site.send(capsys, "--first=door-2", desk_mat="rolled_back") == (
        1,
        ["door-2", "desk-mat"],
        [
            "Updated: door-2.",
            "Not updated: desk-mat. Rolled back. So it went.",
            "Not updated: door-1. It was not sent the update.",
        ],
    )


def test_a_refusal_stops_only_the_first_unit_and_silence_stops_any(site, capsys):
    status, sent, summary = site.send(capsys, desk_mat="not found")
    assert (status, sent) == (1, ["desk-mat"])
    assert summary[:2] == ["Updated: no unit.", "Not updated: desk-mat. Refused. The download failed."]
    status, sent, summary = site.send(capsys, door_1="refused")
    assert (status, sent, summary[0]) == (1, UNITS, "Updated: desk-mat, door-2.")
    status, sent, summary = site.send(capsys, door_1=None)
    assert (status, sent) == (1, UNITS[:2])
    assert summary[1].startswith("Not updated: door-1. Unknown. It has said nothing more since `switching`.")


def test_a_unit_that_is_off_is_named_and_holds_up_no_other(site, spa, capsys):
    with spa.unit("door-3", model=None, mat=False):
        pass
    status, sent, summary = site.send(capsys)
    assert (status, sent) == (1, UNITS)
    assert summary[1].startswith("Not updated: door-3. door-3 is offline.")
    with pytest.raises(SolegateError, match="not a unit that is online"):
        site.send(capsys, "--first=door-3")
    assert site.sent == []
