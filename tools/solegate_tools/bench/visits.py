"""A day of 2,000 visits through an entrance, a sauna and an exit, with the broker away for two hours in the middle."""

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from solegate.access.door_rules import Rules
from solegate.access.gate import Gate
from solegate.access.happenings import Tap
from solegate.entrance.doorkeeper import Doorkeeper
from solegate.entrance.outputs import Outputs
from solegate.protocol import commands
from solegate.recognition.recognisers import Recognisers
from solegate.roster.passes import Pass
from solegate.runtime.clock import DAY_S
from solegate.runtime.loop import Loop
from solegate.store.passages import Head
from solegate.store.store import Store
from solegate.wiring.core import Core, open_core
from solegate_tools.bench.bathers import Bathers
from solegate_tools.bench.baths import GUESTS, Baths, StagedDoor
from solegate_tools.bench.figures import Figure, Floor
from solegate_tools.simulator.traffic import RULES, Move, Visitor, plan_day
from solegate_tools.site.local_site import wait_for

VISITS = 2000
OUTAGE_S = (4 * 3600, 6 * 3600)  # after the doors open
TIMED_TAPS = 500
KEPT_DAYS = 30
Doors = Mapping[str, StagedDoor]


def run() -> Iterator[Figure]:
    visitors, moves = plan_day(VISITS)
    with tempfile.TemporaryDirectory(prefix="solegate-bench-") as folder:
        baths = Baths(Path(folder), visitors)
        with ExitStack() as stack:
            broker = stack.enter_context(ExitStack())
            broker.enter_context(baths.broker())
            doors = {unit: stack.enter_context(baths.door(unit)) for unit in RULES.doors}
            _sell_tickets(doors, visitors)
            yield from _the_day(baths, doors, moves, broker)
        yield from _decisions(baths)
        yield from _a_month(baths)


def _sell_tickets(doors: Doors, visitors: Sequence[Visitor]) -> None:
    desk = doors["entrance"].ask
    wait_for("the doors", lambda: all(door.ask(commands.Status()).caught_up for door in doors.values()), 300)
    desk(commands.SetRules(rules=RULES))
    for visitor in visitors:
        for ticket in visitor.tickets:
            desk(commands.EditPass(wristband=visitor.wristband, ticket=ticket))
    last = desk(commands.Guests(wristband=visitors[-1].wristband)).guests[0]
    desk(commands.SetGuest(guest=last.guest_key, groups=("women",)))

    def holds_all(door: StagedDoor) -> bool:
        time.sleep(0.5)
        return door.ask(commands.Guests(guest=last.guest_key)).guests[0].groups == ["women"]

    for door in doors.values():
        wait_for("the tickets", lambda: holds_all(door), 120)  # noqa: B023
        door.skip_news()


def _the_day(baths: Baths, doors: Doors, moves: Sequence[Move], broker: ExitStack) -> Iterator[Figure]:
    bathers = Bathers(doors)

    def play(from_s: float, until_s: float) -> None:
        for move in (each for each in moves if from_s <= each.after_s < until_s):
            baths.after_s = move.after_s
            bathers.act(move)

    play(0, OUTAGE_S[0])
    broker.close()
    play(*OUTAGE_S)
    broker.enter_context(baths.broker())
    seconds = _seconds(lambda: _await_in_step(doors))
    yield Figure("Visits: the units are in step again after the outage", seconds, "s", note="with reconnecting")
    yield from _counts("after the outage", doors, bathers, sum(bathers.truth.values()))
    yield Figure("Visits: a roll call then", 1000 * _seconds(lambda: doors["exit"].ask(commands.RollCall())), "ms")
    play(OUTAGE_S[1], DAY_S)
    _await_in_step(doors)
    report = doors["sauna"].ask(commands.Report())
    yield from _counts("at night, of the peak", doors, bathers, report.peaks[0].people)
    refused, note = bathers.refused_by_rule, f"{report.visits:,} visits counted of {VISITS:,}"
    yield Figure(
        "Visits: valid tickets refused by a rule",
        len(refused),
        "",
        at_most=0,
        note=", ".join([note, *refused.values()]),
    )
    yield Figure("Visits: strides refused as another guest's", bathers.refused_as_another, "", note="they walk again")
    admitted = 100 * bathers.first_strides[True] / bathers.first_strides.total()
    yield Figure("Visits: enrolled guests whom their first stride let in", admitted, "%")
    named, note = 100 * bathers.named_leavers / bathers.enrolled_leavers, f"{bathers.misnamed} wrong names at all doors"
    yield Figure("Visits: enrolled leavers whom the mat named", named, "%", note=note)


def _counts(when: str, doors: Doors, bathers: Bathers, of_people: int) -> Iterator[Figure]:
    rolls = [door.ask(commands.RollCall()) for door in doors.values()]
    different = len({roll.model_dump_json(include={"zones"}) for roll in rolls}) - 1
    yield Figure(f"Visits: roll calls that differ, {when}", different, "", at_most=0)
    error = max(sum(abs(zone.people - bathers.truth[zone.zone]) for zone in roll.zones) for roll in rolls)
    note = ", ".join(f"{z.zone} {z.people} +-{z.give_or_take} for {bathers.truth[z.zone]}" for z in rolls[0].zones)
    yield Figure(f"Visits: error of the count, {when}", 100 * error / of_people, "%", at_most=1, note=note)


def _await_in_step(doors: Doors) -> None:
    def is_in_step() -> bool:
        time.sleep(0.2)
        rolls = [door.ask(commands.RollCall()) for door in doors.values()]
        return not any(each.door in doors for roll in rolls for each in roll.unheard)

    wait_for("the units to be in step", is_in_step, 120)


def _decisions(baths: Baths) -> Iterator[Figure]:
    """Members tap in turn at the entrance, with a card and the whole day behind it, and at one with no rules."""
    with ExitStack() as stack:
        ruled, plain = (
            stack.enter_context(open_core(config, Recognisers(), baths.time, Loop(), 10))
            for config in (baths.config("entrance"), baths.config_without_rules())
        )
        bands = [Visitor(number, (), False).wristband for number in range(GUESTS - TIMED_TAPS, GUESTS)]
        card = Pass(zones=("spa",), hours=("daily 08:00-01:00",), visits=10, serial="card")
        for band in bands:
            ruled.writer.change(ruled.roster.wearers(band)[0].key, {"passes": (card,)}, "desk")
        taps = [_tapper(core) for core in (ruled, plain)]
        with_rules, without = 1000 * np.array([[tap(band, 60 * n) for tap in taps] for n, band in enumerate(bands)]).T
    for name, share in (("median", 50), ("99th percentile", 99)):
        ours, base = np.percentile(with_rules, share), np.percentile(without, share)
        floor = Floor("the same with no rules", float(base) / 1000)
        yield floor.judge(f"Visits: CPU time of a tap and its commit, {name}", float(ours) / 1000, at_most=3)


def _tapper(core: Core) -> Callable[[str, float], float]:
    """Make a call that gives a tap's time on the CPU. With or without rules, it waits for the disk just once."""
    gate = Gate(Rules("entrance"))
    keeper = Doorkeeper(
        gate, core.situation, Outputs(), core.store, core.event_log, core.recognition, core.books.record
    )
    core.situation()

    def tap(wristband: str, at_s: float) -> float:
        started = time.thread_time()
        if not keeper.handle(Tap(at_s, wristband)).unlock:
            raise RuntimeError("a member was refused, so the time means nothing")
        return time.thread_time() - started

    return tap


def _a_month(baths: Baths) -> Iterator[Figure]:
    """The entrance holds as many such days as the journal's limit keeps, and the sauna lacks all but the last."""
    config, entries = baths.config("entrance"), 0
    with closing(Store.open(config.state_dir, config.store_key)) as store, store.transaction():
        for stream in store.passages.heads():
            while rows := store.passages.of_stream(stream, store.passages.head(f"{stream}1").seq):
                for back in range(1, KEPT_DAYS):
                    old = [row._replace(time_s=row.time_s - back * DAY_S, stream=f"{stream}{back}") for row in rows]
                    store.passages.add(old[-1].stream, old, Head(old[-1].seq, old[-1].time_s))
                    entries += len(old)
    with baths.broker(), baths.door("entrance") as entrance, baths.door("sauna") as sauna:
        seconds = _seconds(lambda: _await_in_step({"entrance": entrance, "sauna": sauna}))
        yield Figure("Visits: a unit catches up on a month", seconds, "s", note=f"{entries:,} entries")
        yield Figure("Visits: the day's report then", 1000 * _seconds(lambda: sauna.ask(commands.Report())), "ms")


def _seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started
