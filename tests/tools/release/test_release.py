import os
import subprocess

import pytest

from solegate.errors import SolegateError
from solegate.models.folder import read_model
from solegate.update.bundle import open_bundle
from solegate.update.releases import Releases, compose
from solegate_tools.release.pack import files_in, pack
from tests.support.cohorts import solegate
from tests.support.deliveries import build_release, train


@pytest.fixture
def key(tmp_path):
    solegate("release", "key", tmp_path / "release.key")
    return tmp_path / "release.key"


def test_a_key_is_private_and_never_overwritten(key):
    secret = key.read_bytes()
    with pytest.raises(SolegateError, match="exists"):
        solegate("release", "key", key)
    assert (key.read_bytes(), key.stat().st_mode & 0o777) == (secret, 0o600)
    assert subprocess.check_output(["openssl", "pkey", "-in", key, "-pubout"]) == key.with_suffix(".pub").read_bytes()


def test_a_model_arrives_whole_and_without_what_lay_beside_it(key, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sync", lambda: None)
    model = train(tmp_path / "model", seed=0)
    (model / "guests.csv").write_text("private")
    releases = Releases(tmp_path / "opt")
    with releases.locked(), open_bundle(build_release("1.2", key, tmp_path, model=model), tmp_path) as bundle:
        releases.add(release := compose(bundle.manifest, None), bundle)
    unpacked = releases.path(release) / "model"
    assert read_model(unpacked).parts == read_model(model).parts
    assert not (unpacked / "guests.csv").exists()
    with pytest.raises(SolegateError, match="higher version"):
        build_release("1.2", key, tmp_path, model=model)


@pytest.mark.parametrize(
    ("version", "key_name", "options", "cause"),
    [
        ("v1", "release.key", {"model": "."}, "not a version"),
        ("1", "release.key", {}, "would be empty"),
        ("1", "release.pub", {"model": "."}, "not a private signing key"),
        ("1", "release.key", {"model": "."}, "solegate train"),
        ("1", "release.key", {"program": "."}, "not a checkout"),
        ("1", "release.key", {"firmware": "release.pub"}, "UF2"),
    ],
)
def test_mistakes_are_named_and_make_no_bundle(key, tmp_path, monkeypatch, version, key_name, options, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SolegateError, match=cause):
        build_release(version, key_name, tmp_path, **options)
    assert not list(tmp_path.glob("*.bundle"))


def test_packing_depends_on_content_alone(tmp_path):
    (tmp_path / "file").write_text("same")
    first = pack(files_in(tmp_path))
    os.utime(tmp_path / "file", (0, 0))
    (tmp_path / "file").chmod(0o600)
    assert pack(files_in(tmp_path)) == first
