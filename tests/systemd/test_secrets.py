"""systemd/solegate-secrets, on folders of its own. tests/vm has it at boot, and under the installer."""

import os
import shutil
import signal
import subprocess
from itertools import count
from pathlib import Path

import pytest

from solegate.door.osdp.keys import KeyFile
from tests.support.device_key import OTP_BYTES, write_rpi_fw_crypto

PROGRAM = Path(__file__).parents[2] / "systemd/solegate-secrets"
SECRETS = {"store.key": b"\0\n" + bytes(range(200, 229)) + b"\n", "join.toml": b'site_key = "0123456789abcdef"\n' * 200}
# Each step that changes the card goes through one of these. The one whose turn it is cuts the power first.
CUT = """#!/bin/sh
echo >>{steps}
[ "$(wc -l <{steps})" != "$CUT_AT" ] || kill -KILL 0
exec {real} "$@"
"""


class Pi:
    def __init__(self, folder):
        self.card, self.memory, self.otp, self.bin = (folder / name for name in ("card", "memory", "otp", "bin"))
        self.card.mkdir()
        self.bin.mkdir()
        self.otp.write_bytes(bytes(OTP_BYTES))
        write_rpi_fw_crypto(self.bin, self.otp)
        (self.bin / "sync").symlink_to(shutil.which("true"))  # it would wait for all that other tests have written

    def run(self, *arguments, given=b"", **more):
        folders = {"CONFIGURATION_DIRECTORY": str(self.card), "RUNTIME_DIRECTORY": str(self.memory)}
        environment = {"PATH": f"{self.bin}:{os.environ['PATH']}"} | folders | more
        done = subprocess.run(
            [PROGRAM, *arguments], input=given, capture_output=True, env=environment, start_new_session=True
        )
        return done.returncode, (done.stdout + done.stderr).decode()

    def boot(self):
        shutil.rmtree(self.memory)
        return self.run("open")

    def put_in_the_clear(self, secrets):
        for name, secret in secrets.items():
            (self.card / name).unlink(missing_ok=True)
            (self.card / name).write_bytes(secret)

    def secrets(self):
        return {name: (self.card / name).read_bytes() for name in SECRETS if (self.card / name).exists()}

    def files(self):
        return {path.name: path.read_bytes() for path in self.card.iterdir() if not path.is_symlink()}


@pytest.fixture
def pi(tmp_path):
    return Pi(tmp_path)


@pytest.fixture
def sealed(pi):
    pi.put_in_the_clear(SECRETS)
    assert (pi.run("write-key")[0], pi.run("open")) == (0, (0, ""))
    return pi


def test_the_card_keeps_only_sealed_secrets_which_open_at_boot(sealed):
    assert sealed.files().keys() == {"store.key.sealed", "join.toml.sealed"}
    assert not any(secret[:20] in content for secret in SECRETS.values() for content in sealed.files().values())
    assert sealed.boot() == (0, "")
    assert sealed.secrets() == SECRETS
    assert sealed.memory.stat().st_mode & 0o777 == 0o700


def test_a_secret_is_overwritten_where_it_lay(pi):
    pi.put_in_the_clear(SECRETS)
    pi.run("write-key")
    with (pi.card / "store.key").open("rb") as blocks:
        pi.run("open")
        assert SECRETS["store.key"] not in blocks.read()


def test_the_draft_of_an_installer_that_was_cut_off_does_not_stay_in_the_clear(sealed):
    (sealed.card / "join.toml.draft").write_bytes(SECRETS["join.toml"])
    assert sealed.boot() == (0, "")
    assert sealed.files().keys() == {"store.key.sealed", "join.toml.sealed"}


def test_nothing_but_write_key_writes_the_key_and_a_blank_one_seals_nothing(pi):
    pi.put_in_the_clear(SECRETS)
    assert pi.run("key") == (0, "blank\n")
    status, said = pi.run("open")
    assert status == 1 and "device key is blank" in said
    assert (pi.otp.read_bytes(), pi.files()) == (bytes(OTP_BYTES), SECRETS)
    pi.run("write-key")
    assert pi.run("key") == (0, "written\n")


@pytest.mark.parametrize("otp", [bytes(OTP_BYTES), b"\1" * OTP_BYTES], ids=["blank", "written"])
def test_another_pi_says_so_and_changes_nothing(sealed, otp):
    before, own = sealed.files(), sealed.otp.read_bytes()
    sealed.otp.write_bytes(otp)
    status, said = sealed.boot()
    assert status == 3 and "sealed to another Pi" in said and "--afresh" in said
    assert (sealed.secrets(), sealed.files()) == ({}, before)
    sealed.otp.write_bytes(own)
    assert (sealed.boot()[0], sealed.secrets()) == (0, SECRETS)


def test_firmware_that_does_not_answer_is_not_taken_for_another_pi(sealed):
    sealed.otp.unlink()
    status, said = sealed.boot()
    assert status == 1 and "Failed to open /dev/vcio" in said


@pytest.mark.parametrize("harm", [lambda text: text[:-9] + b"AAAAAAAA\n", lambda text: b""], ids=["altered", "empty"])
def test_a_damaged_secret_is_not_opened(sealed, harm):
    (sealed.card / "store.key.sealed").write_bytes(harm(sealed.files()["store.key.sealed"]))
    status, said = sealed.boot()
    assert status == 3 and "store.key.sealed is damaged" in said
    assert "store.key" not in sealed.secrets()


def test_damaged_osdp_keys_cost_only_themselves(sealed):
    sealed.run("keep", "osdp.keys", given=b"old")
    (sealed.card / "osdp.keys.sealed").write_bytes(b"")
    status, said = sealed.boot()
    assert status == 3 and "solegate osdp key" in said and "--afresh" not in said
    assert sealed.secrets() == SECRETS
    KeyFile(sealed.card / "osdp.keys").add({"wristband": b"a key of 16 byte"})
    assert sealed.boot() == sealed.boot() == (0, "")
    assert sealed.files().keys() == {"store.key.sealed", "join.toml.sealed", "osdp.keys.sealed"}
    assert KeyFile(sealed.card / "osdp.keys").read() == {"wristband": b"a key of 16 byte"}


def test_a_new_secret_replaces_the_sealed_one_however_it_comes(sealed):
    sealed.run("keep", "store.key", given=b"given")
    sealed.put_in_the_clear({"join.toml": b"as the installer of release 0.1 leaves it"})
    sealed.run("open")
    sealed.boot()
    assert sealed.secrets() == {"store.key": b"given", "join.toml": b"as the installer of release 0.1 leaves it"}
    assert sealed.run("keep", "../unit.toml")[0] == 1
    assert sealed.files().keys() == {"store.key.sealed", "join.toml.sealed"}


def test_unsealing_puts_the_secrets_back(sealed):
    shutil.rmtree(sealed.memory)
    assert sealed.run("unseal") == (0, "")
    assert sealed.files() == SECRETS


def test_sealing_that_is_cut_off_at_any_step_loses_nothing_and_ends_at_the_next_boot(pi, tmp_path):
    secret, steps = {"store.key": SECRETS["store.key"]}, tmp_path / "steps"
    for name in ("mv", "ln", "rm", "shred"):
        (pi.bin / name).write_text(CUT.format(steps=steps, real=shutil.which(name)))
        (pi.bin / name).chmod(0o755)
    pi.run("write-key")
    for step in count(1):
        steps.write_text("")
        shutil.rmtree(pi.card)
        pi.card.mkdir()
        pi.put_in_the_clear(secret)
        if pi.run("open", CUT_AT=str(step))[0] != -signal.SIGKILL:
            break
        assert pi.boot() == (0, "")
        assert (pi.secrets(), pi.files().keys()) == (secret, {"store.key.sealed"})
    assert step > 7
