"""An import's progress and report, for a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from solegate.protocol.imports import Imported, Note
from solegate.protocol.messages import Progress
from solegate_tools.display.terminal import printable


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], object]]:
    """Show progress on standard error: as a bar in a terminal, and elsewhere as lines."""
    if not sys.stderr.isatty():
        yield lambda at: print(f"{printable(at.note)}: {at.kept:,} of {at.needed:,}", file=sys.stderr)
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Sending", total=None)
        yield lambda at: bar.update(task, description=printable(at.note), completed=at.kept, total=at.needed)


def print_report(report: Imported) -> None:
    for line in _lines(report):
        print(printable(line))


def _lines(report: Imported) -> Iterator[str]:
    read = (heading if heading == meaning else f"{heading} as {meaning}" for meaning, heading in report.columns.items())
    yield f"Columns read: {', '.join(read)}."
    if report.ignored_columns:
        yield f"Columns ignored: {', '.join(report.ignored_columns)}."
    yield from map(_note, report.notes)
    for row in report.bad_rows:
        yield f"Line {row.line}{f', {row.column}' if row.column else ''}: {row.error}"
    if unlisted := report.bad - len(report.bad_rows):
        yield f"And {unlisted:,} more bad rows. Put these right, and run it again."
    yield f"Rows: {report.rows:,} read, {report.ended:,} ended or cancelled, {report.bad:,} bad."
    yield f"Guests: {report.created:,} new, {report.updated:,} updated, {report.unchanged:,} unchanged."
    if report.dry_run:
        yield "This was a dry run, so nothing was changed."


def _note(note: Note) -> str:
    places = [f"{line} (guest {key})" for line, key in zip(note.lines, note.guest_keys, strict=False)]
    places = places or [str(line) for line in note.lines[:10]]
    more = f" and {note.count - len(places):,} more" if note.count > len(places) else ""
    return f"Line{'s' if note.count > 1 else ''} {', '.join(places)}{more}: {note.text}"
