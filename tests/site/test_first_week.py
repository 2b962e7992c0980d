from solegate.protocol import commands
from solegate_tools.client.export import fetch_holdings
from solegate_tools.site.local_site import wait_for
from tests.support.spa import enrol, solegate, welcome

VOLUNTEERS = range(100, 116)


def test_from_an_empty_site_to_a_guest_who_walks_in(spa):
    desk, strides, model = ("--config", spa.file("desk")), spa.folder / "strides", spa.folder / "model"
    with spa.unit("desk-mat", model=None), spa.unit("door-1", model=None) as door:
        front = spa.desk("desk-mat")
        solegate("wristband", "assign", "Private Person", "0099", "--until", "never", *desk)
        for person in VOLUNTEERS:
            welcome(front, f"guest {person}", f"{person:04}")
            front.ask(commands.SetConsent(guest=f"guest {person}", training=True))
        enrol(front, "Ann", 1)
        wait_for("the roster", lambda: door.status.guests == len(VOLUNTEERS) + 2)

        assert door.walk(1)["reason"] == "no_model"
        for _visit in range(5):
            for person in (99, *VOLUNTEERS):
                assert door.tap(f"{person:04}")["decision"] == "accept"
                assert door.walk(person, after_s=0)["type"] == "passage"
            door.pause(9)
        assert not door.events("tailgate")
        wait_for("the last strides", lambda: len(fetch_holdings(door.client, guest="guest 115").observed) == 5)

        assert "80 strides of 16 guests" in solegate("collect", "--out", strides, *desk).stdout
        front.ask(commands.SetConsent(guest="guest 115", training=False))
        wait_for("the withdrawal", lambda: not door.ask(commands.Guests(guest="guest 115")).guests[0].training.given)
        assert "75 strides of 15 guests" in solegate("collect", "--out", strides, *desk).stdout
    assert len(list(strides.rglob("*.stride"))) == 75 and "guest" not in (strides / "manifest.csv").read_text()
    solegate("train", strides / "manifest.csv", "--out", model)

    door = spa.start("door-1", model=model)
    assert (door.admits(1, tries=6), door.admits(11)) == ("Ann", None)
    spa.start("desk-mat", model=None)
    assert f"model {door.status.model}" in solegate("erase", "guest 100", *desk).stdout
    assert "70 strides of 14 guests" in solegate("collect", "--out", strides, *desk).stdout
    assert "model" not in solegate("erase", "Ann", *desk).stdout


def test_collecting_goes_on_past_pages_of_guests_who_were_never_asked(spa, monkeypatch):
    monkeypatch.setattr("solegate.control.records.PAGE_SEARCHED", 2)
    with spa.unit("door-1", model=None) as door:
        keys = [door.ask(commands.SetGuest(name=f"guest {number}")).guest_key for number in range(7)]
        door.ask(commands.SetConsent(guest=max(keys), training=True))
        *empty, (part,) = door.client.sealed_parts(commands.Collect)
    assert empty == [[], [], []] and max(keys).encode() in part
