"""Handlers of the commands that hand guests out, or take them back."""

from collections.abc import Callable, Iterable
from itertools import islice

from solegate.control.call import Call
from solegate.errors import SolegateError
from solegate.evidence import MODALITIES
from solegate.packing import pack
from solegate.protocol import commands, results
from solegate.protocol.messages import iso_time
from solegate.roster.dossier import Dossier
from solegate.roster.record import Record

PAGE_GUESTS = 500
PAGE_BYTES = 1 << 20
MOST_EXPORTED_MESSAGES = 20_000  # what fits in a reply: a guest would have to come in every two minutes for a month


def list_guests(command: commands.Guests, call: Call) -> results.GuestPage:
    roster = call.unit.writer.roster
    if command.guest:
        return results.GuestPage(guests=[_describe(guest) for guest in roster.matching(command.guest)], next=None)
    page = list(islice((record for record in roster.after(command.after) if roster.guest(record.key)), PAGE_GUESTS))
    more = len(page) == PAGE_GUESTS
    return results.GuestPage(guests=[_describe(guest) for guest in page], next=page[-1].key if more else None)


def export(command: commands.Export, call: Call) -> results.Export:
    unit = call.unit
    guest = unit.writer.roster.require(command.guest)
    held = [unit.store.guests.captures(guest.key, modality) for modality in MODALITIES]
    return results.Export(
        guest=_describe(guest),
        models=unit.writer.models_trained_on(guest),
        messages=[message for _, message in unit.event_log.read(1, MOST_EXPORTED_MESSAGES, guest.key)],
        sealed=call.transit.wrap(command, map(pack, [*held, unit.store.observations.of(guest.key)])),
    )


def collect(command: commands.Collect, call: Call) -> results.SealedPage:
    """Each part is a guest's key and their strides, oldest first; or the key alone, of one whose strides must go."""
    store = call.unit.store

    def strides(guest: Record) -> bytes:
        if not guest.consents_to("training"):
            return pack([guest.key.encode()])
        return pack(
            [guest.key.encode(), pack(store.observations.of(guest.key) + store.guests.captures(guest.key, "mat"))]
        )

    records = call.unit.writer.roster.after(command.after)
    return _page(call, (record for record in records if record.erased or record["training"]), strides)


def backup(command: commands.Backup, call: Call) -> results.SealedPage:
    writer, uplink = call.unit.writer, call.unit.uplink
    if uplink and uplink.sync and not uplink.caught_up:
        raise SolegateError(
            "This unit has yet to catch up with the site, so a backup might lack guests. Try again soon."
        )
    return _page(call, writer.roster.after(command.after), lambda record: writer.dossier(record).to_bytes())


def restore(command: commands.Restore, call: Call) -> results.Done:
    unit = call.unit
    unit.writer.absorb(map(Dossier.from_bytes, call.transit.unwrap(command, command.dossiers)))
    if unit.uplink and unit.uplink.sync:
        unit.store.on_commit(unit.uplink.sync.compare_all)
    if not unit.writer.has_joined:
        unit.writer.note_restored()
    if command.first:
        unit.store.journal.renew_id()
        unit.event_log.event("restored")
    return results.Done()


def _page(call: Call, records: Iterable[Record], part_of: Callable[[Record], bytes]) -> results.SealedPage:
    parts, size, last = [], 0, None
    for record in records:
        parts.append(part_of(record))
        size += len(parts[-1])
        if size >= PAGE_BYTES:
            last = record.key
            break
    return results.SealedPage(sealed=call.transit.wrap(call.command, parts), next=last)


def _describe(guest: Record) -> results.Guest:
    allowed = guest.pass_
    strides, scans = (guest[modality]["captures"] if guest[modality] else 0 for modality in MODALITIES)
    return results.Guest(
        guest=guest.name,
        guest_key=guest.key,
        strides=strides,
        scans=scans,
        wristband=guest.wristband,
        wristband_blocked=bool(guest.wristband and guest["wristband"]["blocked"]),
        valid_from=None if allowed.from_s is None else iso_time(allowed.from_s),
        valid_until=None if allowed.until_s is None else iso_time(allowed.until_s),
        doors=allowed.doors,
        companions=allowed.companions,
        longer=allowed.longer,
        recognition=guest["recognition"],
        training=guest["training"],
    )
