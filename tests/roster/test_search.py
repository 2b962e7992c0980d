import pytest

from solegate.roster.guest import Wristband, to_facts
from solegate.roster.passes import Pass
from solegate.roster.record import Record
from solegate.roster.roster import Roster
from solegate.roster.search import GuestSearch
from solegate.roster.versions import Author, changed

NAMES = ["Anna Müller", "Anna-Lena O'Brien", "Johanna Weiß", "Łukasz Anders", "山田太郎"]


def record(number, name, passes=()):
    facts = {"name": name, "customer": f"C-{number}", "wristband": Wristband(f"04A1B{number}"), "passes": passes}
    return changed(Record(f"{number}" * 32, {}), Author("desk", ""), to_facts(facts))


def found(search, text):
    try:
        work = search.matching(text, now_s=0)
        while True:
            next(work)
    except StopIteration as end:
        return [guest.name for guest in end.value]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        *[(text, [1]) for text in ("muller", "MUELLER", "mül an", "c-1", "04:a1:b1")],
        *[
            ("ann", [1, 2]),
            ("obrien lena", [2]),
            ("weiss", [3]),
            ("lukasz", [4]),
            ("太郎", [5]),
            ("nna", []),
            ("%", []),
        ],
    ],
)
def test_a_guest_is_found_as_a_receptionist_types(text, numbers):
    search = GuestSearch(Roster(record(number, name) for number, name in enumerate(NAMES, 1)))
    assert found(search, text) == [NAMES[number - 1] for number in numbers]


def test_guests_with_a_pass_come_first_and_a_change_is_followed():
    roster = Roster([record(1, "Ann A"), record(2, "Ann B", (Pass(),))])
    search = GuestSearch(roster)
    assert found(search, "ann") == ["Ann B", "Ann A"]
    roster.put(record(1, "Eve A"))
    search.follow("1" * 32, None)
    assert (found(search, "ann"), found(search, "eve")) == (["Ann B"], ["Eve A"])
