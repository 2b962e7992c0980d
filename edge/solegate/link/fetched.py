"""The broker's copy of one bucket of the roster, and the changes that would make it equal to ours."""

from dataclasses import dataclass, field
from typing import Literal

from solegate.roster.archive import Archive, belongs_in_archive
from solegate.roster.record import Record
from solegate.roster.roster import Roster

LOOSE = 48  # records of one bucket that could be in its archive, before it is written again

# Release 0.1 does not read archives. While such a unit is alive, every record must be there by itself. While one may
# be away, what is loose stays so. Units can disagree on that, and so neither may undo what the other does.
OldUnits = Literal["none", "away", "alive"]


@dataclass(frozen=True)
class Mending:
    records: dict[str, bool]  # by key: publish it, or else delete it because the archive has it
    archive: Archive | None = None


@dataclass
class Fetched:
    loose: dict[str, Record] = field(default_factory=dict)
    archive: Archive = field(default_factory=Archive)
    is_complete: bool = False

    def complete(self) -> None:
        self.is_complete = True

    def note_record(self, key: str, record: Record | None) -> None:
        if record:
            self.loose[key] = record
        else:
            self.loose.pop(key, None)

    def mending(self, roster: Roster, bucket: str, old_units: OldUnits) -> Mending:
        """Compare with our roster, into which all this has been merged."""
        ours, tombstones = roster.bucket(bucket), roster.tombstones(bucket).as_list()
        archive = Archive() if old_units == "alive" else self.archive
        held = {**archive.records, **self.loose}
        buried = set(archive.tombstones).difference(self.loose).union(k for k, r in self.loose.items() if r.erased)
        lacking = [key for key, record in ours.items() if held.get(key) != record]
        lacking += [key for key in tombstones if key not in buried]
        holds_an_erased_guest = not self.archive.records.keys() <= ours.keys()
        cold = {key for key in (*self.loose, *lacking) if key not in ours or belongs_in_archive(ours[key])}
        folds = old_units == "none" and (len(cold) >= LOOSE or holds_an_erased_guest)
        records = {key: True for key in lacking if not (folds and key in cold)}
        if folds:
            records |= dict.fromkeys(cold.intersection(self.loose), False)
        elif not holds_an_erased_guest:
            return Mending(records)
        return Mending(
            records, Archive(tombstones, {key: each for key, each in ours.items() if belongs_in_archive(each)})
        )
