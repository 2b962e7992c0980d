import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from solegate.access.reasons import Reason
from solegate.protocol import commands
from solegate_tools.client.history import latest
from solegate_tools.desk.words import events
from solegate_tools.desk.words.reasons import explain
from solegate_tools.sandbox.people import Person
from solegate_tools.site.local_site import wait_for


@pytest.mark.parametrize("reason", list(Reason))
def test_every_reason_has_plain_words(reason):
    assert not re.search("`|_|The door says", " ".join(explain(reason)[:2]))


def test_a_sale_that_is_sent_twice_is_one_ticket(staff, guest, reception):
    key, person = guest("Twice Clicked"), staff("receptionist")
    for sale in ("a1", "a1", "b2"):
        assert person.post(f"/guests/{key}/tickets", ticket="ten visits", sale=sale).status_code == 200
    person.post(f"/guests/{key}/tickets", ticket="day", sale="b2")
    assert sorted(each.ticket for each in reception.guest(key).passes) == ["day", "ten visits", "ten visits"]


def test_a_ticket_can_end_at_a_time_or_after_a_while(staff, guest, reception):
    key, person = guest("Short Stay"), staff("receptionist")
    person.post(f"/guests/{key}/tickets", sale="a", until_time="+3h")
    person.post(f"/guests/{key}/tickets", sale="b", until="2060-03-01", until_time="15:00")
    for length in ("+3h", "+10"):
        refused = person.post(f"/guests/{key}/tickets", sale="c", until="2060-03-01", until_time=length)
        assert "either a last day, or a length" in refused.text
    soon, later = sorted(datetime.fromisoformat(each.valid_until) for each in reception.guest(key).passes)
    assert timedelta(hours=2.9) < soon - datetime.now(UTC) <= timedelta(hours=3)
    assert f"{later.astimezone():%F %R}" == "2060-03-01 15:00"


def test_a_new_guest_who_is_sent_twice_is_one_guest(staff, guest, reception):
    person, taken = staff("receptionist"), reception.guest(guest("Number Holder")).customer
    form = re.search(r'name="form" value="(\w+)"', person.post("/reception/new").text)[1]
    typed = {"form": form, "name": "Sent Twice", "ticket": "day", "wristband": "5E27"}
    assert "Another guest has that customer" in person.post("/reception/add", **typed, customer=taken).text
    for _ in range(2):
        assert "May come in." in person.post("/reception/add", **typed).text
    assert "before you changed it" in person.post("/reception/add", **typed, customer="S-2").text
    (added,) = reception.guests(guest="Sent Twice")
    assert len(added.passes) == 1 and person.asked == []


def test_a_wristband_is_taken_from_a_guest_with_a_ticket_only_after_asking(staff, guest, reception):
    wearer, other, person = guest("Band Wearer", "day"), guest("Band Wanter"), staff("receptionist")
    person.post(f"/guests/{other}/wristband", wristband=Person("Band Wearer").wristband.lower())
    assert person.asked == ["Take this wristband from Band Wearer?", "Replace their wristband?"]
    assert reception.guest(wearer).wristband is None
    assert "Is ALMA a wristband" in person.post(f"/guests/{wearer}/wristband", agree=False, wristband="Alma").text
    assert "4 to 32 letters and digits" in person.post(f"/guests/{other}/wristband", wristband="?").text


def test_withdrawing_recognition_asks_about_all_that_ends_with_it(staff, guest, reception):
    key, person = guest("Will Withdraw"), staff("receptionist")
    person.post(f"/guests/{key}/consent", recognition="on", learning="on", training="on")
    person.post(f"/guests/{key}/consent", learning="on", training="on")
    assert person.asked == ["Withdraw consent to recognition, learning and training?"]
    assert not reception.guest(key).learning.given
    assert "Changed their feet" not in person.get(f"/guests/{key}").text


def test_two_people_at_once_each_act_in_their_own_name(sandbox, staff, guest):
    people, key = [staff("manager"), staff("receptionist")], guest("Busy Guest")
    sales = [(people[number % 2], ("day", "sauna")[number % 2], f"s{number}") for number in range(6)]
    with ThreadPoolExecutor(6) as threads:
        list(
            threads.map(
                lambda s: s[0].post(f"/guests/{key}/tickets", ticket=s[1], sale=s[2], companions=s[2][1]), sales
            )
        )
    with sandbox.desk.pool.borrow() as site:
        first = latest(site.survey(), 4, guest=key, topic="staff")
        second = latest(site.survey(), 4, first.older, guest=key, topic="staff")
    *sold, _created = [message["detail"] for message in first.messages + second.messages]
    assert second.older is None and len(sold) == 6
    assert {(each["operator"], each["passes"][-1]["ticket"]) for each in sold} == {
        ("Sandbox manager", "day"),
        ("Sandbox receptionist", "sauna"),
    }


def test_a_ticket_is_edited_and_a_stale_form_undoes_nothing(staff, reception):
    manager, version = staff("manager"), reception.ask(commands.ShowRules()).version
    bad = manager.post("/rules/ticket", version=version, name="evening", valid_for="soon")
    assert "The ticket evening: “valid for” cannot be read." in bad.text
    manager.post(
        "/rules/ticket", version=version, name="evening", valid_for="1 day", hours="18:00-22:00", zones=["spa"]
    )
    assert "meanwhile" in manager.post("/rules/zone", version=version, name="spa", cap="1").text
    now = reception.ask(commands.ShowRules())
    assert (now.rules.tickets["evening"].hours, now.rules.zones["spa"].cap) == (("18:00-22:00",), 200)
    turned = {"door": ["entrance", "exit"], "leaves": ["spa", "outside"], "enters": ["outside", "spa"]}
    question = manager.post("/rules/doors", agree=False, version=now.version, confirmed="Remove sauna?", **turned)
    assert "Make entrance a way out?" in question.text


def test_an_order_names_the_unit_that_is_away(staff, away):
    manager = staff("manager")
    with away("sauna"):
        assert "The site is locked down. Not yet confirmed by sauna" in manager.post("/lockdown", on="on").text
        assert "It does not answer. Check its power" in manager.get("/units").text
        assert "The lockdown has ended." in manager.post("/lockdown").text


def test_a_conflict_is_listed_and_settled(sandbox, staff, away, guest, reception):
    keys, manager = [guest("Clash One"), guest("Clash Two")], staff("manager")
    with away("broker"):
        for key, unit in zip(keys, ("reception", "entrance"), strict=True):
            sandbox.spa.unit(unit).client.ask(commands.AssignWristband(guest=key, wristband="C1A5"))
    wait_for("the conflict", lambda: all(key in manager.get("/conflicts").text for key in keys))
    manager.post(f"/conflicts/{keys[0]}", fact="wristband")
    assert [reception.guest(key).wristband for key in keys] == ["C1A5", None]
    assert "nothing to settle" in manager.get("/conflicts").text


def test_an_update_shows_its_steps(sandbox, staff):
    technician = staff("technician")
    assert "must begin with https" in technician.post("/units/exit/update", url="http://127.0.0.1/x").text
    sandbox.spa.unit("exit").client.ask(commands.ReportUpdate(step="rolled_back", release="1.1", detail="It hung."))
    assert "Update 1.1: rolled back. It hung." in technician.get("/units/exit").text


def test_prometheus_gets_figures_and_no_names(sandbox, staff, guest):
    key = guest("Metric Guest", "day")
    sandbox.stage.act("tap", Person("Metric Guest"), "entrance")
    wait_for("the verdict", lambda: sandbox.desk.feed.decided["entrance", "accept", "wristband"])
    token = (sandbox.spa.folder / "desk/metrics.token").read_text().strip()
    text = staff().get("/metrics", headers={"Authorization": f"Bearer {token}"}).text
    figures = {
        (s.name, *s.labels.values()): s.value for each in text_string_to_metric_families(text) for s in each.samples
    }
    assert figures["solegate_unit_up", "sauna"] == 1 and figures["solegate_disk_free_bytes", "exit"] > 0
    assert figures["solegate_verdicts_total", "accept", "wristband", "entrance"] >= 1
    assert "Metric" not in text and key not in text


def test_footprints_that_were_deleted_by_age_are_not_said_to_be_updated():
    detail = {"operator": "retention", "created": False, "changed": sorted(events.PRINTS)}
    assert events.describe({"type": "guest_changed", "detail": detail}).startswith("Deleted their footprints")


def test_a_way_out_does_not_warn_of_guests_whom_it_would_refuse(sandbox, monkeypatch):
    monkeypatch.setattr("solegate.recognition.outlook.ENOUGH_ADMITTED_PERCENT", 101)
    entrance, way_out = (sandbox.spa.unit(name).client.ask(commands.Status()) for name in ("entrance", "exit"))
    assert way_out.mat.guests and "admits only" in str(entrance.warnings) and "admits only" not in str(way_out.warnings)


def test_a_technician_reads_a_units_doctor_and_log(sandbox, staff):
    (sandbox.spa.unit("exit").client.config.state_dir / "unit.log").write_text("The last run <b>failed</b>.\n")
    technician = staff("technician")
    assert 'href="/units/exit/doctor"' in technician.get("/units/exit").text
    page = technician.get("/units/exit/doctor").text
    assert "answers its test case" in page and "The last run &lt;b&gt;failed" in page
