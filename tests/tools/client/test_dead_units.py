"""A desk among units that the broker takes for online, and that are not."""

import json
import zipfile

import pytest

from solegate.config import load_config
from solegate.errors import SolegateError
from solegate.protocol import commands
from solegate.store.store import FILE
from solegate_tools.client import liveness
from solegate_tools.client.broker import BrokerClient
from solegate_tools.client.errors import OutcomeUnknown, Unreachable
from solegate_tools.client.site import connect
from solegate_tools.site.local_site import wait_for
from tests.support.spa import names, solegate, welcome


@pytest.fixture
def site(spa):
    return spa.enter_context(connect(spa.file("desk")))


def with_ann_at_two_doors(spa, units):
    units.start("door-1", "door-2")
    key, second = welcome(spa.desk("door-1"), "Ann", "AAAA"), spa.desk("door-2")
    wait_for("Ann to spread", lambda: names(second))
    return key


def test_after_a_power_cut_each_command_uses_the_living_unit_and_names_the_dead_one(spa, units):
    with_ann_at_two_doors(spa, units)
    units.power_cut("door-1")
    with BrokerClient(load_config(spa.file("desk"))) as broker:
        assert "door-1" in broker.online

    def incomplete(*words):
        done = solegate(*words, "--config", spa.file("desk"), check=False)
        assert done.returncode == 1 and "door-1" in done.stdout + done.stderr
        return done.stdout

    living, dead = map(json.loads, incomplete("status", "--json").splitlines())
    assert (living["unit"], living["state"], dead) == ("door-2", "online", {"state": "offline", "unit": "door-1"})
    assert incomplete("lockdown") == "Locked down only at door-2.\n"
    assert ",door-2," in incomplete("log")
    assert "door-2 is running" in incomplete("doctor")
    assert "0 strides" in incomplete("collect", "--out", spa.folder / "strides")
    incomplete("export", "Ann", "--out", spa.folder / "ann.zip")
    with zipfile.ZipFile(spa.folder / "ann.zip") as archive:
        assert json.loads(archive.read("guest.json"))["journal"].keys() == {"door-2"}
    solegate("backup", spa.folder / "backup", "--config", spa.file("desk"), SOLEGATE_PASSPHRASE="a long passphrase")


def test_a_read_goes_on_at_another_unit_and_open_does_not(spa, units, site):
    with_ann_at_two_doors(spa, units)
    reader, opener = site.unit(), spa.desk(None)
    assert reader.unit == opener.unit == "door-1"
    units.freeze("door-1")
    assert names(reader) == ["Ann"]
    with pytest.raises(Unreachable, match="door-1 is not online"):
        reader.ask(commands.Open())
    with pytest.raises(OutcomeUnknown, match="door-1"):
        opener.ask(commands.Open())
    assert "door_opened" not in [message["type"] for message in spa.desk("door-2").journal()]
    units.thaw("door-1")
    wait_for("it to count again", lambda: not site.survey().left_out)


def test_a_lockdown_is_repeated_at_another_unit_and_its_end_is_not(spa, units):
    units.start("door-1", "door-2")
    locker, unlocker, second = spa.desk(None), spa.desk(None), spa.desk("door-2")
    units.freeze("door-1")
    locker.ask(commands.Lockdown())
    with pytest.raises(OutcomeUnknown):
        unlocker.ask(commands.Lockdown(on=False))
    assert second.ask(commands.Status()).lockdown


def test_a_unit_that_dies_while_it_is_read_is_left_out(spa, units, site):
    units.start("door-1", "door-2")
    survey = site.survey()
    units.freeze("door-1")
    assert survey.ask(names) == {"door-2": []}
    assert "stopped answering" in survey.left_out["door-1"]


def test_a_unit_whose_store_is_faulty_is_left_out_and_does_not_confirm(spa, units, site):
    with spa.unit("door-1", model=None, mat=False):
        pass
    (spa.folder / "door-1/state" / FILE).write_bytes(b"?" * 9000)
    spa.start("door-1", model=None, mat=False)
    units.start("door-2")
    welcome(site.unit(), "Ann", "AAAA")
    assert "faulty" in site.survey().left_out["door-1"]
    assert site.order(commands.Erase(guest="Ann")).unconfirmed == ["door-1"]


def test_a_long_command_lasts_while_the_unit_lives_and_ends_when_it_dies(spa, units):
    spa.start("desk-mat")
    with pytest.raises(SolegateError) as error:
        spa.desk("desk-mat").ask(commands.Enrol(guest="Ann", timeout_s=liveness.SILENT_S + 3))
    assert error.value.code == "timed_out"
    units.start("door-1")
    door = spa.desk("door-1")
    units.freeze("door-1")
    with pytest.raises(OutcomeUnknown, match="stopped answering"):
        door.ask(commands.Enrol(guest="Ann", timeout_s=3600))


def test_a_unit_s_own_file_cannot_command_another(spa, units):
    units.start("door-1")
    with pytest.raises(SolegateError, match="desk's file"), connect(spa.file("door-2"), "door-1") as site:
        site.unit()
