"""Whatever is wrong with a bundle, the unit stays exactly as it was."""

import os
import resource
import tarfile
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from solegate.update import unpack
from solegate_tools.release.pack import Archive, signed_head
from tests.support.bundles import archive


@pytest.fixture
def refusal(site):
    def install(path):
        before = site.snapshot()
        assert not site.updater.install(path)
        assert site.snapshot() == before
        step, _, detail = site.unit.reports[-1]
        assert step == "refused"
        return detail

    return install


@pytest.fixture
def nothing_is_unpacked(site, monkeypatch):
    monkeypatch.setattr(unpack.tarfile, "open", lambda *_: pytest.fail("an unchecked archive was opened"))


@pytest.fixture
def good(site):
    return site.bundle("2", program="program 2", model="model 2")


def test_unsigned(good, refusal, nothing_is_unpacked):
    magic, _, rest = good.read_bytes().split(b"\n", 2)
    good.write_bytes(magic + b"\n\n" + rest)
    assert "not signed" in refusal(good)


def test_signed_by_a_stranger_even_with_force(site, refusal):
    path = site.bundle("2", key=Ed25519PrivateKey.generate(), program="program 2")
    assert "not signed" in refusal(path)
    assert not site.updater.install(path, force=True)


def test_altered_anywhere(good, refusal, nothing_is_unpacked):
    whole = good.read_bytes()
    for place in [*range(0, len(whole), 11), len(whole) - 1]:
        good.write_bytes(whole[:place] + bytes([whole[place] ^ 0x20]) + whole[place + 1 :])
        assert any(map(refusal(good).__contains__, ("altered", "not a bundle")))


def test_truncated_or_extended(good, refusal, nothing_is_unpacked):
    whole = good.read_bytes()
    for size in (0, 10, 50, 200):
        good.write_bytes(whole[:size])
        refusal(good)
    for content in (whole[:-1], whole + b"\0"):
        good.write_bytes(content)
        assert f"should have {len(whole)}" in refusal(good)


@pytest.mark.parametrize("platform", ["riscv64, Python 3.11", f"{os.uname().machine}, Python 3.9"])
def test_for_another_machine(site, refusal, platform):
    assert platform in refusal(site.bundle("2", program=archive({"bin/solegate": "program 2"}, platform)))


def test_older(site, refusal):
    assert "not newer than 1" in refusal(site.bundle("0.9", program="program 0.9"))


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [('{"format": 3, "oldest_reader": 2}', "too new"), ('{"version": "../2", "parts": {}}', "not valid")],
)
def test_signed_but_not_understood(site, good, refusal, manifest, cause):
    good.write_bytes(signed_head(manifest, site.key))
    assert cause in refusal(good)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("../../../escaped", tarfile.REGTYPE),
        ("{folder}/escaped", tarfile.REGTYPE),
        ("escaped", tarfile.SYMTYPE),
        ("escaped", tarfile.LNKTYPE),
        ("escaped", tarfile.FIFOTYPE),
    ],
)
def test_paths_that_escape(site, refusal, name, kind):
    member = tarfile.TarInfo(name.format(folder=site.folder))
    member.type, member.linkname = kind, str(site.folder)
    assert "inside its own folder" in refusal(site.bundle("2", model=archive({"model.json": "2", member: ""})))
    assert not list(site.folder.rglob("escaped"))


def test_a_payload_that_is_no_archive(site, refusal):
    assert "cannot be unpacked" in refusal(site.bundle("2", model=Archive(b"no tar", 6)))


def test_a_model_that_fails_its_test_case(site, refusal):
    assert "self-test" in refusal(site.bundle("2", model="fails its test"))


def test_too_big_for_the_disk(site, refusal):
    huge = replace(archive({"model.json": "model 2"}), unpacked_bytes=10**16)
    assert "too full" in refusal(site.bundle("2", model=huge))


def test_a_disk_that_fills_up_meanwhile(site, refusal):
    path = site.bundle("2", program="program 2", model="x" * 20_000_000)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000_000, limits[1]))
    try:
        assert "File too large" in refusal(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
