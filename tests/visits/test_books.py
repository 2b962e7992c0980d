from collections import defaultdict
from itertools import islice
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solegate.access.door_rules import Rules
from solegate.access.gate import Gate
from solegate.access.happenings import Tap
from solegate.cipher import Cipher
from solegate.config import load_config
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.recognition.recognisers import Recognisers
from solegate.roster.dossier import Dossier
from solegate.roster.passes import Pass
from solegate.roster.record import SITE, Record
from solegate.roster.roster import Roster
from solegate.runtime.clock import SystemTime
from solegate.runtime.loop import Loop
from solegate.store.database import Database, StoreFault
from solegate.store.passages import Head, Row, write_body
from solegate.store.store import Store
from solegate.visits.books import VisitBooks
from solegate.wiring.core import open_core
from tests.support.premises import Baths
from tests.support.records import change
from tests.support.visits import RULES


def test_rules_from_a_later_release_shut_the_entrance_and_a_full_disk_does_not_shut_the_way_out(spa):
    config, unlocked = load_config(spa.settings("door-3", model=None, mat=False)), []
    door = SimpleNamespace(unlock=unlocked.append, signal=lambda _: None)
    with open_core(config, Recognisers(), SystemTime(), Loop(), 1) as core:
        core.writer.absorb([Dossier(change(Record(SITE, {}), "later", {"rules": RULES | {"lifts": 2}}))])
        entrance, way_out = (
            Doorkeeper(
                Gate(Rules(name)), core.situation, door, core.store, core.event_log, core.recognition, core.books.record
            )
            for name in ("door-1", "door-3")
        )
        assert (entrance.handle(Tap(0, "AAAA")).decision.reason, unlocked) == ("unreadable_rules", [])
        core.store.database.run("PRAGMA query_only = ON")
        with pytest.raises(StoreFault):
            way_out.handle(Tap(0, "AAAA"))
        assert unlocked == [False]


@settings(max_examples=25)
@given(st.randoms())
def test_presence_is_the_same_whatever_the_order_of_arrival(random):
    baths = Baths("2027-03-02 10:00")
    for guest in "abcd":
        baths.add(guest, Pass(companions=1), enrolled=True)
    for _ in range(40):
        baths.walk(
            random.choice(list(baths.gates)),
            random.choice([*"abcd", None]),
            random.choice([2, 40]),
            leaving=random.random() < 0.3,
        )
    streams = defaultdict(list)
    for entry in baths.log:
        row = Row(entry.time_s, entry.stream, len(streams[entry.stream]) + 1, write_body(entry.what), *entry[4:])
        streams[entry.stream].append(row)
    store, clock = Store(Database(None), Cipher(bytes(32))), SimpleNamespace(now_s=lambda: baths.now_s)
    roster = Roster([change(Record(SITE, {}), "desk", {"rules": baths.rules.to_fact()})])
    books = VisitBooks("desk", store, roster, None, clock, Loop())
    assert not books.premises().presence.inside
    for stream in random.sample([row.stream for rows in streams.values() for row in rows], len(baths.log)):
        row = streams[stream].pop(0)
        books.log.absorb(stream, row.seq - 1, [row], Head(row.seq, row.time_s))
        list(islice(books.today.settle(), random.randrange(3)))
    list(books.today.settle())
    assert vars(books.today.presence) == vars(baths.presence)
