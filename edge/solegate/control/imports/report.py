"""An import's report as it grows. Its size is bounded, however long the file."""

from bisect import insort
from collections import Counter, defaultdict

from solegate.control.imports.columns import Layout
from solegate.control.imports.rows import BadCell
from solegate.errors import Refused
from solegate.protocol.imports import MOST_LISTED, BadRow, Imported, Note, NoteCode

LONGEST_ERROR = 300
_NOTES: dict[NoteCode, str] = {
    "wristband_taken": "The wristband is taken from this other guest, who is left with none.",
    "wristband_kept": "This guest keeps the wristband that they have, so the row's is not given. "
    "If the file is the newer, say --replace-wristbands.",
    "pass_withdrawn": "The guest loses what an earlier import gave and this file does not. To keep it, say --add.",
    "pass_kept": "The guest keeps a pass that was given or changed at the desk, and differs from the file.",
    "no_pass": "No pass is given, since no end is. Write a date or never, in a column headed until.",
    "no_start": "No start is given, so the pass holds at once.",
    "every_door": "No column names doors, so the pass opens every door. To limit it, say --door.",
}


class Report:
    def __init__(self, layout: Layout, dry_run: bool) -> None:
        self.rows = self.ended = self.created = self.updated = self.unchanged = self._bad = 0
        self._headings, self._ignored, self._dry_run = layout.headings, layout.ignored, dry_run
        self._bad_rows: list[BadRow] = []
        self._counts: Counter[NoteCode] = Counter()
        self._noted: dict[NoteCode, list[tuple[int, str]]] = defaultdict(list)

    def refuse(self, line: int, error: Refused) -> None:
        self._bad += 1
        heading = self._headings.get(error.column) if isinstance(error, BadCell) and error.column else None
        row = BadRow(line=line, column=heading, code=error.code, error=str(error)[:LONGEST_ERROR])
        insort(self._bad_rows, row, key=lambda each: each.line)
        del self._bad_rows[MOST_LISTED:]

    def note(self, code: NoteCode, line: int, guest_key: str = "") -> None:
        self._counts[code] += 1
        insort(self._noted[code], (line, guest_key))
        del self._noted[code][MOST_LISTED:]

    def result(self) -> Imported:
        return Imported(
            dry_run=self._dry_run,
            columns=self._headings,
            ignored_columns=self._ignored[:MOST_LISTED],
            rows=self.rows,
            ended=self.ended,
            bad=self._bad,
            created=self.created,
            updated=self.updated,
            unchanged=self.unchanged,
            bad_rows=self._bad_rows,
            notes=[self._note(code) for code in _NOTES if self._counts[code]],
        )

    def _note(self, code: NoteCode) -> Note:
        lines, keys = [line for line, _ in self._noted[code]], [key for _, key in self._noted[code] if key]
        return Note(code=code, text=_NOTES[code], count=self._counts[code], lines=lines, guest_keys=keys)
