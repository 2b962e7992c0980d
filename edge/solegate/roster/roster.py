"""Every record of the site, found by key, name or wristband."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping

from solegate.errors import SolegateError
from solegate.roster.record import SITE, Record

MAX_GUESTS = 100_000
BUCKETS = tuple(f"{number:02x}" for number in range(256))


def bucket_of(key: str) -> str:
    """Copies of the roster are compared a bucket at a time. Keys are random, so the buckets fill evenly."""
    return key[:2]


class Roster:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._buckets: dict[str, dict[str, Record]] = {bucket: {} for bucket in BUCKETS}
        self._digests: dict[str, bytes] = {}
        self._guests: dict[str, Record] = {}
        self._by_name: dict[str, tuple[str, ...]] = {}
        self._by_wristband: dict[str, tuple[str, ...]] = {}
        for record in records:
            self.put(record)

    def __len__(self) -> int:
        return len(self._guests)

    def __iter__(self) -> Iterator[Record]:
        """The guests, without tombstones."""
        return iter(self._guests.values())

    @property
    def locked_down(self) -> bool:
        return bool((site := self.record(SITE)) and site["lockdown"])

    def put(self, record: Record) -> None:
        key = record.key
        self._buckets[bucket_of(key)][key] = record
        self._digests.pop(bucket_of(key), None)
        if old := self._guests.pop(key, None):
            for index, label in self._labels(old):
                if others := tuple(other for other in index.pop(label) if other != key):
                    index[label] = others
        if not record.erased and key != SITE:
            self._guests[key] = record
            for index, label in self._labels(record):
                index[label] = (*index.get(label, ()), key)

    def record(self, key: str) -> Record | None:
        """A guest, a tombstone or the site's own record."""
        return self._buckets.get(bucket_of(key), {}).get(key)

    def guest(self, key: str | None) -> Record | None:
        return self._guests.get(key or "")

    def matching(self, name_or_key: str) -> list[Record]:
        keys = (name_or_key,) if name_or_key in self._guests else self._by_name.get(name_or_key, ())
        return [self._guests[key] for key in keys]

    def find(self, name_or_key: str) -> Record | None:
        """Two units that were apart can each have enrolled a guest under one name."""
        guests = self.matching(name_or_key)
        if len(guests) > 1:
            keys = ", ".join(guest.key for guest in guests)
            raise SolegateError(f"{len(guests)} guests have that name. Give one's key instead: {keys}.")
        return guests[0] if guests else None

    def require(self, name_or_key: str) -> Record:
        if guest := self.find(name_or_key):
            return guest
        raise SolegateError("No guest has that name or key. `solegate guests` lists them.")

    def wearers(self, wristband: str) -> list[Record]:
        return [self._guests[key] for key in self._by_wristband.get(wristband, ())]

    def after(self, key: str) -> Iterator[Record]:
        """Every record whose key is higher, in order, tombstones too."""
        for bucket in BUCKETS:
            if bucket >= bucket_of(key):
                yield from (record for other, record in sorted(self._buckets[bucket].items()) if other > key)

    def bucket(self, bucket: str) -> Mapping[str, Record]:
        return self._buckets[bucket]

    def digest(self, bucket: str) -> bytes:
        """Equal for equal buckets, and empty for an empty one."""
        if bucket not in self._digests:
            content = b"".join(key.encode() + record.to_bytes() for key, record in sorted(self.bucket(bucket).items()))
            self._digests[bucket] = content and hashlib.blake2b(content, digest_size=16).digest()
        return self._digests[bucket]

    def _labels(self, guest: Record) -> list[tuple[dict[str, tuple[str, ...]], str]]:
        band = guest.wristband
        return [(self._by_name, guest.name), *([(self._by_wristband, band)] if band else [])]
