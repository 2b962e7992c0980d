"""A record with its enrolments: the form in which a guest travels between units and into a backup."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from solegate.evidence import MODALITIES, Modality
from solegate.packing import pack, unpack
from solegate.roster.record import Record


@dataclass(frozen=True)
class Dossier:
    record: Record
    captures: Mapping[Modality, list[bytes]] = field(default_factory=dict)  # strides, and scans of one or two soles
    uses: bytes = b""  # of their passes. Only a backup holds them here, where release 0.1 does not look.

    def to_bytes(self) -> bytes:
        enrolments = (pack(self.captures.get(modality, ())) for modality in MODALITIES)
        return pack([self.record.key.encode(), self.record.to_bytes(), *enrolments, *filter(None, [self.uses])])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Dossier":
        key, record, *enrolments = unpack(data)
        captures = {modality: unpack(packed) for modality, packed in zip(MODALITIES, enrolments, strict=False)}
        uses = enrolments[len(MODALITIES)] if len(enrolments) > len(MODALITIES) else b""
        return cls(Record.from_bytes(key.decode(), record), captures, uses)
