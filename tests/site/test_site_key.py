"""Revoking a member, with no shell on any unit."""

from contextlib import ExitStack

from solegate.config import load_config
from solegate.link.topics import roster_topic
from solegate.protocol import commands
from solegate_tools.site.local_site import wait_for
from solegate_tools.site.plan import Plan
from tests.link.test_sync import until_it_knows
from tests.support.spa import enrol, names, refusal, solegate, welcome


def test_a_lost_unit_is_shut_out_and_no_guest_is_lost(spa):
    with ExitStack() as on:
        doors = [on.enter_context(spa.unit(name)) for name in ("door-1", "door-2")]
        enrol(doors[1].client, "Ann", 1)
        until_it_knows(doors[0], "Ann")
    old_topics, stolen = spa.retained_roster().keys(), spa.file("door-2").read_text()
    solegate("site", "revoke", "door-2", "--dir", spa.site)
    spa.stop_broker()
    spa.start_broker()
    spa.file("door-2").write_text(stolen)
    thief, first, third = spa.start("door-2", online=False), spa.start("door-1"), spa.start("door-3")
    enrol(spa.desk("door-1"), "Cy", 3)
    until_it_knows(third, "Ann", "Cy")
    assert first.admits(1) == "Ann"
    assert "broker" in thief.faults and names(thief.client) == ["Ann"]
    wait_for("the old roster to be cleared", lambda: not old_topics & spa.retained_roster().keys())
    assert "door-2" not in solegate("status", "--config", spa.file("desk")).stdout


def test_the_new_key_reaches_running_units_and_one_that_was_off_and_lasts(spa):
    solegate("site", "add-desk", "lost", "--dir", spa.site)
    old_file, old_key = spa.file("door-3").read_text(), load_config(spa.file("desk")).site_cipher.fingerprint
    first, second, spy = spa.start("door-1"), spa.start("door-2"), spa.wire()
    enrol(first.client, "Ann", 1)
    left_behind = spa.wire("door-3", "nothing")
    for number in range(300):  # with no digest, as an interrupted clearing leaves them
        left_behind.publish(roster_topic("spa", old_key, "record", f"{number % 256:02x}", f"{number:032}"), b"?", True)

    said = solegate("site", "revoke", "lost", "--dir", spa.site).stdout
    new_key = load_config(spa.file("desk")).site_cipher.fingerprint
    assert "have the site key: door-1, door-2" in said and "back: desk-mat, door-3" in said
    assert first.status.site_key == second.status.site_key == new_key != old_key
    assert not any(Plan.read(spa.site).site_key.encode() in payload for _, payload in spy.heard)
    enrol(spa.desk("door-1"), "Bo", 2)
    enrol(second.client, "Cy", 3)  # on the unit, whose settings still hold the old key
    until_it_knows(first, "Ann", "Bo", "Cy")
    wait_for("the old roster to go", lambda: not any(old_key in topic for topic in spa.retained_roster()))

    spa.file("door-3").write_text(old_file)
    with spa.unit("door-3") as third:
        until_it_knows(third, "Ann", "Bo", "Cy")
    spa.stop_broker()
    assert spa.start("door-3", online=False).status.site_key == new_key


def test_a_key_that_is_not_from_the_sites_folder_or_is_older_is_not_taken(spa):
    door, plan = spa.start("door-1", model=None), Plan.read(spa.site)
    welcome(door, "Ann", "AAAA")
    forged = plan.model_copy(deep=True)
    forged.authority = Plan.new("spa", ["127.0.0.1"], 1, spa.folder).authority
    forged.revoke("desk")
    assert refusal(door, commands.SetSiteKey(notice=forged.key_notice())) == "site_key"
    notices = []
    for member in ("door-2", "door-3"):
        plan.revoke(member)
        notices.append(plan.key_notice())
    door.ask(commands.SetSiteKey(notice=notices[1]))
    newest = door.status.site_key
    door.ask(commands.SetSiteKey(notice=notices[0]))
    assert door.status.site_key == newest and newest not in plan.retired_site_keys
