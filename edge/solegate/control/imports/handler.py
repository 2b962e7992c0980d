"""The handler of `import_guests`. It reads the whole file and then writes guest by guest, a slice at a time."""

from collections.abc import Callable, Generator
from functools import partial

from solegate.control.call import Call, Later, in_slices
from solegate.control.guests import GuestHandlers
from solegate.control.imports.columns import find_layout
from solegate.control.imports.importer import Importer
from solegate.control.imports.listing import Listing
from solegate.control.imports.report import Report
from solegate.control.imports.rows import BadCell, RowReader, wristband_if_good
from solegate.errors import ErrorCode, Refused
from solegate.protocol.imports import MOST_BYTES, MOST_LINES, Imported, ImportFields
from solegate.runtime.loop import Every, Loop
from solegate.table import TableRow

PROGRESS_S = 0.5
ShowProgress = Callable[[int, int, str], None]


def import_guests(guests: GuestHandlers, loop: Loop, command: ImportFields) -> Later:
    return Later(lambda call: in_slices(loop, _import(guests, command, _progress_of(call))).start(call))


def _import(guests: GuestHandlers, command: ImportFields, progress: ShowProgress) -> Generator[None, None, Imported]:
    lines = _count_lines(command.csv)
    yield
    maker = guests.passes.maker
    rules = maker.rules.require()[0] if maker.rules.now.version else None
    layout = find_layout(command, has_tickets=bool(rules and rules.tickets))
    reader = RowReader(layout, command, guests.passes.units.doors, maker)
    listing, report = Listing(guests.writer.roster), Report(layout, command.dry_run)
    for row in layout.table.rows():
        if row.cells:
            _list_row(row, reader, listing, report)
        progress(row.line, lines, "Reading lines")
        yield

    importer = Importer(guests, command, listing, set(layout.places), report)
    # Those with only ended rows go first, while the wristband that may find them is still theirs.
    owners = [*(owner for owner in listing.ended if owner not in listing.rows), *listing.rows]
    for done, owner in enumerate(owners, 1):
        importer.import_guest(owner)
        listing.rows.pop(owner, None)  # to free them all at the end would hold up the door
        progress(done, len(owners), "Checking guests" if command.dry_run else "Importing guests")
        yield
    for key, line in importer.left_without.items():
        report.note("wristband_taken", line, key)
        yield
    return report.result()


def _count_lines(text: str) -> int:
    """Count the lines, and refuse a text that is past the limits."""
    if len(text) <= MOST_BYTES and (text.isascii() or len(text.encode()) <= MOST_BYTES):
        lines = max(text.count("\n"), text.count("\r")) + (not text.endswith(("\n", "\r")))
        if lines <= MOST_LINES:
            return lines
    raise Refused(ErrorCode.LIMIT, f"An import takes up to {MOST_BYTES >> 20} MB and {MOST_LINES:,} lines. Split it.")


def _list_row(row: TableRow, reader: RowReader, listing: Listing, report: Report) -> None:
    report.rows += 1
    cells = reader.cells(row.cells)
    try:
        if row.problem:
            raise BadCell(None, f"The row has {row.problem}")
        listing.add(read := reader.read(row.line, cells))
        if read.ended:
            report.ended += 1
    except Refused as error:
        report.refuse(row.line, error)
        listing.note_bad_row(cells.get("customer"), wristband_if_good(cells))


def _progress_of(call: Call) -> ShowProgress:
    """Send progress twice a second, and only of work that is already stored."""
    period = Every(PROGRESS_S)

    def show(done: int, total: int, note: str) -> None:
        if period.is_due():
            call.store.on_commit(partial(call.progress, done, total, note))

    return show
