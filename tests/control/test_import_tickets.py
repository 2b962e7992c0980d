"""Importing at a site that has named its tickets."""

import pytest

from solegate.errors import SolegateError
from solegate.protocol import commands
from tests.control.test_import import guest, run
from tests.support.visits import ONE_DOOR, calendar_at, tap, visits_used

HEADER = "customer,name,wristband,Ticket type,from,until,status"
TICKETS = {"card": {"visits": 2, "valid_for": "1 year"}, "family": {"valid_for": "1 day", "companions": 2}}


def test_a_row_sells_its_ticket_once_and_no_row_gives_more_than_was_sold(spa):
    door = spa.start("door-1", calendar=calendar_at("2037-03-02 10:00"), model=None)
    unit = door.client
    assert run(unit, "C-9,Cy,,T-77,,never,paid", header=HEADER).ignored_columns == ["Ticket type"], "with no tickets"
    door.ask(commands.SetRules(rules=ONE_DOOR | {"tickets": TICKETS}))

    rows = [
        "C-1,Ann,AnnAnn,Card,2037-03-01,,paid",
        "C-2,Bo,,family,2037-03-02,,paid",
        "C-3,Di,,family,2037-01-01,,paid",
    ]
    bad = ["C-4,Ed,,crad,2037-03-01,never,paid", "C-5,Flo,,card,,,paid", "C-6,Gus,,,2037-03-01,never,paid"]
    report = run(unit, *rows, *bad, header=HEADER)
    assert (report.created, report.ended) == (2, 1)
    assert [each.column for each in report.bad_rows] == ["Ticket type", "from", "Ticket type"]
    (card,), (family,) = guest(unit).passes, guest(unit, "C-2").passes
    assert (card.ticket, card.visits, card.valid_until[:10], family.companions) == ("card", 2, "2038-03-01", 2)

    assert tap(door, "Ann") == "wristband"
    door.ask(commands.SetRules(rules=ONE_DOOR | {"tickets": TICKETS | {"card": {"visits": 9}}}))
    assert run(unit, rows[0], header=HEADER).unchanged == 1
    run(unit, "C-1,Ann,AnnAnn,card,2037-03-01,2039-01-01,paid", header=HEADER)
    assert (guest(unit).valid_until[:10], visits_used(door, "Ann")) == ("2039-01-01", [1])
    run(unit, "C-1,Ann,AnnAnn,card,2037-03-01,2039-01-01,refunded", header=HEADER)
    assert guest(unit).valid_until[:10] == "2037-03-02"
    with pytest.raises(SolegateError, match="'Visits left'"):
        run(unit, "C-7,Hal,never,3", header="customer,name,until,Visits left")
