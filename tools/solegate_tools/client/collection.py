"""A folder of strides for training: a folder for each guest, named by their key, and a manifest."""

import fcntl
import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from solegate.errors import SolegateError
from solegate.files import write_atomically
from solegate.mat.stride import Stride
from solegate.packing import unpack
from solegate.protocol.commands import Collect
from solegate.roster.record import KEY
from solegate_tools.client.survey import Survey
from solegate_tools.dataset.captures import STORED_STRIDE
from solegate_tools.dataset.manifest import Row, write_manifest

MANIFEST = "manifest.csv"
ENROLLED = "enrolled.txt"  # in a guest's folder: the hashes of the strides that were their enrolment
_NAME = re.compile(r"(?P<number>\d+)-(?P<digest>[0-9a-f]{16})")


@dataclass(frozen=True)
class Collection:
    rows: list[Row]  # each guest's in the order in which they came
    gone: set[str]  # the keys of all who have withdrawn or been erased


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other commands out of it. The lock ends with the process, however that ends."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SolegateError(f"Another command is at work in {folder}. Let it finish.") from None
        yield
    finally:
        os.close(descriptor)


def collect_into(folder: Path, survey: Survey) -> Collection:
    """Add the units' strides to a folder, and remove guests who withdrew or were erased. Call it inside `holding`."""
    _remove_damaged(folder)
    gone: set[str] = set()
    enrolled: defaultdict[str, set[str]] = defaultdict(set)
    for part in chain.from_iterable(survey.stream(lambda unit: unit.sealed_parts(Collect))):
        key, *held = unpack(part)
        if not held:
            gone.add(key.decode())
        elif KEY.fullmatch(key.decode()):
            strides, count = unpack(held[0]), int(held[1]) if held[1:] else 0  # release 0.1 gives no count
            _add(folder / key.decode(), strides)
            enrolled[key.decode()].update(map(_digest, strides[len(strides) - count :]))
    rows = []
    for guest in (path for path in sorted(folder.iterdir()) if KEY.fullmatch(path.name)):
        if guest.name in gone:
            shutil.rmtree(guest)
        else:
            _remove_replaced(guest, enrolled[guest.name])
            paths = sorted(guest.glob(f"*{STORED_STRIDE}"))
            rows += [Row(guest.name, path, simulated=_is_simulated(path)) for path in paths]
    write_manifest(folder / MANIFEST, rows)
    return Collection(rows, gone)


def _remove_damaged(folder: Path) -> None:
    """Delete each stride that no longer has the hash in its name. It comes again if a unit still has it."""
    for path in folder.glob(f"*/*{STORED_STRIDE}"):
        named = _NAME.fullmatch(path.stem)
        if named and KEY.fullmatch(path.parent.name) and named["digest"] != _digest(path.read_bytes()):
            path.unlink()


def _remove_replaced(folder: Path, enrolled: Set[str]) -> None:
    """Delete the strides of an enrolment that another has replaced, because they may have been the wrong person's."""
    listing = folder / ENROLLED
    listed = set(listing.read_text().split()) if listing.exists() else set()
    if enrolled and enrolled != listed:
        for path in folder.glob(f"*{STORED_STRIDE}"):
            if path.stem.partition("-")[2] in listed - enrolled:
                path.unlink()
        write_atomically(listing, "\n".join(sorted(enrolled)).encode(), mode=0o600)


def _digest(stride: bytes) -> str:
    return hashlib.sha256(stride).hexdigest()[:16]


def _is_simulated(path: Path) -> bool:
    with suppress(SolegateError):  # training names a damaged file
        return Stride.from_bytes(path.read_bytes()).simulated
    return False


def _add(folder: Path, strides: Sequence[bytes]) -> None:
    """Write the new strides. Files are numbered as they come, for `evaluate`, and named with a hash."""
    folder.mkdir(exist_ok=True)
    names = [named for path in folder.glob(f"*{STORED_STRIDE}") if (named := _NAME.fullmatch(path.stem))]
    held, number = {named["digest"] for named in names}, max((int(named["number"]) for named in names), default=0)
    for stride in strides:
        if (digest := _digest(stride)) not in held:
            held.add(digest)
            number += 1
            write_atomically(folder / f"{number:04}-{digest}{STORED_STRIDE}", stride, mode=0o600)
