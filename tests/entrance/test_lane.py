"""A real unit behind a staged lane, and then behind two bridges."""

from contextlib import ExitStack

import numpy as np
import pytest

from solegate.access.risk import Risks
from solegate.config import load_config
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.mat.recording import read_walks, write_recording
from solegate.mat.stream import Block, Gap
from solegate.mat.stride import Stride
from solegate.models.folder import write_model
from solegate.protocol import commands
from solegate.service import Hardware, Service, stopped_unit
from solegate_tools.simulator.hardware.serial_port import SerialDevice
from solegate_tools.simulator.lane import Route, SimulatedLane, one_after_the_other
from solegate_tools.simulator.odd import SCENES
from solegate_tools.simulator.stage import StagedMat
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import running, wait_for
from tests.support.bootloader import Bootloader, firmware_file
from tests.support.crossings import detect
from tests.support.entrance import Entrance
from tests.support.spa import Door, enrol, strides_of, welcome
from tests.support.walkers import loaded, trained_part

ANN, BO, STRANGER = Walker(101), Walker(102), Walker(111)
CHANNELS = 176


class BreakableLane(StagedMat):
    """A pair that is `dead` gives only gaps."""

    dead = ()

    def read(self, stop):
        for samples in super().read(stop):
            is_lost = isinstance(samples, Block) and samples.pair in self.dead
            yield Gap("No samples.", len(samples.counts) / 1600, samples.pair) if is_lost else samples


class LaneDoor(Door):
    def __init__(self, config, reader):
        super().__init__(config, reader)
        self.mat, self.doorway = BreakableLane(pairs=2), SimulatedLane(3)

    def route(self, walker, **how):
        return self.doorway.route(walker, **how)

    def hears(self, *routes, after_s=1, **how):
        """The gist of what the journal gains, until the lane has given up on everyone."""
        return gist(self.play(np.vstack([self.doorway.play(*routes, **how), self.doorway.idle(3)]), after_s))


def gist(messages):
    told = [each for each in messages if each.get("type") not in ("door_opened", "fault", "mat_fault")]
    return [(each.get("decision") or each["type"], each["guest"]) for each in told]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    write_model(folder, {"mat": trained_part()})
    return folder


@pytest.fixture
def start(tmp_path, model):
    def start(more=""):
        (tmp_path / "unit.toml").write_text(
            f'site = "spa"\nunit = "door"\nmodel = "{model}"\n{more}\n[wristband]\npath = "reader"\n'
            '[mat]\nsource = "replay"\npath = "staged"\n[mat.second_pair]'
        )
        config = load_config(tmp_path / "unit.toml")
        door = LaneDoor(config, stack.enter_context(SerialDevice(config.wristband.path)))
        stack.enter_context(running(Service(config, Hardware(door.mat))))
        for name, walker in (("Ann", ANN), ("Bo", BO)):
            enrol(door.client, name, walker.seed)
        wait_for("templates", lambda: door.status.mat.guests == 2)
        return door

    with ExitStack() as stack:
        yield start


@pytest.fixture
def admitted(monkeypatch):
    """How many strides each admission hands on to be learnt from."""
    counts, build = [], Doorkeeper.__init__

    def build_and_listen(self, *arguments):
        build(self, *arguments)
        self.admitted.subscribe(lambda _guest, strides, _decision: counts.append(len(strides)))

    monkeypatch.setattr(Doorkeeper, "__init__", build_and_listen)
    return counts


@pytest.mark.parametrize("is_sure", [True, False])
def test_one_walk_gets_one_verdict_as_soon_as_the_door_is_sure(start, admitted, is_sure):
    counts, model = SimulatedLane(3).walk(ANN), loaded(trained_part())
    (first,) = detect(np.ascontiguousarray(counts[:, :CHANNELS]))
    template = model.template(list(map(Stride.from_bytes, strides_of(ANN.seed))), [])
    rarity = model.compare([model.describe(first.stride)], template[None]).rarity[0]
    needed = rarity - (2 if is_sure else 0.6)
    door = start(f"[risk]\nstranger_percent = {min(10, 10 ** (Risks().needed_on_lane(2) - needed))}")
    half_way = round((first.ended_s + 0.4) * 1600)
    heard = [gist(door.play(counts[:half_way], after_s=1)), gist(door.play(counts[half_way:], after_s=0))]
    assert heard == ([[("accept", "Ann")], []] if is_sure else [[], [("accept", "Ann")]])
    assert admitted == [2]


def test_a_queue_a_second_apart_gets_its_verdicts_in_order(start):
    door = start()
    queue = [door.route(walker).later(1.0 * place) for place, walker in enumerate((STRANGER, ANN, BO, Walker(112)))]
    assert door.hears(*queue) == [
        ("retry", None),
        ("accept", "Ann"),
        ("accept", "Bo"),
        ("retry", None),
        ("tailgate", "Bo"),
    ]


def test_leavers_and_trolleys_are_one_event_each(start):
    door = start()
    assert door.hears(door.route(ANN), door.route(BO).later(1), leaving=True) == [("exit", None)] * 2
    wheels = [SCENES["trolley"](ANN, np.random.default_rng(0), door.config.geometry)] * 2
    assert door.hears(one_after_the_other(*wheels)) == [("crossing", None)]


def test_a_tap_and_a_companion_are_a_passage_each(start):
    door = start()
    welcome(door.client, "Cy", "04A1B2C3", companions=1)
    door.pause(1)
    door.tap("04A1B2C3")
    routes = [door.route(Walker(seed)).later(place) for place, seed in enumerate((111, 112, 113))]
    assert door.hears(*routes, after_s=0) == [("passage", "Cy"), ("passage", "Cy"), ("retry", None), ("tailgate", "Cy")]


@pytest.mark.parametrize("flawed_pair", [0, 1])
@pytest.mark.parametrize("scene", ["half_off", "one_step", "standing"])
def test_a_flaw_on_one_pair_leaves_the_other_to_decide(start, scene, flawed_pair):
    door, scenes = start(), [scene if pair == flawed_pair else "barefoot" for pair in (0, 1)]
    treads = (SCENES[name](ANN, door.doorway.rng, door.config.geometry) for name in scenes)
    assert door.hears(one_after_the_other(*treads)) == [("accept", "Ann")]


def test_a_guest_who_stops_between_the_pairs_is_judged_again_only_if_the_door_has_locked(start):
    door = start()
    assert door.hears(door.route(ANN, pause_s=1.4)) == [("accept", "Ann")]
    assert door.hears(door.route(ANN, pause_s=7)) == [("accept", "Ann")] * 2


def test_a_stranger_who_stops_on_the_way_is_told_without_going_on(start):
    door = start()
    assert door.hears(Route(door.route(STRANGER).near, [])) == [("retry", None)]


@pytest.mark.parametrize("pair", [0, 1])
def test_with_one_bridge_dead_the_lane_is_one_pair(start, pair):
    door = start()
    door.pause(0.5)
    door.mat.dead = [pair]
    assert door.hears(door.route(STRANGER), door.route(ANN).later(1.1)) == [("retry", None), ("accept", "Ann")]
    assert door.hears(door.route(ANN), leaving=True) == [("exit", None)]
    door.pause(0.1)
    assert door.status.working.items() >= {"mat": True, "lane": False}.items()
    door.mat.dead = [0, 1]
    door.pause(1.5)
    assert "mat" in door.faults


def test_bad_sensors_of_the_second_pair_follow_those_of_the_first(start):
    door = start()
    for doorway, channel in zip(door.doorway.pairs, (5, 7), strict=True):
        doorway.break_sensor(channel, "stuck")
    door.pause(3)
    assert door.status.sensors == {5: "stuck", CHANNELS + 7: "stuck"}


def test_a_replay_judges_the_walk_that_its_end_cuts_short(tmp_path):
    lane = SimulatedLane(0)
    counts = lane.play(lane.route(ANN), Route(lane.route(BO).near, []).later(2))
    write_recording(tmp_path / "walks.wav", counts, lane.geometry)
    mat = '[mat]\nsource = "replay"\npath = "walks.wav"\nspeed = 0\n[mat.second_pair]'
    (tmp_path / "unit.toml").write_text(f'site = "spa"\nunit = "door"\n{mat}')
    Service(config := load_config(tmp_path / "unit.toml")).run()
    with stopped_unit(config, command := commands.ReadJournal(from_seq=1)) as execute:
        messages = execute(command).result["messages"]
    assert [each["reason"] for each in messages if "decision" in each] == ["no_model"] * 2


def test_two_bridges_are_read_recorded_flashed_and_survive_each_other(tmp_path):
    entrance = Entrance(tmp_path, "spi")
    first, second = entrance.bridge, entrance.add_second_pair()
    with first, second:
        status, printed = entrance.command("doctor")
        assert "The second pair: samples arrive over serial" in printed
        with entrance.running():
            wait_for("both bridges", lambda: entrance.status().working["lane"])
            assert entrance.status().source.items() >= {"link": "spi", "second_link": "serial"}.items()

            with entrance.start("record", out := tmp_path / "walk.wav", "--seconds", 4):
                wait_for("the recording to start", out.exists)
                counts = np.hsplit(SimulatedLane(0).walk(ANN), 2)
                for bridge, part in zip((first, second), counts, strict=True):
                    bridge.play(np.ascontiguousarray(part))
            assert list(map(len, read_walks(out, entrance.config.geometry))) == [2]
            assert [verdict["reason"] for verdict in entrance.journal("decision")] == ["no_model"]

            second.power_off()
            (fault,) = wait_for("the fault", lambda: entrance.status().faults)
            assert (fault.part, fault.cause.split(":")[0]) == ("lane", "The second pair")
            second.power_on()
            with Bootloader(second, drive=tmp_path / "bootloader-2"):
                status, printed = entrance.command("bridge", "flash", firmware_file(tmp_path, "2.0.0+new"), "--pair", 2)
            assert (status, printed) == (0, "The second pair's bridge runs 2.0.0+new.\n")
            assert entrance.status().source["firmware"] == "1.0.0+host"


def test_with_tap_first_both_pairs_compare_a_guest_who_has_claimed_and_nobody_else(start, admitted):
    door = start("[privacy]\ntap_first = true\n[risk]\nstranger_percent = 10")
    assert door.hears(door.route(ANN)) == [("retry", None)]
    door.ask(commands.Claim(guest="Ann"))
    assert (door.hears(door.route(ANN)), admitted) == ([("accept", "Ann")], [2])
