"""The life of a unit, in order: each test starts where the one before ended."""

import csv
import json
import shlex
import shutil

import pytest

from solegate.mat.bridge.uf2 import wrap
from solegate_tools.release.keys import read_key
from solegate_tools.release.pack import write_bundle
from solegate_tools.release.program import PYTHONS, Target, pack_program
from tests.support.arm64 import REPOSITORY
from tests.support.deliveries import build_release, record, train
from tests.support.vm import ALLOW_FOR_EMULATION, AS_SERVER

pytestmark = pytest.mark.vm

DROP = "/var/spool/solegate"
STATE = "/var/lib/solegate"
DROP_IN = "/etc/systemd/system/solegate.service.d/test.conf"
PREPARE = """
sed -e 's|^source = .*|source = "replay"\\npath = "/srv/doorway.wav"\\nspeed = 0.1|' -e '/^.door.$/d' \
    /media/unit.toml >/etc/solegate/unit.toml
cp /media/doorway.wav /srv
mkdir /boot/firmware
echo dtoverlay=vc4-kms-v3d >/boot/firmware/config.txt
"""
SERVE = """
import http.server, ssl
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("/media/site/broker/broker.pem")
server = http.server.HTTPServer(("127.0.0.1", 8443), http.server.SimpleHTTPRequestHandler)
server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()
"""
# What an NTP client tells the kernel. In x86-64's struct timex, modes is the first int and status the eleventh.
MARK_CLOCK = """
import ctypes
ADJ_MAXERROR, ADJ_STATUS, STA_UNSYNC = 0x4, 0x10, 0x40
timex = (ctypes.c_int * 52)(ADJ_MAXERROR | ADJ_STATUS)
timex[10] = 0 if {synchronised} else STA_UNSYNC
assert ctypes.CDLL(None).adjtimex(timex) >= 0
"""
# Reads the clock's state, then tries each way to change it, by next to nothing.
TRY_CLOCK = """
import ctypes, errno, json, time
libc = ctypes.CDLL(None, use_errno=True)
ADJ_FREQUENCY, ADJ_STATUS, ADJ_SETOFFSET = 0x2, 0x10, 0x100
def outcome(result):
    return "done" if result >= 0 else errno.errorcode[ctypes.get_errno()]
def adjust(modes):
    return outcome(libc.clock_adjtime(time.CLOCK_REALTIME, (ctypes.c_int * 52)(modes)))
now = (ctypes.c_long * 2)(*divmod(time.time_ns(), 10**9))
print(json.dumps({
    "read": adjust(0),
    "set": outcome(libc.clock_settime(time.CLOCK_REALTIME, now)),
    "step": adjust(ADJ_SETOFFSET),
    "slew": adjust(ADJ_FREQUENCY),
    "mark": adjust(ADJ_STATUS),
}))
"""
WITH_BIOMETRICS = f"""
import sqlite3
store = sqlite3.connect("file:{STATE}/solegate.db?mode=ro", uri=True)
for (key,) in store.execute("SELECT guest FROM enrolments UNION SELECT guest FROM templates"):
    print(key)
"""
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


@pytest.fixture(scope="module")
def stock():
    return stock_releases


def stock_releases(shelf, folder, key, target):
    build_release("1", key, shelf, program=REPOSITORY, model=train(folder / "model-1", seed=1), **target)
    migrates = checkout(folder / "2", "store/schema.py", MIGRATES)
    build_release("2", key, folder / "stick", program=migrates, model=train(folder / "model-2", seed=2), **target)
    build_release("3", key, shelf, model=folder / "model-2")
    for version, addition in (("4", CRASHES), ("5", HANGS), ("6", "")):
        program = pack_program(
            checkout(folder / version, "service.py", addition), Target("x86_64", PYTHONS[target["os"]])
        )
        write_bundle(shelf / f"{version}.bundle", version, {"program": program}, read_key(key))
    (folder / "bridge.uf2").write_bytes(wrap(b"solegate-bridge 7\0"))
    build_release("7", key, shelf, firmware=folder / "bridge.uf2")
    record(shelf, idle_s=100)


def python(source):
    return f"python3 -c {shlex.quote(source)}"


def mark_clock(vm, synchronised):
    vm.run(python(MARK_CLOCK.format(synchronised=synchronised)))


def restart_with(vm, *lines):
    """Restart the service with these lines added to the unit file that was shipped."""
    vm.run(f"printf '%s\\n' {shlex.join(['[Service]', *lines])} >{DROP_IN}")
    vm.run("systemctl daemon-reload; systemctl restart solegate")


def trusts_its_clock(vm):
    said = vm.status()
    assert said["state"] == "online"  # for a stopped unit the command answers by itself, outside the sandbox
    return said["clock_trusted"]


def with_biometrics(vm):
    """Those whose strides are held, by the unit's word and by its store's tables."""
    listed = map(json.loads, vm.run("solegate guests --json").splitlines())
    enrolled = {guest["guest_key"]: guest["guest"] for guest in listed if guest["strides"]}
    assert set(vm.run(f"runuser -u solegate -- {python(WITH_BIOMETRICS)}").split()) == enrolled.keys()
    return sorted(enrolled.values())


def journal(vm):
    return list(csv.DictReader(vm.run("solegate log").splitlines()))


def history(vm):
    return json.loads(vm.run("cat /opt/solegate/history.json"))


def outcome(vm, version, outcome):
    """Wait for the updater to finish with this version, and return what it says."""
    vm.wait_for(f"""grep -qE '"version": "{version}"|"refused"' /opt/solegate/history.json""")
    vm.wait_for("! systemctl list-jobs | grep -q solegate")
    last = history(vm)[-1]
    assert (last["version"], last["outcome"]) == (version, outcome)
    return last["detail"]


def assert_in_service(vm, version, names):
    """The unit runs this release, and Ada, who walks in at each start, is let in by this very process."""
    vm.run('since=$(systemctl show --value -p ExecMainStartTimestamp solegate); date -ud "$since" +%FT%T >/run/since')
    last_accept = r"""grep '"accept"' /run/heard | grep '"ada"' | tail -1 | grep -o '[0-9-]*T[0-9:]\{8\}'"""
    vm.wait_for(f"[[ $({last_accept}) > $(</run/since) ]]", timeout_s=300)
    assert vm.status()["release"].startswith(f"{version}-")
    assert vm.guests() == names


def update_steps(vm):
    """What the central server has heard, each once."""
    events = {each["seq"]: each for each in map(json.loads, vm.run("""grep '"update"' /run/heard""").splitlines())}
    return [event["detail"]["step"] for event in events.values()]


def test_the_installer_refuses_what_it_cannot_trust(vm):
    vm.run('head -c 2000 /media/solegate-1-*.bundle >/tmp/cut; sed \'3s/"1"/"9"/\' /tmp/cut >/tmp/altered')
    for arguments, cause in (
        ("door-1.toml /tmp/cut", "damaged"),
        ("door-1.toml /tmp/altered", "not signed"),
        ("door-1.toml /media/solegate-3.bundle", "holds no program"),
        ("desk.toml", "not a unit's file"),
    ):
        failed, output = vm.attempt(f"bash /media/install /media/site/{arguments}")
        assert failed and cause in output
    vm.run("[ ! -e /etc/solegate -a ! -e /opt/solegate ]")


def test_installation_and_first_verdict(vm):
    vm.run(ALLOW_FOR_EMULATION + PREPARE)
    vm.start_broker()
    mark_clock(vm, synchronised=True)  # before any guest is added, so that theirs can be purged without a day's wait
    vm.run("bash /media/install --write-device-key /media/site/door-1.toml")
    assert vm.run("ps -o user= -p $(systemctl show --value -p MainPID solegate)").strip() == "solegate"
    vm.run("solegate enrol ada /media/ada.wav --until never; systemctl stop solegate")
    vm.run("solegate enrol ben /media/ben.wav --until never; systemctl start solegate")
    assert_in_service(vm, "1", ["ada", "ben"])
    vm.run("cd /etc/systemd/system; systemd-analyze verify --recursive-errors=no solegate*.{service,path}")
    vm.run("systemd-analyze security --threshold=25 solegate.service | tail -1; exit $PIPESTATUS")


def test_the_service_trusts_the_clock_only_while_it_is_synchronised(vm):
    assert trusts_its_clock(vm)
    for synchronised in (False, True):
        mark_clock(vm, synchronised)
        vm.run("sleep 2")  # it looks every second
        assert trusts_its_clock(vm) == synchronised


def test_the_sandbox_reads_the_clock_and_cannot_set_it(vm):
    vm.run(f"printf %s {shlex.quote(TRY_CLOCK)} >/srv/try_clock.py")
    as_root = json.loads(vm.run("python3 /srv/try_clock.py"))
    mark_clock(vm, synchronised=True)  # setting the clock clears the mark
    assert set(as_root.values()) == {"done"}
    restart_with(vm, "ExecStartPre=sh -c 'python3 /srv/try_clock.py >/run/solegate/tried'")
    assert json.loads(vm.run("cat /run/solegate/tried")) == dict.fromkeys(as_root, "EPERM") | {"read": "done"}


def test_without_leave_to_ask_about_the_clock_nothing_is_deleted_by_age(vm):
    vm.run("solegate pass ben --end; printf '[privacy]\\nbiometrics_days = 0\\n' >>/etc/solegate/unit.toml")
    filters = vm.run("grep ^SystemCallFilter= /etc/systemd/system/solegate.service | grep -v adjtimex").splitlines()
    restart_with(vm, "SystemCallFilter=", *filters)
    assert_in_service(vm, "1", ["ada", "ben"])
    assert not trusts_its_clock(vm)
    assert with_biometrics(vm) == ["ada", "ben"]


def test_the_service_as_shipped_deletes_biometrics_by_age(vm):
    restart_with(vm)
    assert trusts_its_clock(vm)
    vm.wait_for("""grep '"biometrics_dropped"' /run/heard | grep -q '"ben"'""", timeout_s=120)
    assert with_biometrics(vm) == ["ada"]
    assert_in_service(vm, "1", ["ada", "ben"])


def test_sudo_and_the_service_both_write_the_high_water_mark(vm):
    mark = f"od -An -tx1 {STATE}/high-water"
    vm.run(f"systemctl stop solegate; rm {STATE}/high-water")  # as in a store of release 0.1
    vm.run("solegate enrol ben /media/ben.wav --until never")
    by_sudo = vm.run(mark)
    vm.run("systemctl start solegate")
    assert_in_service(vm, "1", ["ada", "ben"])
    assert vm.run(mark) != by_sudo
    assert with_biometrics(vm) == ["ada", "ben"]
    assert len({row["journal"] for row in map(json.loads, vm.run("grep '\"seq\"' /run/heard").splitlines())}) == 1


def test_installing_again_loses_nothing(vm):
    kept = "sha256sum /etc/solegate/{store.key,unit.toml} /boot/firmware/config.txt"
    before = vm.run(kept)
    vm.run("(cat /media/site/door-1.toml; echo '# issued again') >/tmp/door-1.toml")
    assert "already installed" in vm.run("bash /media/install /tmp/door-1.toml")
    assert vm.run(kept) == before
    vm.run("cmp /tmp/door-1.toml /etc/solegate/join.toml")
    vm.run("grep -x dtparam=spi=on /boot/firmware/config.txt; grep vc4 /boot/firmware/config.txt")
    assert_in_service(vm, "1", ["ada", "ben"])


def test_an_update_from_a_usb_stick(vm):
    model = vm.status()["model"]
    vm.insert_stick(vm.folder / "stick")
    outcome(vm, "2", "installed")
    vm.remove_stick()
    assert_in_service(vm, "2", ["ada", "ben"])
    assert vm.status()["model"] != model
    assert len(vm.run("ls -d /opt/solegate/parts/libraries-*").split()) == 1  # built twice, and alike
    assert update_steps(vm)[-3:] == ["preparing", "switching", "installed"]


def test_a_rollback_across_a_migration_restores_no_guest_and_no_seq(vm):
    vm.run("grep -q 'CREATE TABLE lockers' /var/lib/solegate/solegate.db*; solegate erase ben")
    before = journal(vm)
    vm.run("solegate update rollback")
    assert_in_service(vm, "1", ["ada"])
    after = journal(vm)
    assert after[: len(before)] == before
    assert [int(row["seq"]) for row in after] == list(range(1, len(after) + 1))
    assert len(after) > len(before)
    assert "2 withdrawn" in vm.run("solegate update status")


def test_an_update_by_mqtt(vm):
    vm.run(f"systemd-run --working-directory=/media {python(SERVE)}")
    vm.wait_for("</dev/tcp/127.0.0.1/8443")
    command = json.dumps({"id": "1", "url": "https://127.0.0.1:8443/solegate-3.bundle"})
    vm.run(f"mosquitto_pub {AS_SERVER} -t solegate/spa/door-1/command/update -m '{command}'")
    outcome(vm, "3", "installed")
    assert_in_service(vm, "3", ["ada"])
    assert update_steps(vm)[-5:] == ["downloading", "downloaded", "preparing", "switching", "installed"]


@pytest.mark.parametrize(("version", "cause"), [("4", "did not start. Last words."), ("5", "crashed or hung")])
def test_a_release_that_crashes_or_hangs_is_rolled_back(vm, version, cause):
    vm.run(f"cp /media/{version}.bundle {DROP}")
    assert cause in outcome(vm, version, "rolled_back")
    assert_in_service(vm, "3", ["ada"])
    assert update_steps(vm)[-1] == "rolled_back"
    assert not vm.run(f"ls {DROP}")


def test_a_power_cut_in_the_middle_of_an_update(vm):
    vm.run(f"cp /media/6.bundle {DROP}")
    vm.wait_for("readlink /opt/solegate/current | grep -q /6-")
    vm.cut_power()
    vm.boot()
    vm.listen()
    vm.wait_for("readlink /opt/solegate/healthy | grep -q /6-")
    outcome(vm, "6", "installed")
    assert "interrupted. The unit is back on 3" in history(vm)[-2]["detail"]
    assert_in_service(vm, "6", ["ada"])


def test_an_updater_that_dies_is_taken_over_from(vm):
    vm.run("systemd-run --unit=technician solegate update rollback")
    vm.wait_for("readlink /opt/solegate/current | grep -q /3-")
    vm.run("systemctl kill --signal=KILL technician")
    vm.wait_for("[ ! -e /opt/solegate/trial ]")
    assert "interrupted. The unit is back on 6" in outcome(vm, "3", "rolled_back")
    assert_in_service(vm, "6", ["ada"])


def test_a_silent_mat_is_a_fault_and_no_restart(vm):
    vm.run("""sed -i -e 's/"replay"/"serial"/' -e '/^path\\|^speed/d' /etc/solegate/unit.toml""")
    pid = vm.run("systemctl restart solegate; systemctl show -p MainPID solegate")
    assert vm.run("sleep 25; systemctl show -p MainPID solegate") == pid  # over twice the watchdog's period
    assert vm.status()["working"]["mat"] is False


def test_firmware_that_no_bridge_takes_is_rolled_back(vm):
    vm.run(f"cp /media/solegate-7.bundle {DROP}")
    assert "bootloader did not appear" in outcome(vm, "7", "rolled_back")
    assert vm.status()["release"].startswith("6-")
