from types import SimpleNamespace

from solegate.access.door_rules import Rules
from solegate.access.gate import Gate
from solegate.access.happenings import Situation, Tap
from solegate.access.passages import Note, Passage
from solegate.cipher import Cipher
from solegate.roster.passes import Pass
from solegate.roster.record import SITE, Record
from solegate.roster.roster import Roster
from solegate.runtime.loop import Loop
from solegate.store.database import Database
from solegate.store.passages import Head, Row, write_body
from solegate.store.store import Store
from solegate.visits.books import VisitBooks
from tests.support.premises import Baths
from tests.support.records import change

HOUR_S = 3600


def test_a_late_overstay_outlasts_a_restart_closing_time_and_the_next_visit_and_comes_once():
    baths, events, key = Baths("2027-03-02 10:00"), [], "a" * 32
    baths.add(key, Pass(stay_s=HOUR_S))
    roster = Roster([change(Record(SITE, {}), "desk", {"rules": baths.rules.to_fact()}), baths.guest(key).record])
    store, clock = Store(Database(None), Cipher(bytes(32))), SimpleNamespace(now_s=lambda: baths.now_s)
    event_log = SimpleNamespace(event=lambda kind, guest, **detail: events.append((kind, detail)))

    def start():
        return VisitBooks("exit", store, roster, event_log, clock, Loop())

    came_s, books = baths.now_s, start()
    for over_s in (600, 900):  # they tap, turn back, and tap again
        baths.now_s, premises = came_s + HOUR_S + over_s, books.premises()
        outcome = Gate(Rules("exit")).decide(Tap(0, key), Situation(baths.now_s, baths, premises=premises))
        with store.transaction():
            books.record(outcome, premises)
            books.log.write([Note(Passage("outside", "spa", resumes=True), key)])

    baths.now_s = came_s + 25 * HOUR_S
    entry = write_body(Passage("outside", "spa", admitted="wristband", begins_visit=True, takes_pass=True))
    rows = [Row(came_s + 24 * HOUR_S * day, "entrance/1", day + 1, entry, key, "1") for day in (0, 1)]
    for _ in range(2):
        books = start()
        books.log.absorb("entrance/1", 0, rows, Head(2, rows[-1].time_s))
        books.hearing.note_in_step("entrance")
        books.tick()
    assert events == [("overstay", {"zone": "spa", "minutes": minutes}) for minutes in (10, 5)]
