"""Today's program on what release 0.1.0 wrote."""

import os

import numpy as np

from solegate_tools.simulator.sole import scan_of
from solegate_tools.site.local_site import wait_for
from tests.support.released import ANN, BANDS, PASSPHRASE, STRANGER, UNLIMITED, by_name, cut_to, terms, today
from tests.support.spa import SCANNER

PASSES = {
    "Ann": UNLIMITED,  # who had none, like the next three
    "Bo": UNLIMITED,
    "Ed": UNLIMITED,
    "Flo": UNLIMITED,
    "Cy": ("2024-01-01T00:00:00.000Z", "2990-01-01T00:00:00.000Z", ["door-1"], 2, True),
    "Di": (None, "2024-01-15T08:00:00.000Z", None, 0, False),
    "Zoë Müller": (None, None, ["door-2"], 0, False),
}


def check_guests(site, guests):
    said = by_name(site.said["guests"])
    assert {name: cut_to(said[name], guest) for name, guest in guests.items()} == said
    assert {name: [terms(each) for each in guest["passes"]] for name, guest in guests.items()} == {
        name: [each] for name, each in PASSES.items()
    }
    assert (guests["Ann"]["strides"], guests["Ann"]["scans"], guests["Ann"]["recognition"]["given"]) == (5, 1, True)
    assert guests["Ed"]["wristband_blocked"] and guests["Flo"]["training"]["given"]


def test_each_guest_has_the_captures_and_the_access_that_they_had(site):
    with site.run(today) as door:
        check_guests(site, door.guests())
        site.check_captures(today, "Ann", *site.at("door-1"))
        site.check_captures(today, "Flo", *site.at("door-1"))
        assert "2 strides of 1 guest" in today("collect", "--out", site.folder / "strides", *site.at_desk).stdout
        assert {name: door.tap(number) for name, number in BANDS.items()} == {
            **dict.fromkeys(("Ann", "Bo", "Cy", "Flo"), "wristband"),
            "Di": "expired",
            "Ed": "blocked_wristband",
            "Gus": "unknown_wristband",
            "Zoë Müller": "wrong_door",
        }
        status = door.ask("status", thorough=True)
        assert not status["faults"] and status["site_key"] == site.said["status"]["site_key"]


def test_the_journal_goes_on_and_no_answered_command_is_done_again(site):
    said = site.said["journal"]
    with site.run(today) as door:
        assert [cut_to(old, new) for old, new in zip(said, door.journal(), strict=False)] == said
        (late,) = wait_for("the verdict that was left behind", lambda: site.server.messages("door-1/verdict"))
        assert (late["id"], late["guest"], late["late"]) == (said[-1]["id"], "Ed", True)

        assert door.reply("open", id="open-1")["code"] == "id_used"
        assert door.reply("erase", id="erase-1", guest="Bo")["code"] == "id_used"
        assert door.tap(BANDS["Bo"]) == "wristband"
        journal = door.journal()
    assert [each["guest"] for each in journal[len(said) :] if each.get("type") == "door_opened"] == ["Bo"]
    assert [each["seq"] for each in journal] == list(range(1, len(journal) + 1))
    assert {each["journal"] for each in journal} == {site.said["status"]["journal"]}


def test_a_copy_of_the_store_is_still_noticed(site):
    os.utime(site.folder / "door-1/state/witness")
    with site.run(today) as door:
        assert door.ask("status")["journal"] != site.said["status"]["journal"]
        check_guests(site, door.guests())


def test_the_model_knows_the_enrolled_walker_and_no_other(site):
    assert site.recognised(today, STRANGER, ANN) == ["Ann", "Ann"]


def test_a_sole_model_of_the_release_knows_the_stored_scan(site, released):
    """It is trained here, because it is too large to commit."""
    released("simulate", "--out", site.folder / "scans", "--people", 4, "--strides", 0, "--scans", 2, "--seed", 5)
    released("train", site.folder / "scans/manifest.csv", "--out", site.folder / "soles")
    door = site.start("door-1", model=site.folder / "soles", more=SCANNER)
    verdict = door.scan(scan_of(ANN, np.random.default_rng(2), feet="right"))
    assert (verdict["decision"], verdict["guest"]) == ("accept", "Ann")


def test_the_backup_restores_into_an_empty_unit(site):
    new = site.at("door-2")
    assert "7 guests" in today("restore", site.folder / "backup", "--passphrase", PASSPHRASE, *new).stdout
    site.check_captures(today, "Ann", *new)
    with site.run(today, "door-2") as door:  # a restored unit opens for nobody until it has met the broker
        check_guests(site, door.guests())
        door.ask("erase", guest=site.said["replies"]["erase-1"]["result"]["guest_key"])  # only a tombstone allows it
    assert site.recognised(today, ANN, name="door-2") == ["Ann", "Ann"]


def test_a_unit_that_is_added_to_the_site_joins_the_old_members(site):
    members = {path: path.read_text() for path in site.site.glob("*.toml")}
    today("site", "add-unit", "sauna", "--dir", site.site)
    site.stop_broker()
    site.start_broker()
    for path, text in members.items():  # nobody hands out new files to the old members
        path.write_text(text)
    site.server = site.wire()
    with site.run(today), site.run(today, "sauna") as sauna:
        check_guests(site, today.guests(*site.at_desk, "--unit", "sauna"))
        assert sauna.admitted(BANDS) == {"Ann", "Bo", "Flo"}
