"""A bundle for a Pi, on Debian's arm64 Python with nothing else installed."""

import csv
import os
import shlex
import subprocess

import pytest

from solegate.update import releases as module
from solegate.update.bundle import open_bundle
from solegate.update.releases import Releases, compose
from solegate_tools.release.keys import make_key
from tests.support import arm64
from tests.support.deliveries import build_release, record, train

pytestmark = pytest.mark.arm64

SETTINGS = """
site = "spa"
unit = "door-1"
release_dir = "opt/current"

[mat]
source = "replay"
path = "doorway.wav"
speed = 0
"""


def test_an_aarch64_bundle_unpacks_and_gives_a_verdict(tmp_path, monkeypatch):
    monkeypatch.setattr(module.os, "sync", lambda: None)
    make_key(key := tmp_path / "release.key")
    model = train(tmp_path / "model", seed=0)
    path = build_release("1", key, tmp_path / "dist", program=arm64.REPOSITORY, model=model, os="bookworm")
    releases = Releases(tmp_path / "opt")
    with releases.locked(), open_bundle(path, tmp_path) as bundle:
        assert bundle.manifest.parts["program"].platform == "aarch64, Python 3.11"
        release = compose(bundle.manifest, None)
        releases.add(release, bundle)
        releases.point("current", release)

    python = tmp_path / "python3.11"
    python.write_text(f'#!/bin/sh\nexec {shlex.join(arm64.bare_python())} "$@"\n')
    python.chmod(0o755)
    (tmp_path / "unit.toml").write_text(SETTINGS)
    record(tmp_path, idle_s=1)

    def solegate(*arguments):
        environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "SOLEGATE_CONFIG": "unit.toml"}
        launcher = tmp_path / "opt/current/program/bin/solegate"
        return subprocess.check_output([launcher, *arguments], cwd=tmp_path, env=environment, text=True)

    solegate("enrol", "ada", "ada.wav", "--until", "never")
    assert "1 template" in solegate("prepare")  # the model, trained on x86-64, answers its test case here
    solegate("run")
    verdicts = [row for row in csv.DictReader(solegate("log").splitlines()) if row["type"] == "verdict"]
    assert [(row["decision"], row["guest"]) for row in verdicts] == [("accept", "ada")]
