from solegate.entrance.walks import WalkJudge
from solegate.mat.response.learner import ResponseLearner
from solegate.protocol import commands
from solegate_tools.site.local_site import wait_for
from tests.support.spa import enrol


def test_a_stride_is_compared_only_after_a_tap_and_only_with_that_guest(spa, monkeypatch):
    door = spa.start("door-1", more="[privacy]\ntap_first = true\nobserve = true")
    for person, name in enumerate(("Ann", "Bo", "Cy"), 1):
        enrol(door.client, name, person)
    walks, learnt = [], []
    look_at, note_crossing = WalkJudge.look_at, ResponseLearner.note_crossing
    monkeypatch.setattr(WalkJudge, "look_at", lambda *given: walks.append(look_at(*given)) or walks[-1])
    monkeypatch.setattr(ResponseLearner, "note_crossing", lambda *given: learnt.append(1) or note_crossing(*given))

    verdict = door.walk(1)
    assert (verdict["reason"], verdict["guest"], verdict["score"]) == ("tap_first", None, None)

    door.ask(commands.Claim(guest="Ann"))
    assert door.walk(2, after_s=1)["reason"] == "no_match"  # Bo, whom any other door would know
    assert (door.walk(1, after_s=3)["reason"], learnt) == ("tap_first", [])

    door.ask(commands.Claim(guest="Ann"))
    assert door.walk(1, after_s=1)["reason"] == "verified"
    assert wait_for("the mat to learn", lambda: learnt) == [1]
    assert [len(walk.look.guests) if walk.look else 0 for walk in walks] == [0, 1, 0, 1]
