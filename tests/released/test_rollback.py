"""One store, under today's program, then release 0.1.0, then today's again."""

from tests.support.cohorts import walks
from tests.support.released import ANN, BANDS, PASSPHRASE, UNLIMITED, cut_to, terms, today

NEW_BANDS = {"Hal": "0010", "Ivy": "0011", "Jo": "0012", "Kit": "0013", "Lee": "0014"}
ALL_BANDS = BANDS | NEW_BANDS


def year(number):
    return f"{number}-01-01T00:00:00.000Z"


def change_everything(door):
    """What only today's program can store. Returns the reply to the command with the id `hal`."""
    reply = door.reply("assign_wristband", id="hal", guest="Hal", wristband="0010")  # with no pass
    door.ask("set_guest", customer="C-1", name="Ivy", wristband="0011", passes=[{"valid_until": year(2900)}])
    door.ask("edit_pass", customer="C-1", valid_from=year(2900), valid_until=year(2901))  # an early renewal
    apart = [{"valid_until": year(2900)}, {"valid_from": year(2950), "valid_until": year(2951), "companions": 3}]
    door.ask("set_guest", customer="C-2", name="Jo", wristband="0012", passes=apart)
    later = [{"valid_from": year(2900), "valid_until": year(2901)}, {"valid_from": year(2901)}]
    door.ask("set_guest", customer="C-3", name="Kit", wristband="0013", passes=later)
    door.ask("set_guest", customer="C-4", name="Lee", wristband="0014", passes=[{"valid_until": year(2900)}])
    door.ask("edit_pass", customer="C-4", action="end")
    door.ask("set_guest", guest=door.guests()["Ann"]["guest_key"], customer="C-5")
    door.ask("block_wristband", guest="Bo")
    door.ask("erase", guest="Cy")
    return reply


def without_passes(guests):
    kept = ("guest_key", "strides", "scans", "wristband", "wristband_blocked", "recognition", "training")
    return {name: cut_to(kept, guest) for name, guest in guests.items()}


def rows(journal):
    return [(each["id"], each["seq"], each["guest_key"], each.get("reason"), each.get("detail")) for each in journal]


def forget_the_brokers_roster(site):
    """So that what the next program knows can only have come from the store."""
    site.stop_broker(keep_store=False)
    site.start_broker()
    site.server = site.wire()


def test_a_rollback_lets_in_nobody_new_and_loses_nothing(site, released):
    with site.run(today) as door:
        reply = change_everything(door)
        assert door.admitted(ALL_BANDS) == {"Ann", "Flo", "Ivy", "Jo"}
        door.ask("lockdown")
        guests, journal = door.guests(), door.journal()
    assert [len(guests[name]["passes"]) for name in NEW_BANDS] == [0, 2, 2, 2, 1]

    forget_the_brokers_roster(site)
    with site.run(released) as door:
        status = door.ask("status", thorough=True)
        assert (status["version"], status["faults"], status["lockdown"]) == ("0.1.0", [], True)
        assert door.admitted(ALL_BANDS) == set()
        door.ask("lockdown", on=False)
        assert door.admitted(ALL_BANDS) == {"Ann", "Flo", "Ivy"}  # of Jo's passes it knows only the last

        seen = door.guests()
        assert without_passes(seen) == without_passes(guests)
        assert {name: terms(seen[name]) for name in NEW_BANDS} == {
            "Hal": (None, None, [], 0, False),
            "Ivy": (None, year(2901), None, 0, False),
            "Jo": (year(2950), year(2951), None, 3, False),
            "Kit": (year(2900), None, None, 0, False),
            "Lee": terms(guests["Lee"]),
        }
        assert door.reply("assign_wristband", id="hal", guest="Hal", wristband="0010") == reply
        assert rows(door.journal())[: len(journal)] == rows(journal)
        assert "guest_changed" in released("log", *site.at("door-1")).stdout
        journal = door.journal()

    forget_the_brokers_roster(site)
    with site.run(today) as door:
        assert door.guests() == guests
        assert rows(door.journal())[: len(journal)] == rows(journal)
        assert door.admitted(ALL_BANDS) == {"Ann", "Flo", "Ivy", "Jo"}
        assert door.reply("assign_wristband", id="hal", guest="Hal", wristband="0010") == reply
        assert door.ask("status")["journal"] == site.said["status"]["journal"]
        site.check_captures(today, "Ann", *site.at("door-1"))
        site.check_captures(today, "Flo", *site.at("door-1"))


def test_what_was_changed_during_a_rollback_holds_after_the_next_update(site, released):
    with site.run(today) as door:
        change_everything(door)
        before = door.guests()

    with site.run(released) as door:
        door.ask("pass", guest="Hal", valid_until=year(2800))
        door.ask("pass", guest="Jo", doors=["door-2"])  # in the place of both
        door.ask("block_wristband", guest="Ivy")
        door.ask("assign_wristband", guest="Bo", wristband="0020")
        door.ask("assign_wristband", guest="Max", wristband="0021")
        door.ask("consent", guest="Ann", recognition=False)
        door.ask("erase", guest="Kit")
        door.ask("lockdown")

    forget_the_brokers_roster(site)
    with site.run(today) as door:
        assert door.tap(BANDS["Flo"]) == "lockdown"
        door.ask("lockdown", on=False)
        today("restore", site.folder / "backup", "--passphrase", PASSPHRASE, *site.at("door-1"))  # undoes none of it
        bands = ALL_BANDS | {"Bo": "0020", "Bo's old one": BANDS["Bo"], "Max": "0021"}
        assert door.admitted(bands) == {"Ann", "Bo", "Flo", "Hal", "Max"}
        after = door.guests()
        assert door.reply("edit_pass", customer="C-3", companions=1)["code"] == "unknown_guest"
    assert after.keys() == before.keys() - {"Kit"} | {"Max"}
    assert after["Ivy"] == before["Ivy"] | {"wristband_blocked": True}
    assert (after["Ann"]["strides"], after["Ann"]["scans"], after["Ann"]["customer"]) == (0, 0, "C-5")
    assert after["Jo"]["customer"] == "C-2"
    assert {name: [terms(each) for each in after[name]["passes"]] for name in ("Hal", "Jo", "Max")} == {
        "Hal": [(None, year(2800), None, 0, False)],
        "Jo": [(None, None, ["door-2"], 0, False)],
        "Max": [UNLIMITED],
    }


def test_after_a_rollback_feet_open_the_door_only_with_a_pass(site, released):
    for name, person, options in (("Nat", 2, ()), ("Oz", 3, ("--until", "2900-01-01"))):
        today("enrol", name, *(row.path for row in walks(site.folder, [person], 5)), *options, *site.at("door-1"))
    assert set(site.recognised(today, ANN, 2, 3)) == {"Ann", "Oz"}
    assert set(site.recognised(released, ANN, 2, 3)) == {"Ann", "Oz"}
