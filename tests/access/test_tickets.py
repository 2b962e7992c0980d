"""The ticket rules against an oracle that is written as plainly as the manual, and shares no code with them."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from solegate.roster.passes import Pass
from tests.support.premises import BERLIN, Baths, berlin

DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
SPRING, AUTUMN = "2027-03-27 20:00", "2027-10-30 20:00"  # the Saturdays before the clocks change
HOUR_S = 3600
periods = st.tuples(st.sets(st.sampled_from(DAYS[4:]), min_size=1), st.integers(0, 47), st.integers(1, 47))
hours = st.none() | st.lists(periods, min_size=1, max_size=2)


def as_text(spans):
    def clock(half_hours):
        return f"{half_hours // 2 % 24}:{half_hours % 2 * 30:02}"

    return tuple(f"{','.join(sorted(days))} {clock(begin)}-{clock(begin + length)}" for days, begin, length in spans)


def is_within(spans, at_s):
    shown = datetime.fromtimestamp(at_s, BERLIN).replace(tzinfo=None)
    midnights = [datetime.combine(shown.date() - timedelta(back), datetime.min.time()) for back in (0, 1)]
    return any(
        DAYS[midnight.weekday()] in days and begin <= (shown - midnight) / timedelta(minutes=30) < begin + length
        for days, begin, length in spans
        for midnight in midnights
    )


@dataclass
class Card:
    from_h: int | None
    until_h: int | None
    zones: tuple | None
    hours: list | None
    lasts_h: int | None
    visits: int | None
    stay_h: int | None
    entries_s: list = field(default_factory=list)  # the first of each visit
    taken_s: float | None = None

    def as_pass(self, id, start_s):
        return Pass(
            id,
            None if self.from_h is None else start_s + self.from_h * HOUR_S,
            None if self.until_h is None else start_s + self.until_h * HOUR_S,
            zones=self.zones,
            hours=self.hours and as_text(self.hours),
            lasts_s=self.lasts_h and self.lasts_h * HOUR_S,
            visits=self.visits,
            stay_s=self.stay_h and self.stay_h * HOUR_S,
            serial=id if self.lasts_h or self.visits else None,
        )

    def holds(self, zone, now_s, start_s):
        hours_on = (now_s - start_s) / HOUR_S
        return (
            (self.from_h is None or self.from_h <= hours_on)
            and (self.until_h is None or hours_on < self.until_h)
            and (self.zones is None or zone in self.zones)
            and (self.hours is None or is_within(self.hours, now_s))
            and not (self.lasts_h and self.entries_s and now_s >= self.entries_s[0] + self.lasts_h * HOUR_S)
            and not (self.visits and self.taken_s is None and len(self.entries_s) >= self.visits)
            and not (self.stay_h and self.taken_s is not None and now_s >= self.taken_s + self.stay_h * HOUR_S)
        )

    @property
    def costs_nothing(self):
        return self.taken_s is not None or not (self.visits or (self.lasts_h and not self.entries_s))


def limit(most):
    return st.none() | st.integers(1, most)


cards = st.builds(
    Card, limit(6), limit(40), st.sampled_from([None, ("spa",), ("sauna",)]), hours, limit(9), limit(3), limit(3)
)
waits_s = st.lists(st.sampled_from([100, 1700, 1800, 3600, 7200]), min_size=4, max_size=25)


@settings(max_examples=150)
@given(
    st.sampled_from([SPRING, AUTUMN]), st.lists(cards, max_size=3), hours, hours, st.booleans(), waits_s, st.randoms()
)
@example(AUTUMN, [Card(None, None, None, None, None, 2, None)], None, None, False, [100] * 20, Random(1))
def test_a_guest_gets_in_exactly_when_the_oracle_says_and_pays_only_when_they_must(
    start, held, closed, ladies, is_a_lady, waits, random
):
    sauna = {"closed": as_text(closed or ()), "kept_for": {"women": as_text(ladies or ())}}
    baths, start_s, zone = Baths(start, sauna=sauna, closing_time="12:00"), berlin(start), "outside"
    passes = [card.as_pass(str(number), start_s) for number, card in enumerate(held)]
    baths.add("ann", *passes or [Pass(doors=())], groups=["women"] * is_a_lady)
    for wait_s in waits:
        now_s = baths.now_s + wait_s
        if now_s >= berlin(f"{start[:8]}{int(start[8:10]) + 1} 12:00"):
            return
        if zone == "sauna" or (zone == "spa" and random.random() < 0.5):
            door, zone = ("sauna", "spa") if zone == "sauna" else ("exit", "outside")
            assert baths.tap(door, "ann", wait_s, leaving=door == "sauna") == "leaving"
            for card in held if zone == "outside" else ():
                card.taken_s = None
            continue
        door, wanted = ("entrance", "spa") if zone == "outside" else ("sauna", "sauna")
        holding = [card for card in held if card.holds(wanted, now_s, start_s)]
        is_shut = is_within(closed or (), now_s) or (is_within(ladies or (), now_s) and not is_a_lady)
        may_enter = bool(holding) and not (wanted == "sauna" and is_shut)
        assert (baths.tap(door, "ann", wait_s) == "wristband") == may_enter
        if may_enter:
            zone, used = wanted, held[int(baths.log[-1].pass_id)]
            assert any(used is card for card in holding)
            assert used.costs_nothing or not any(card.costs_nothing for card in holding)
            if used.taken_s is None:
                used.taken_s = now_s
                used.entries_s.append(now_s)
        for card, allowed in zip(held, passes, strict=True):
            assert not card.visits or baths.uses["ann", allowed.serial].visits == len(card.entries_s) <= card.visits


@pytest.mark.parametrize(
    ("terms", "reason"),
    [
        ({"zones": ("sauna",)}, "wrong_zone"),
        ({"doors": ("sauna",)}, "wrong_door"),
        ({"hours": ("Mon 22:00-09:00",)}, "outside_hours"),
        ({"visits": 1, "serial": "a"}, "no_visits_left"),
        ({"lasts_s": 60, "serial": "a"}, "time_is_up"),
    ],
)
def test_a_refusal_says_which_limit_it_met(terms, reason):
    baths = Baths("2027-03-02 08:57")
    baths.add("ann", Pass(**terms))
    baths.tap("entrance", "ann"), baths.tap("exit", "ann")
    assert baths.tap("entrance", "ann") == reason


def test_a_suspended_guest_and_a_door_that_does_not_know_the_time_admit_on_no_ticket():
    baths = Baths(sauna={"closed": "Mon"})
    baths.add("ann", suspended=True), baths.add("bo", Pass(visits=5, serial="a")), baths.add("cy")
    assert baths.tap("entrance", "ann") == "suspended"
    baths.state = {"knows_the_time": False}
    taps = (("entrance", "bo"), ("entrance", "cy"), ("sauna", "cy"))
    assert [baths.tap(*each) for each in taps] == ["no_clock", "wristband", "no_clock"]


@pytest.mark.parametrize(
    ("enters", "leaves", "terms", "minutes"),
    [
        ("2027-03-02 10:00", "2027-03-02 13:25", {"lasts_s": 3 * HOUR_S, "serial": "a"}, 25),
        ("2027-03-02 10:00", "2027-03-02 13:00:59", {"stay_s": 3 * HOUR_S}, None),
        ("2027-03-02 10:00", "2027-03-02 12:40", {"until_s": berlin("2027-03-02 12:00")}, 40),
        ("2027-03-05 23:00", "2027-03-06 01:07", {"hours": ("Fri 20:00-01:00",)}, 7),
        ("2027-03-28 00:30", "2027-03-28 03:40", {"lasts_s": 2 * HOUR_S, "serial": "a"}, 10),  # an hour is skipped
        ("2027-03-28 00:30", "2027-03-28 03:40", {"hours": ("Sat 20:00-01:30",)}, 70),
        ("2027-10-31 00:30", "2027-10-31 03:10", {"lasts_s": 3 * HOUR_S, "serial": "a"}, 40),  # an hour comes twice
        ("2027-10-31 00:30", "2027-10-31 03:10", {"hours": ("Sat 20:00-01:30",)}, 160),
    ],
)
def test_an_overstay_has_its_minutes_and_an_unused_card_does_not_cover_it(enters, leaves, terms, minutes):
    baths = Baths(enters)
    baths.add("ann", Pass("1", until_s=4e9)._replace(**terms), Pass("2", visits=10, serial="spare"))
    assert baths.tap("entrance", "ann", 0) == baths.tap("sauna", "ann") == "wristband"
    baths.tap("sauna", "ann", berlin(leaves) - baths.now_s, leaving=True)
    assert baths.tap("exit", "ann", 0) == "leaving"
    assert baths.seen("overstay") == ([("ann", {"zone": "spa", "minutes": minutes})] if minutes else [])
    assert baths.uses["ann", "spare"].visits == 0


def test_a_sauna_that_cannot_hear_the_entrance_neither_spends_the_visit_again_nor_refuses_the_last():
    baths = Baths()
    (
        baths.add("ann", Pass(visits=1, serial="card")),
        baths.add("bo", Pass(zones=("spa",)), Pass("2", visits=5, serial="s")),
    )
    baths.tap("entrance", "ann"), baths.tap("entrance", "bo")
    baths.log, baths.unheard = [], {"entrance": baths.now_s - 200}
    assert baths.tap("sauna", "ann") == baths.tap("sauna", "bo") == "wristband"
    assert (baths.uses["ann", "card"].visits, baths.uses["bo", "s"].visits) == (1, 1)


def test_with_no_zones_a_visit_lasts_until_closing_time():
    baths = Baths(zones={}, doors={})
    baths.add("ann", Pass(visits=2, serial="card"))
    reasons = [baths.tap("entrance", "ann", hours * HOUR_S) for hours in (0, 5, 20, 24)]
    assert (reasons, baths.seen("second_entry")) == (["wristband"] * 3 + ["no_visits_left"], [])


@pytest.mark.parametrize(("unheard", "reason"), [({}, "time_is_up"), ({"entrance": 0}, "wristband")])
def test_a_stay_that_is_over_shuts_the_sauna_unless_the_guest_may_have_come_again_unheard(unheard, reason):
    baths = Baths()
    baths.add("ann", Pass(visits=10, stay_s=HOUR_S, serial="card"))
    baths.tap("entrance", "ann")
    baths.unheard = unheard
    assert (baths.tap("sauna", "ann", 2 * HOUR_S), baths.uses["ann", "card"].visits) == (reason, 1)
