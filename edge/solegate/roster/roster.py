"""Every record of the site, found by key, name, customer id or wristband."""

import hashlib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping

from solegate.roster.guest import Guest
from solegate.roster.record import SITE, Fact, Record
from solegate.roster.tags import index_keys, is_same_tag
from solegate.roster.tombstones import Tombstones

MAX_GUESTS = 100_000
BUCKETS = tuple(f"{number:02x}" for number in range(256))

_TOMBSTONE = Record("", {}).to_bytes().decode()
_Index = dict[str, tuple[str, ...]]  # from a label to the keys of the guests who have it


def bucket_of(key: str) -> str:
    """The part of the roster that a key lies in. Copies are compared a bucket at a time, and keys are random."""
    return key[:2]


def fold(name: str) -> str:
    """The same text for every way to type one name, whatever its case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class Roster:
    def __init__(
        self, records: Iterable[Record] = (), tombstones: Callable[[str], Iterable[str]] = lambda _: ()
    ) -> None:
        self._buckets: dict[str, dict[str, Record]] = {bucket: {} for bucket in BUCKETS}
        self._tombstones = {bucket: Tombstones() for bucket in BUCKETS}
        self._digests: dict[str, bytes] = {}
        self._guests: dict[str, Guest] = {}
        self._by_name: _Index = {}
        self._by_customer: _Index = {}
        self._by_wristband: _Index = {}
        for record in records:
            self.put(record)
        for bucket in BUCKETS:
            self.add_tombstones(bucket, tombstones(bucket))

    def __len__(self) -> int:
        return len(self._guests)

    def __iter__(self) -> Iterator[Guest]:
        return iter(self._guests.values())

    @property
    def locked_down(self) -> bool:
        return bool((site := self.record(SITE)) and site["lockdown"])

    @property
    def rules_fact(self) -> Fact:
        return site.fact("rules") if (site := self.record(SITE)) else Fact()

    def put(self, record: Record) -> None:
        key = record.key
        self.remove(key)
        if record.erased:
            self._tombstones[bucket_of(key)].add(key)
            return
        self._buckets[bucket_of(key)][key] = record
        if key != SITE:
            guest = self._guests[key] = Guest(record)
            for index, label in self._labels(guest):
                index[label] = (*index.get(label, ()), key)

    def add_tombstones(self, bucket: str, keys: Iterable[str]) -> None:
        """Add many at once, none of which is of a guest whom we hold."""
        self._tombstones[bucket].add_all(keys)
        self._digests.pop(bucket, None)

    def remove(self, key: str) -> None:
        """Leave nothing, not even a tombstone."""
        self._buckets[bucket_of(key)].pop(key, None)
        self._tombstones[bucket_of(key)].discard(key)
        self._digests.pop(bucket_of(key), None)
        if guest := self._guests.pop(key, None):
            for index, label in self._labels(guest):
                if others := tuple(other for other in index.pop(label) if other != key):
                    index[label] = others

    def record(self, key: str) -> Record | None:
        """A guest, a tombstone or the site's own record."""
        if record := self._buckets.get(bucket_of(key), {}).get(key):
            return record
        return Record(key, {}) if key in self._tombstones.get(bucket_of(key), ()) else None

    def guest(self, key: str | None) -> Guest | None:
        return self._guests.get(key or "")

    def named(self, name: str) -> list[Guest]:
        return self._look_up(self._by_name, fold(name))

    def customers(self, customer: str) -> list[Guest]:
        return self._look_up(self._by_customer, customer)

    def wearers(self, wristband: str) -> list[Guest]:
        """Those who have that wristband, under any of its spellings."""
        filed = {guest.key: guest for key in index_keys(wristband) for guest in self._look_up(self._by_wristband, key)}
        return [guest for guest in filed.values() if is_same_tag(wristband, guest.label("wristband"))]

    def is_assigned(self, wristband: str) -> bool:
        """Whether some guest's wristband has that number, or its print. Unlike the rest, any thread may call this."""
        return any(key in self._by_wristband for key in index_keys(wristband))

    def shared_labels(self, guest: Guest) -> dict[str, list[str]]:
        """The keys of the other guests who have this guest's wristband, and of those who have their customer id."""
        band = guest.wristband
        holders = {"wristband": self.wearers(band.id) if band else [], "customer": self.customers(guest.customer or "")}
        return {fact: [each.key for each in of if each.key != guest.key] for fact, of in holders.items() if len(of) > 1}

    def after(self, key: str, tombstones_too: bool = True) -> Iterator[Record]:
        """Every record whose key is higher, in order."""
        for bucket in BUCKETS:
            if bucket >= bucket_of(key):
                live = self._buckets[bucket]
                keys = sorted([*live, *(self._tombstones[bucket].as_list() if tombstones_too else ())])
                yield from (live.get(other) or Record(other, {}) for other in keys if other > key)

    def bucket(self, bucket: str) -> Mapping[str, Record]:
        """Its records, without the tombstones."""
        return self._buckets[bucket]

    def tombstones(self, bucket: str) -> Tombstones:
        return self._tombstones[bucket]

    def digest(self, bucket: str) -> bytes:
        """A hash that is equal for equal buckets, and empty for an empty one."""
        if bucket not in self._digests:
            parts = [key + _TOMBSTONE for key in self._tombstones[bucket].as_list()]
            parts += [key + record.to_bytes().decode() for key, record in self._buckets[bucket].items()]
            content = "".join(sorted(parts)).encode()
            self._digests[bucket] = content and hashlib.blake2b(content, digest_size=16).digest()
        return self._digests[bucket]

    def _look_up(self, index: _Index, label: str) -> list[Guest]:
        return [self._guests[key] for key in index.get(label, ())]

    def _labels(self, guest: Guest) -> Iterator[tuple[_Index, str]]:
        yield self._by_name, fold(guest.name)
        if customer := guest.customer:
            yield self._by_customer, customer
        if wristband := guest.wristband:
            yield from ((self._by_wristband, key) for key in index_keys(wristband.id))
