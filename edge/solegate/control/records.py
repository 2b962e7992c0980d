"""Handlers of the commands that hand guests out, or take them back."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, replace
from itertools import islice

from solegate.access.passages import Entry
from solegate.control.call import Later, in_slices
from solegate.control.who import who_of
from solegate.errors import ErrorCode, Refused
from solegate.evidence import MODALITIES
from solegate.packing import pack
from solegate.protocol import commands, results
from solegate.protocol.describe import describe_guest
from solegate.protocol.messages import GuestInfo, iso_time
from solegate.protocol.transit import Transit
from solegate.roster.dossier import Dossier
from solegate.roster.guest import Guest
from solegate.roster.lookup import matching, require
from solegate.roster.record import Record
from solegate.roster.roster import Roster
from solegate.runtime.clock import Clock
from solegate.runtime.event_log import EventLog
from solegate.runtime.loop import Loop
from solegate.site.audit import RunningModel
from solegate.site.membership import Membership
from solegate.site.uplink import Uplink
from solegate.site.writer import RosterWriter
from solegate.store.journal import Selection
from solegate.store.store import Store
from solegate.visits.uses import Uses, read_rows, write_rows

PAGE_GUESTS = 150  # a page takes a few milliseconds, so that no guest waits for it
PAGE_RECORDS, PAGE_BYTES = 250, 1 << 18
PAGE_SEARCHED = 4000  # records. So a page can be empty, and still have a next one.
MOST_EXPORTED_MESSAGES = 20_000  # what fits in a reply: a guest would have to come in every two minutes for a month


@dataclass(frozen=True)
class RecordHandlers:
    roster: Roster
    store: Store
    event_log: EventLog
    model: RunningModel
    transit: Transit
    clock: Clock

    def list_guests(self, command: commands.Guests) -> results.GuestPage:
        if command.guest or command.customer or command.wristband:
            page, last = matching(self.roster, who_of(command)), None
        else:
            guests = (
                self.roster.guest(record.key) for record in self.roster.after(command.after, tombstones_too=False)
            )
            page = list(islice(filter(None, guests), PAGE_GUESTS))
            last = page[-1].key if len(page) == PAGE_GUESTS else None
        return results.GuestPage(guests=[self._describe(guest) for guest in page], next=last)

    def export(self, command: commands.Export) -> results.Export:
        guest = require(self.roster, who_of(command))
        held = [self.store.guests.captures(guest.key, modality) for modality in MODALITIES]
        learnt = [stride.capture for stride in learning.strides] if (learning := self.store.learnt.of(guest)) else []
        return results.Export(
            guest=self._describe(guest),
            models=self.model.trained_on(guest),
            messages=[message for _, message in self.event_log.read(1, MOST_EXPORTED_MESSAGES, Selection(guest.key))],
            passages=[_describe_entry(entry) for entry in self.store.passages.of_guest(guest.key)],
            sealed=self.transit.wrap(command, map(pack, [*held, self.store.observations.of(guest.key) + learnt])),
            learnt=len(learnt),
        )

    def collect(self, command: commands.Collect) -> results.SealedPage:
        """Hand out strides for training.

        A part is a guest's key, their strides with the enrolled ones last, and how many those are. A key alone means
        that the guest's strides must go.
        """

        def part_of(record: Record) -> bytes | None:
            key = record.key
            if not (record.erased or record["training"]):  # they were never asked
                return None
            if not Guest(record).consents_to("training"):
                return pack([key.encode()])
            enrolled = self.store.guests.captures(key, "mat")
            return pack([key.encode(), pack(self.store.observations.of(key) + enrolled), b"%d" % len(enrolled)])

        return _page(self.transit, command, self.roster.after(command.after), part_of)

    def _describe(self, guest: Guest) -> GuestInfo:
        return describe_guest(guest, self.roster, self.clock.now_s(), self.store.pass_uses.of)


@dataclass(frozen=True)
class BackupHandlers:
    writer: RosterWriter
    uses: Uses
    store: Store
    event_log: EventLog
    membership: Membership
    uplink: Uplink
    transit: Transit
    loop: Loop

    def backup(self, command: commands.Backup) -> results.SealedPage:
        if self.uplink.sync and not self.uplink.caught_up:
            raise Refused(
                ErrorCode.BUSY,
                "This unit has yet to catch up with the site, so a backup might lack guests. Try again soon.",
            )
        records = self.writer.roster.after(command.after)
        return _page(self.transit, command, records, self._with_uses)

    def restore(self, command: commands.Restore) -> Later:
        return in_slices(self.loop, self._restore(command, self.transit.unwrap(command, command.dossiers)))

    def _with_uses(self, record: Record) -> bytes:
        uses = b"" if record.erased else write_rows(self.store.pass_uses.rows(record.key))
        return replace(self.writer.dossier(record), uses=uses).to_bytes()

    def _restore(self, command: commands.Restore, dossiers: list[bytes]) -> Generator[None, None, results.Done]:
        self.membership.note_restored()
        if command.first:
            self.store.journal.renew_id()
            self.event_log.event("restored", operator=command.operator)
        for dossier in map(Dossier.from_bytes, dossiers):
            self.writer.restore(dossier, command.operator)
            self.uses.merge(read_rows(dossier.uses), is_restored=True)
            yield
        return results.Done()


def _describe_entry(entry: Entry) -> dict[str, object]:
    what = entry.what._asdict() if entry.what else {}
    return {"time": iso_time(entry.time_s), "unit": entry.unit, "pass_id": entry.pass_id, **what}


def _page(
    transit: Transit,
    command: commands.Collect | commands.Backup,
    records: Iterable[Record],
    part_of: Callable[[Record], bytes | None],
) -> results.SealedPage:
    parts, size, last = [], 0, None
    for seen, record in enumerate(records, 1):
        if part := part_of(record):
            parts.append(part)
            size += len(part)
        if size >= PAGE_BYTES or len(parts) >= PAGE_RECORDS or seen >= PAGE_SEARCHED:
            last = record.key
            break
    return results.SealedPage(sealed=transit.wrap(command, parts), next=last)
