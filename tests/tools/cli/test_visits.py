import csv
import json
from html.parser import HTMLParser

from solegate.protocol import commands
from solegate_tools.site.local_site import wait_for
from tests.support.spa import solegate
from tests.support.visits import calendar_at, sell, tap

RULES = """
time_zone = "Asia/Kolkata"
[zones.spa]
[doors]
door-1 = { leaves = "outside", enters = "spa" }
door-2 = { leaves = "outside", enters = "spa" }
[tickets.card]
visits = 10
"""
MARKUP = "<script>alert(1)</script> & Co"


class Texts(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.texts = []
        self.feed(page)

    def handle_data(self, data):
        self.texts.append(data)


def test_a_desk_sets_the_rules_sells_a_card_and_reads_the_day_and_a_unit_calls_the_roll_alone(spa, tmp_path):
    calendar = calendar_at("2037-03-02 10:00")  # which is 14:30 at the site
    near, far = (spa.start(name, calendar=calendar, model=None) for name in ("door-1", "door-2"))
    wait_for("both to be known", lambda: len(near.ask(commands.Lockdown(on=False)).confirmed) == 2)

    def desk(*words):
        return solegate(*words, "--config", spa.file("desk"), TZ="America/Lima").stdout

    (tmp_path / "rules.toml").write_text(RULES)
    assert desk("rules", "set", tmp_path / "rules.toml") == "The rules hold at door-1, door-2.\n"
    sold = desk("guests", "add", MARKUP, "--wristband", "AAAA", "--ticket", "card", "--until", "2037-03-05")
    assert "card, until 2037-03-05, 0 of 10 visits used" in sold
    assert near.client.guests()[0].valid_until == "2037-03-05T18:30:00.000Z"
    sell(near, "Bo", "card")
    wait_for("the guests", lambda: far.status.guests == near.status.guests == 2)
    for door, name in ((far, "AA"), (near, "Bo"), (far, "Bo")):
        calendar.passed_s += 600
        tap(door, name)

    rows = csv.DictReader(desk("log", "--since", "2037-03-02 14:45", "--guest", "Bo").splitlines())
    assert [(row["unit"], row["type"]) for row in rows if row["type"] != "door_opened"] == [
        ("door-1", "verdict"),
        ("door-2", "verdict"),
        ("door-2", "second_entry"),
    ]
    units = [row["unit"] for row in csv.DictReader(desk("log", "--day", "2037-03-02").splitlines()) if row["decision"]]
    assert units == ["door-2", "door-1", "door-2"]
    assert "14:00  2" in desk("report", "2037-03-02")

    spa.stop_broker()
    page = tmp_path / "roll.html"
    roll = json.loads(
        solegate("inside", "--json", "--out", page, "--config", spa.settings("door-1", model=None)).stdout
    )
    texts = Texts(page.read_text()).texts
    assert (roll["people"], [each["door"] for each in roll["unheard"]]) == (2, ["door-2"])
    assert MARKUP in texts and any(text.startswith("Nothing has been heard from door-2 since") for text in texts)
