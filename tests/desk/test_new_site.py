from contextlib import contextmanager

import pytest

from solegate.config import load_config
from solegate.errors import Refused
from solegate.protocol import commands
from solegate_tools.client.live import pressure_on
from solegate_tools.client.site import reach
from solegate_tools.desk.app import create_app
from solegate_tools.desk.desk import Desk
from solegate_tools.site.local_site import wait_for

PAGES = "reception inside report rules lockdown recognition conflicts import staff audit units units/door-1"


@contextmanager
def first_manager(spa, staff):
    desk = Desk(load_config(spa.file("desk")), spa.folder / "desk")
    with desk.running():
        wait_for("the desk to hear the door", lambda: desk.feed.is_online.get("door-1"))
        manager = staff(app=create_app(desk, ["localhost"]))
        manager.post(f"/set-up/{desk.setup_token}", name="Mo", password="x" * 10, again="x" * 10)
        yield manager


def test_a_site_with_no_rules_no_model_and_no_reception_is_run_from_the_desk(spa, staff):
    door = spa.start("door-1", model=None, mat=False)
    (spa.folder / "desk").mkdir(exist_ok=True)
    (spa.folder / "desk/consent.toml").write_text('recognition = "Erkennt mich! Das ist Biometrie."')
    with first_manager(spa, staff) as manager:
        assert {page: manager.get(f"/{page}").status_code for page in PAGES.split()} == dict.fromkeys(
            PAGES.split(), 200
        )
        assert "May come in." in manager.post("/reception/add", name="Una", until="2099-01-01", wristband="A1B2").text
        assert door.tap("A1B2")["guest"] == "Una"
        door.tap("0F0075BCD117")
        wait_for("the unknown number", lambda: "0F0075BCD117" in manager.get("/reception/verdicts").text)
        assert (
            "<b>Erkennt mich!</b>"
            in manager.get(f"/guests/{door.ask(commands.Guests()).guests[0].guest_key}/consent").text
        )

        manager.post("/rules/site", time_zone="Pacific/Auckland", closing_time="03:00")
        version = door.ask(commands.ShowRules()).version
        manager.post("/rules/doors", version=version, door="door-1", leaves="outside", enters="baths")
        assert "baths: 0 people" in manager.get("/inside").text
        manager.post("/doors/open", door="door-1")
        assert door.events("door_opened")[-1]["detail"]["operator"] == "Mo"


def test_a_server_cannot_read_the_pressure(sandbox):
    with reach(sandbox.spa.file("server"), "reception") as server, pytest.raises(Refused, match="site key"):
        pressure_on(server)
