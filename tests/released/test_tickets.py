"""Release 0.1.0 beside a unit that sells tickets, and on the store of one."""

from solegate_tools.site.local_site import wait_for
from tests.support.released import BANDS, today

RULES = {
    "time_zone": "Europe/Berlin",
    "zones": {"spa": {}},
    "doors": {"door-2": {"leaves": "outside", "enters": "spa"}},
    "tickets": {"day": {"valid_for": "1 day"}},
}
LIMITS = [{"ticket": "day"}, {"zones": ["spa"]}, {"hours": ["daily"]}, {"lasts": "3h"}, {"visits": 10}, {"stay": "3h"}]


def test_the_old_release_opens_on_no_pass_that_it_cannot_read_and_loses_no_visit_in_a_rollback(site, released):
    bands = {name: f"{number}100" for number, terms in enumerate(LIMITS) for name in terms} | {"Ann": BANDS["Ann"]}
    with site.run(released, "door-1") as old, site.run(today, "door-2") as new:
        assert new.ask("set_rules", rules=RULES)["unconfirmed"] == ["door-1"]
        for name, terms in zip(bands, LIMITS, strict=False):
            new.ask("set_guest", name=name, wristband=bands[name], passes=[terms | {"id": "1"}])
        new.ask("suspend", guest="Ann")
        wait_for(
            "the old unit to hear", lambda: (held := old.guests())["Ann"]["doors"] == [] and bands.keys() <= held.keys()
        )
        assert (old.admitted(bands), new.admitted(bands)) == ({"ticket"}, bands.keys() - {"Ann"})
        new.ask("suspend", guest="Ann", on=False)
        wait_for("the suspension to end", lambda: old.guests()["Ann"]["doors"] != [])
        assert old.tap(BANDS["Ann"]) == "wristband" and "keeps none of the site's rules" in str(new.ask("status"))
    released("erase", "lasts", *site.at("door-2"))
    with site.run(today, "door-2") as new:
        roll = new.ask("roll_call")
        assert (roll["people"], roll["zones"][0]["unnamed"]) == (6, 1)
        assert new.guests()["visits"]["passes"][0]["visits_used"] == 1
