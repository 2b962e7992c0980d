from contextlib import suppress

import numpy as np
import pytest

from solegate.errors import Refused, SolegateError
from solegate.mat.stream import Gap
from solegate.protocol import commands
from solegate.protocol.messages import Event, Verdict
from solegate_tools.simulator.walker import Walker
from solegate_tools.site.local_site import wait_for
from tests.support.spa import enrol, in_days, refusal, strides_of, welcome


@pytest.fixture
def door(spa):
    door = spa.start("door-1")
    for person, name in enumerate(("Ann", "Bo", "Cy"), 1):
        enrol(door.client, name, person)
    wait_for("templates", lambda: door.status.mat.guests == 3)
    return door


def gist(verdict):
    return verdict["decision"], verdict["reason"], verdict["guest"]


def test_the_server_hears_of_guests_strangers_and_leavers_in_order(spa, door):
    server = spa.wire()
    first = door.status.last_seq + 1
    assert [door.admits(person) for person in (1, 11, 3)] == ["Ann", None, "Cy"]
    assert [message["type"] for message in door.play(door.doorway.walk(Walker(1), leaving=True))] == ["exit"]
    wait_for("the exit", lambda: any(event["type"] == "exit" for event in server.messages("event")))
    verdicts, events = (
        map(Verdict.model_validate, server.messages("verdict")),
        map(Event.model_validate, server.messages("event")),
    )
    heard = sorted(message.seq for message in (*verdicts, *events) if message.seq >= first)
    assert heard == list(range(first, door.status.last_seq + 1))
    assert [event["guest"] for event in door.events("door_opened")] == ["Ann", "Cy"]


@pytest.mark.parametrize(
    ("scene", "reason"),
    [("half_off", "off_mat"), ("two_people", "two_people"), ("sandals", "footwear"), ("small_child", "small_child")],
)
def test_a_bad_capture_is_named_and_never_accepted(door, scene, reason):
    assert [gist(message) for message in door.scene(scene)] == [("retry", reason, None)]
    assert not door.faults


def test_wheels_are_an_event_and_no_verdict(door):
    assert {(message["type"], message["detail"]["flaw"]) for message in door.scene("trolley")} == {
        ("crossing", "wheels")
    }


def test_a_stride_across_a_gap_is_not_scored_and_the_fault_is_reported(door):
    counts = door.doorway.walk(Walker(1))
    door.mat.play(np.concatenate([door.doorway.idle(1), counts[:1600]]))
    door.mat.play(Gap("The bridge was reset.", 0.01))
    assert [gist(m) for m in door.play(counts[1616:], after_s=0) if "decision" in m] == [("retry", "gap", None)]
    assert door.events("mat_fault")[0]["detail"]["cause"] == "The bridge was reset."


def test_a_claim_is_checked_against_that_guest_alone_and_backs_off(door):
    for _ in range(3):
        door.pause(9)
        door.ask(commands.Claim(guest="Bo"))
        assert gist(door.walk(1, after_s=0)) == ("retry", "no_match", "Bo")
    with pytest.raises(SolegateError, match="Too many tries"):
        door.ask(commands.Claim(guest="Bo"))


@pytest.mark.parametrize(
    ("limits", "reason"),
    [
        ({"valid_until": in_days(-0.1)}, "expired"),
        ({"valid_from": in_days(1)}, "not_yet_valid"),
        ({"doors": ["door-2"]}, "wrong_door"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pass_holds_only_when_and_where_it_says_and_a_refusal_says_which(spa, door, limits, reason):
    spa.start("door-2", model=None)
    door.ask(commands.AssignWristband(guest="Ann", wristband="AAAA"))
    wait_for("the other door to be known", lambda: takes(door, commands.SetPass(guest="Ann", **limits)))
    assert {gist(door.walk(1)) for _ in range(3)} - {("retry", "no_match", None)} == {("deny", reason, "Ann")}
    assert gist(door.tap("AAAA")) == ("deny", reason, "Ann")
    assert refusal(door, commands.Claim(guest="Ann")) == "no_pass"
    assert door.status.mat.guests == 2
    door.ask(commands.SetPass(guest="Ann", valid_from=in_days(-1), valid_until=in_days(1), doors=["door-1"]))
    assert door.admits(1) == "Ann"


def takes(door, command):
    with suppress(Refused):
        return door.ask(command)


def test_neither_an_enrolment_nor_a_wristband_opens_without_a_pass(door):
    enrol(door.client, "Dee", 4, add_pass=None)
    door.ask(commands.AssignWristband(guest="Eve", wristband="EEEE"))
    assert gist(door.tap("EEEE")) == ("deny", "no_pass", "Eve")
    wait_for("Dee's template", lambda: gist(door.walk(4)) == ("deny", "no_pass", "Dee"))
    assert not door.events("door_opened")


def test_yesterdays_record_of_the_same_feet_does_not_compete_with_todays(door):
    door.ask(commands.SetPass(guest="Ann", valid_until=in_days(-0.1)))
    today = enrol(door.client, "Ann", strides=strides_of(1, seed=5), new=True).guest_key
    wait_for("her template", lambda: door.status.mat.guests == 3)
    verdicts = [door.walk(1) for _ in range(5)]
    assert "ambiguous" not in {verdict["reason"] for verdict in verdicts}
    assert {verdict["guest_key"] for verdict in verdicts if verdict["decision"] == "accept"} == {today}


def test_one_more_than_the_pass_covers_is_tailgating(door):
    door.ask(commands.SetPass(guest="Ann", companions=1))
    assert door.admits(1) == "Ann"
    passage = door.walk(11, after_s=0)
    assert (passage["type"], passage["guest"], door.events("tailgate")) == ("passage", "Ann", [])
    assert door.walk(12, after_s=0)["decision"] == "retry"
    assert [(event["guest"], event["detail"]) for event in door.events("tailgate")] == [("Ann", {"people": 1})]


def test_a_claim_made_while_another_guest_is_on_the_mat_waits_for_the_next_stride(door):
    counts = door.doorway.walk(Walker(1))
    door.pause(11)
    door.mat.play(counts[: len(counts) // 2])
    door.ask(commands.Claim(guest="Bo"))
    (ann,) = (message for message in door.play(counts[len(counts) // 2 :], after_s=0) if "decision" in message)
    assert (gist(ann), gist(door.walk(2, after_s=0))) == (("accept", "identified", "Ann"), ("accept", "verified", "Bo"))


def test_two_open_commands_make_two_places_and_name_their_operators(door):
    door.pause(11)
    for operator in ("Front desk", "Manager"):
        door.ask(commands.Open(operator=operator, longer=True))
    assert [door.walk(person, after_s=0).get("type") for person in (11, 12, 13)] == ["passage", "passage", None]
    assert [event["detail"]["operator"] for event in door.events("door_opened")] == ["Front desk", "Manager"]


def test_a_wristband_is_a_key_without_biometrics_and_only_a_claim_with_them(door):
    welcome(door, "Dee", "04:a1:b2")
    door.ask(commands.AssignWristband(guest="Ann", wristband="AAAA"))
    assert gist(door.tap("04A1B2")) == ("accept", "wristband", "Dee")
    assert gist(door.tap("FFFF")) == ("deny", "unknown_wristband", None)
    door.pause(11)
    door.reader.tap("AAAA")
    assert wait_for("the claim", lambda: (verdict := door.walk(11, after_s=0))["guest"] and verdict)["guest"] == "Ann"
    assert [event["guest"] for event in door.events("door_opened")] == ["Dee"]
    door.ask(commands.BlockWristband(guest="Dee"))
    assert gist(door.tap("04A1B2")) == ("deny", "blocked_wristband", "Dee")


def test_withdrawing_consent_keeps_the_wristband(door):
    door.ask(commands.AssignWristband(guest="Ann", wristband="AAAA"))
    door.ask(commands.SetConsent(guest="Ann", recognition=False, operator="Front desk"))
    (ann,) = door.client.guests(guest="Ann")
    assert (ann.strides, ann.recognition.given, ann.recognition.operator, ann.training) == (
        0,
        False,
        "Front desk",
        None,
    )
    assert door.admits(1) is None
    assert gist(door.tap("AAAA")) == ("accept", "wristband", "Ann")


def test_nothing_opens_in_a_lockdown(door):
    door.ask(commands.AssignWristband(guest="Dee", wristband="DDDD"))
    door.ask(commands.Lockdown())
    assert gist(door.walk(1)) == ("deny", "lockdown", None)
    assert gist(door.tap("DDDD")) == ("deny", "lockdown", "Dee")
    with pytest.raises(SolegateError, match="locked down"):
        door.ask(commands.Open())
    assert not door.events("door_opened")
    door.ask(commands.Lockdown(on=False))
    assert door.admits(1) == "Ann"


def test_a_broken_sensor_is_reported_once(door):
    door.doorway.break_sensor(40, "stuck")
    door.pause(30)
    wait_for("the fault", lambda: "sensors" in door.faults)
    assert [event["detail"] for event in door.events("sensor_fault")] == [{"channels": {"40": "stuck"}}]


def test_a_guest_who_carries_a_child_is_an_event(door):
    for _ in range(5):
        door.scene("carried_child")
    assert {event["guest"] for event in door.events("carrying")} == {"Ann"}
