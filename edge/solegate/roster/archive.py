"""A bucket's tombstones and its guests without biometrics, as one message.

A broker spends some 300 bytes on each message that it retains, and a record packs to a sixth among others.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from solegate.packing import pack, unpack
from solegate.roster.guest import Guest
from solegate.roster.record import SITE, Record
from solegate.roster.tombstones import KEY_LENGTH, split_keys


@dataclass(frozen=True)
class Archive:
    tombstones: Sequence[str] = ()
    records: Mapping[str, Record] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        records = pack(key.encode() + record.to_bytes() for key, record in self.records.items())
        return pack([bytes.fromhex("".join(self.tombstones)), zlib.compress(records, 1)])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Archive":
        tombstones, packed, *_ = unpack(data)
        parts = ((part[:KEY_LENGTH].decode(), part[KEY_LENGTH:]) for part in unpack(zlib.decompress(packed)))
        return cls(split_keys(tombstones.hex()), {key: Record.from_bytes(key, record) for key, record in parts})


def belongs_in_archive(record: Record) -> bool:
    return record.key != SITE and not Guest(record).enrolments
