"""A unit of release 0.1 is moved over to sealed secrets, and its card ends in another Pi. The tests go in order."""

import tomllib

import pytest

from tests.support.arm64 import REPOSITORY
from tests.support.deliveries import build_release
from tests.support.released import build_released
from tests.support.vm import ALLOW_FOR_EMULATION, BLANK_OTP, WITH_NO_DEVICES

pytestmark = pytest.mark.vm

MOVE_OVER = "bash /media/install {} /etc/solegate/join.toml"
STORE_KEY = "od -An -v -tx1 /etc/solegate/store.key"
IN_THE_CLEAR = "find /etc/solegate -maxdepth 1 -type f ! -name '*.sealed' ! -name unit.toml"
AT_A_TERMINAL = "echo {} | script --quiet --return --command '{}' /dev/null"


@pytest.fixture(scope="module")
def stock():
    def stock_old_and_new(shelf, folder, key, target):
        (old := folder / "old").mkdir()
        options = {"key": key, "program": old, "out": shelf / "old"} | target
        build_released(old)("release", "build", "0.1.0", *(f"--{name}={value}" for name, value in options.items()))
        build_release("1", key, shelf, program=REPOSITORY, **target)

    return stock_old_and_new


def assert_in_service(vm, version):
    vm.wait_for("systemctl is-active --quiet solegate", timeout_s=300)
    status = vm.status()
    assert (status["state"], status["release"].partition("-")[0], status["guests"]) == ("online", version, 1)
    assert status["working"]["broker"]


def test_the_key_is_not_written_without_leave(vm):
    vm.run(ALLOW_FOR_EMULATION + WITH_NO_DEVICES)
    vm.start_broker()
    vm.run("bash /media/old/install /media/site/door-1.toml; solegate wristband assign cleo 0A1B2C3D")
    failed, said = vm.attempt(f"{MOVE_OVER.format('')} </dev/null")
    assert failed and "cannot be undone" in said and "--write-device-key" in said and "--no-seal" in said
    failed, said = vm.attempt(AT_A_TERMINAL.format("''", MOVE_OVER.format("")))
    assert failed and "Write it? [y/N]" in said
    assert vm.otp.read_bytes() == BLANK_OTP
    assert len(vm.run(IN_THE_CLEAR).split()) == 2


def test_a_power_cut_while_the_unit_is_moved_over(vm):
    store_key = vm.run(STORE_KEY)
    vm.run("sync; systemd-run --setenv=SHELL=bash sh -c " + f'"{AT_A_TERMINAL.format("y", MOVE_OVER.format(""))}"')
    vm.run("until [ -e /etc/solegate/join.toml.sealed ]; do ((SECONDS < 300)); sleep 0.05; done")
    vm.cut_power()
    vm.boot()
    assert_in_service(vm, "0.1.0")
    assert (vm.run(IN_THE_CLEAR), vm.run(STORE_KEY)) == ("", store_key)


def test_the_card_then_holds_no_key(vm):
    assert "1: installed" in vm.run(MOVE_OVER.format(""))  # the updater is that of release 0.1
    assert_in_service(vm, "1")
    assert vm.guests() == ["cleo"]
    join = tomllib.loads((vm.folder / "shelf/site/door-1.toml").read_text())
    private_key = join["pem"].split("PRIVATE KEY-----")[1].split()[1]
    secrets = [bytes.fromhex(vm.run(STORE_KEY)), join["site_key"].encode(), private_key.encode()]
    vm.run("sync")
    assert vm.on_the_card([*secrets, b"solegate-sealed-1"]) == [b"solegate-sealed-1"]


def test_a_release_that_knows_nothing_of_sealing_can_be_rolled_back_to(vm):
    vm.run("solegate update rollback")
    assert_in_service(vm, "0.1.0")
    assert vm.run(IN_THE_CLEAR) == ""


def test_the_card_in_another_pi_says_so_and_gets_its_guests_back_from_the_site(vm):
    store_key = vm.run(STORE_KEY)
    vm.run("systemctl stop mosquitto; sync")  # on a site, the broker is another machine and loses nothing
    vm.cut_power()
    vm.otp.write_bytes(BLANK_OTP)
    vm.boot()
    install = "bash /media/install --write-device-key {} /media/site/door-1.toml"
    for command in ("solegate doctor", install.format("")):
        failed, said = vm.attempt(command)
        assert failed and "sealed to another Pi" in said
    vm.run("journalctl --boot --identifier=solegate | grep -c 'sealed to another Pi'")
    assert vm.otp.read_bytes() == BLANK_OTP
    vm.run(install.format("--afresh"))
    vm.wait_for("solegate guests | grep -q cleo", timeout_s=120)
    assert vm.run(IN_THE_CLEAR) == ""
    assert vm.run(STORE_KEY) != store_key
    vm.run("ls /var/lib/solegate-aside-*/{store.key.sealed,state/solegate.db}")


def test_a_unit_can_go_without(vm):
    store_key = vm.run(STORE_KEY)
    vm.run(MOVE_OVER.format("--no-seal --afresh"))  # a card that works is never set aside
    vm.run("rm -r /run/solegate-secrets; systemctl restart solegate")
    assert (len(vm.run(IN_THE_CLEAR).split()), vm.run(STORE_KEY), vm.guests()) == (2, store_key, ["cleo"])
