"""A site to which bad things happen, and an account of what each of its units must then hold.

The account knows nothing of versions or merging. It keeps every acknowledged change, with the changes that its unit
had surely seen and those that it may have seen, which follow from who could reach the broker when.
"""

import socket
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, partial
from itertools import count
from threading import Event, Thread
from types import SimpleNamespace

from solegate.config import load_config
from solegate.errors import ErrorCode, Refused
from solegate.protocol import commands
from solegate.roster.archive import Archive
from solegate.roster.dossier import Dossier
from solegate.roster.record import SITE, Record
from solegate.runtime.clock import DAY_S
from solegate.runtime.loop import Every
from solegate.service import Hardware, Service
from solegate_tools.client import local_socket
from solegate_tools.client.unit import UnitClient
from solegate_tools.site.local_site import running, wait_for
from tests.support.spa import Calendar, Spa, Wire, enrol, strides_of

DOORS = ("door-1", "door-2", "door-3")
NEWCOMER = "desk-mat"
GUEST_DAYS = 6
DAYS = range(1000)
YES, NO = frozenset({"yes"}), frozenset()


class Cable:
    """A unit's way to the broker. It can be cut, or stall with its bytes kept for later."""

    def __init__(self, broker_port):
        self.is_cut, self.flows, self._ends = False, Event(), []
        self.flows.set()
        self._server, self._broker_port = socket.create_server(("127.0.0.1", 0)), broker_port
        self.port = self._server.getsockname()[1]
        Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.is_cut = True
        _hang_up(*self._ends)
        self.flows.set()

    def close(self):
        self.cut()
        _hang_up(self._server)
        self._server.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                Thread(target=self._serve, args=self._server.accept()[:1], daemon=True).start()

    def _serve(self, unit):
        with unit, suppress(OSError), socket.create_connection(("127.0.0.1", self._broker_port)) as broker:
            self._ends += [unit, broker]
            back = Thread(target=self._pump, args=(broker, unit), daemon=True)
            back.start()
            self._pump(unit, broker)
            back.join()

    def _pump(self, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := source.recv(1 << 16)) and self.flows.wait() and not self.is_cut:
                sink.sendall(data)
        _hang_up(source, sink)


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


@dataclass(frozen=True)
class Knowledge:
    surely: frozenset = frozenset()
    maybe: frozenset = frozenset()

    def __or__(self, other):
        return Knowledge(self.surely | other.surely, self.maybe | other.maybe)


@dataclass(frozen=True, eq=False)
class Change:
    """Every value is a set of what it allows: the days of a pass, or else YES or NO. So the stricter is the smaller."""

    allows: frozenset
    seen: Knowledge = field(repr=False)
    is_sure: bool = True


class Account:
    def __init__(self):
        self.changes = defaultdict(list)  # by key and fact
        self.lapsed, self.forgettable = set(), set()  # enrolments and guests that may have gone by age

    def everything(self):
        changes = frozenset(change for each in self.changes.values() for change in each)
        return Knowledge(frozenset(change for change in changes if change.is_sure), changes)

    def bounds(self, key, fact, known):
        """What a unit must allow, and what each of the changes that it must obey allows."""
        maybe = [change for change in self.changes[key, fact] if change in known.maybe]
        surely = [change for change in maybe if change in known.surely]
        may_stand = [old.allows for old in maybe if not any(old in new.seen.surely for new in surely)]
        stand = [old.allows for old in surely if not any(old in new.seen.maybe for new in maybe)]
        return frozenset.intersection(*may_stand) if surely else NO, stand

    def note_day(self, key, today, units):
        """Biometrics are safe while the pass holds for the site, and for some unit that has them."""
        days = self.bounds(key, "pass", self.everything())[0]
        if max(days, default=-GUEST_DAYS) <= today - GUEST_DAYS:
            self.forgettable.add(key)
        keepers = [known for known in units if today in days & self.bounds(key, "pass", known)[0]]
        self.lapsed |= {each for each in self.changes[key, "strides"] if not any(each in k.surely for k in keepers)}

    def check(self, key, shown, known, where):
        for fact, allowed in shown.items():
            least, limits = self.bounds(key, fact, known)
            assert all(allowed <= limit for limit in limits), f"{where}: '{fact}' was undone by what had not seen it"
            if fact != "exists" or key not in self.forgettable:
                assert least <= allowed, f"{where}: '{fact}' allows less than anyone ordered"

    def check_strides(self, key, has_strides, known, where):
        enrolments = [each for each in self.changes[key, "strides"] if each in known.maybe]
        withdrawals = [each for each in self.changes[key, "consents"] if not each.allows and each in known.maybe]
        if has_strides:
            for withdrawal in known.surely.intersection(withdrawals):
                assert any(withdrawal in each.seen.maybe for each in enrolments), f"{where}: withdrawn strides are back"
        elif known.surely >= self.everything().surely:  # until then, a renewal may be on its way
            safe = [each for each in enrolments if each not in self.lapsed and each.seen.surely >= set(withdrawals)]
            assert not safe, f"{where}: a guest with a valid pass has lost their strides"


class Unit:
    def __init__(self, spa, name):
        self.name, self.cable, self.calendar = name, Cable(spa.port), Calendar()
        self.known, self.life, self.is_running = Knowledge(), ExitStack(), False
        path = spa.folder / name / "unit.toml"
        path.parent.mkdir()
        path.write_text(
            f'join = "{spa.file(name)}"\n[privacy]\nguest_days = {GUEST_DAYS}\n[mqtt]\nport = {self.cable.port}\n'
        )
        self.config = load_config(path)
        self.client = UnitClient(self.config, name, partial(local_socket.ask, self.config))

    @property
    def is_linked(self):
        return self.is_running and not self.cable.is_cut and self.cable.flows.is_set()

    @property
    def status(self):
        return self.client.ask(commands.Status())

    def pages(self):
        """Those of a backup, or None while the unit is catching up."""
        try:
            return list(self.client.sealed_parts(commands.Backup))
        except Refused as refusal:
            assert refusal.code == ErrorCode.BUSY
            return None


def hasten(monkeypatch):
    """Shorten the units' waits, and have them archive a few guests as they would many."""
    for name, value in {
        "link.sync.SETTLE_S": 0.05,
        "link.sync.LOOSE": 5,
        "link.fetched.LOOSE": 5,
        "link.connection.FIRST_RETRY_S": 0.05,
        "link.connection.LONGEST_RETRY_S": 0.1,
        "runtime.loop.TICK_S": 0.03,
        "site.confirmations.WAIT_S": 0.15,
        "site.heartbeat.BEAT_S": 0.1,
        "site.peers.SILENT_S": 1,
        "wiring.schedule.Every": lambda period_s, **how: Every(period_s / 20 if period_s == 1 else period_s, **how),
    }.items():
        monkeypatch.setattr(f"solegate.{name}", value)
    numbers = count(1)
    keys = SimpleNamespace(token_hex=lambda _: f"{('00', 'a7')[(n := next(numbers)) % 2]}{n:030x}")
    monkeypatch.setattr("solegate.roster.lookup.secrets", keys)


@cache
def strides():
    return strides_of(1)[:3]


class Site(Spa):
    """Its methods are the moves. Days are counted from the start, and passes end half way between two."""

    def __init__(self, folder):
        super().__init__(folder, None)
        self.account, self.today, self.keys, self.backups = Account(), 0, [], []
        self._began_s, self._bands = time.time(), (f"BAND{n}" for n in count())
        self._store, self._at_broker = self.site / "broker/mosquitto.db", frozenset()
        self._saved_stores, self.units, self.archived = [], {}, 0
        for name in DOORS:
            self.add_unit(name)
        wait_for("the units to meet", lambda: all(self._has_met_all(unit) for unit in self.units.values()))

    def _has_met_all(self, unit):
        return unit.status.caught_up and len(unit.client.ask(commands.Lockdown(on=False)).confirmed) == len(DOORS)

    def add_unit(self, name):
        unit = self.units[name] = Unit(self, name)
        unit.calendar.passed_s = self.today * DAY_S
        self.callback(unit.cable.close)
        self.callback(unit.life.close)
        self.start(name)

    # What people do

    def lockdown(self, at, on=True):
        self._order(at, SITE, "open", not on, commands.Lockdown(on=on))

    def welcome(self, at, days):
        terms = {"valid_until": self._end_of(self.today + days)}
        command = commands.AssignWristband(guest="Guest", new=True, wristband=next(self._bands), add_pass=terms)
        if saved := self._ask(at, command):
            self.keys.append(key := saved.guest_key)
            self._note(at, key, {"exists": YES, "wristband": YES, "pass": self._days_of(saved.after)})
            return key
        return None

    def assign(self, at, key):
        if self._ask(at, commands.AssignWristband(guest=key, wristband=next(self._bands))):
            self._note(at, key, {"wristband": YES})

    def block(self, at, key):
        self._order(at, key, "wristband", False, commands.BlockWristband(guest=key))

    def set_pass(self, at, key, days):
        self._change_pass(at, commands.SetPass(guest=key, valid_until=self._end_of(self.today + days)))

    def edit_pass(self, at, key, days):
        self._change_pass(at, commands.EditPass(guest=key, valid_until=self._end_of(self.today + days)))

    def renew(self, at, key, days):
        """One more pass, from where the guest's last ends."""
        guest = self.units[at].client.guest(key)
        last = max([*self._days_of(guest.passes if guest else ()), self.today - 1])
        terms = {"valid_from": self._end_of(last), "valid_until": self._end_of(last + days)}
        self._change_pass(at, commands.EditPass(guest=key, action="add", **terms))

    def enrol(self, at, key):
        client = self.units[at].client
        with _may_be_refused():
            enrol(client, key, strides=strides(), add_pass=None, existing="replace")
            self._note(at, key, {"strides": YES})
            self._note(at, key, {"consents": YES}, is_sure=False)  # it is recorded only where there was none

    def consent(self, at, key, given=True):
        self._order(at, key, "consents", given, commands.SetConsent(guest=key, recognition=given))

    def withdraw(self, at, key):
        self.consent(at, key, False)

    def erase(self, at, key):
        self._order(at, key, "exists", False, commands.Erase(guest=key))

    def back_up(self, at):
        unit = self.units[at]
        if pages := unit.pages():
            self.backups.append((pages, unit.known))

    def restore(self, at, which=0):
        if self.backups:
            unit, (pages, known) = self.units[at], self.backups[which % len(self.backups)]
            for number, page in enumerate(pages):
                command = commands.Restore(dossiers="", first=number == 0)
                unit.client.ask(command.model_copy(update={"dossiers": unit.client.transit.wrap(command, page)}))
            unit.known |= known
            self._spread()

    # What goes wrong

    def cut(self, at):
        self.units[at].cable.cut()

    def stall(self, at):
        if not self.units[at].cable.is_cut:
            self.units[at].cable.flows.clear()

    def mend(self, at):
        self.units[at].cable.is_cut = False
        self.units[at].cable.flows.set()
        self._spread()

    def stop(self, at):
        unit = self.units[at]
        if not unit.cable.flows.is_set():  # or what it has sent would arrive after it has gone
            unit.cable.cut()
        unit.life.close()
        unit.is_running = False

    def start(self, at):
        if not (unit := self.units[at]).is_running:
            unit.life.enter_context(running(Service(unit.config, Hardware(time=unit.calendar.time))))
            unit.is_running = True
            self._spread()

    def restart(self, at):
        self.stop(at)
        self.start(at)

    def set_clock(self, at, days, synchronised=True):
        calendar = self.units[at].calendar
        calendar.error_s, calendar.synchronised = days * DAY_S, synchronised

    def restart_broker(self, store="kept"):
        """Its store is kept, lost, or rewound to what it was at the restart before."""
        self.stop_broker()
        self._saved_stores.append(self._store.read_bytes())
        if store == "lost":
            self._store.unlink()
        elif store == "rewound":
            self._store.write_bytes(self._saved_stores[-2:][0])
        self.start_broker()

    def pass_days(self, days):
        """No message is days on its way, and by then every unit knows who is away."""
        for name, unit in self.units.items():
            if not unit.cable.flows.is_set():
                self.mend(name)
        self.settle()
        away = sorted(name for name, unit in self.units.items() if not unit.is_linked)

        def knows(unit):
            status = unit.status
            return status.caught_up and status.missing == away if unit.is_linked else not status.caught_up

        wait_for("who is away to be known", lambda: all(knows(u) for u in self.units.values() if u.is_running))
        self.today += days
        for unit in self.units.values():
            unit.calendar.passed_s = self.today * DAY_S
        self._note_day()
        self.pause()

    def pause(self):
        """Give the units a chance to delete by age. Nothing is asserted of how far they get."""
        time.sleep(0.3)

    # What must hold

    def settle(self):
        """Wait until the units that reach the broker hold the same, and check every unit."""
        linked = [unit for unit in self.units.values() if unit.is_linked]

        def agree():
            time.sleep(0.02)
            rosters = [unit.pages() for unit in linked]
            return all(roster is not None and roster == rosters[0] for roster in rosters)

        wait_for("the rosters to converge", agree)
        surely = frozenset().union(*(unit.known.surely for unit in linked))
        for unit in linked:
            unit.known |= Knowledge(surely)
        for name, unit in self.units.items():
            if unit.is_running:
                self.check(name)

    def check(self, at):
        unit = self.units[at]
        guests = {guest.guest_key: guest for guest in unit.client.guests()}
        self.account.check(SITE, self._shown(unit, SITE, None), unit.known, at)
        for key in self.keys:
            where = f"guest {key} at {at}"
            self.account.check(key, self._shown(unit, key, guest := guests.get(key)), unit.known, where)
            if guest:
                self.account.check_strides(key, guest.strides > 0, unit.known, where)

    def recover(self):
        for name in self.units:
            self.set_clock(name, 0)
            self.mend(name)
            self.start(name)
        self.settle()

    def check_broker(self):
        """It comes to hold the whole roster, so that a new unit needs no other to learn it."""
        first = self.units[DOORS[0]]

        wait_for("the broker to hold the roster", lambda: self.at_broker() == self._records(first))
        for name in DOORS:
            self.stop(name)
        self.add_unit(NEWCOMER)
        wait_for("the new unit to catch up", lambda: self.units[NEWCOMER].status.caught_up)
        self.units[NEWCOMER].known |= first.known
        self.check(NEWCOMER)
        assert self._records(self.units[NEWCOMER]).keys() == {SITE, *self.keys}, (
            "the new unit lacks a guest or an erasure"
        )

    def at_broker(self):
        wire, cipher = Wire(self, DOORS[0], "solegate-roster/#"), self.units[DOORS[0]].config.site_cipher
        wire.close()
        archived, loose = {}, {}
        for topic, payload in dict(wire.heard).items():
            if payload and "/archive/" in topic:
                archive = Archive.from_bytes(cipher.open(payload, topic))
                archived |= {**archive.records, **{key: Record(key, {}) for key in archive.tombstones}}
            elif payload and "/record/" in topic:
                loose[topic.rpartition("/")[2]] = Dossier.from_bytes(cipher.open(payload, topic)).record
        self.archived = len(archived)
        return archived | loose

    def _records(self, unit):
        return {each.record.key: each.record for page in unit.pages() or () for each in map(Dossier.from_bytes, page)}

    def _shown(self, unit, key, guest):
        if key == SITE:
            return {"open": NO if unit.status.lockdown else YES}
        if guest is None:
            return {"exists": NO}
        return {
            "exists": YES,
            "wristband": YES if guest.wristband and not guest.wristband_blocked else NO,
            "consents": YES if guest.recognition and guest.recognition.given else NO,
            "pass": self._days_of(guest.passes),
        }

    def _ask(self, at, command):
        with _may_be_refused():
            return self.units[at].client.ask(command)

    def _order(self, at, key, fact, allows, command):
        if done := self._ask(at, command):
            self._note(at, key, {fact: YES if allows else NO})
            for unit in () if allows else map(self.units.get, done.confirmed):
                shown = self._shown(unit, key, None if key == SITE else unit.client.guest(key))
                assert not shown.get(fact), f"{unit.name} has confirmed an order that it does not obey"

    def _change_pass(self, at, command):
        if changed := self._ask(at, command):
            self._note(at, command.guest, {"pass": self._days_of(changed.after)})

    def _note(self, at, key, facts, is_sure=True):
        unit = self.units[at]
        for fact, allows in facts.items():
            self.account.changes[key, fact].append(change := Change(allows, unit.known, is_sure))
            unit.known |= Knowledge(frozenset([change] * is_sure), frozenset([change]))
        self._spread()
        self._note_day()

    def _note_day(self):
        for key in self.keys:
            self.account.note_day(key, self.today, [unit.known for unit in self.units.values()])

    def _spread(self):
        linked = [unit for unit in self.units.values() if unit.is_linked]
        self._at_broker = self._at_broker.union(*(unit.known.maybe for unit in linked))
        for unit in linked:
            unit.known |= Knowledge(maybe=self._at_broker)

    def _end_of(self, day):
        return datetime.fromtimestamp(round(self._began_s + (day + 0.5) * DAY_S), UTC)

    def _days_of(self, passes):
        def day_after(text, default):
            return round((datetime.fromisoformat(text).timestamp() - self._began_s) / DAY_S + 0.5) if text else default

        return frozenset().union(*(DAYS[day_after(p.valid_from, 0) : day_after(p.valid_until, None)] for p in passes))


@contextmanager
def _may_be_refused():
    """The guest may not have reached the unit, or have changed, and a wrong clock finds fault with a good pass."""
    try:
        yield
    except Refused as refusal:
        assert refusal.code in (
            ErrorCode.UNKNOWN_GUEST,
            ErrorCode.CHANGED_MEANWHILE,
            ErrorCode.INVALID_PASS,
        ), refusal
