"""A folder of strides for training: a folder for each guest, named by their key, and a manifest."""

import hashlib
import shutil
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from solegate.files import write_atomically
from solegate.packing import unpack
from solegate.protocol.commands import Collect
from solegate.roster.record import KEY
from solegate_tools.client.survey import Survey
from solegate_tools.dataset.captures import STORED_STRIDE
from solegate_tools.dataset.manifest import Row, write_manifest

MANIFEST = "manifest.csv"


def collect_into(folder: Path, survey: Survey) -> dict[str, int]:
    """Add what the units hold, and remove every guest who has since withdrawn or been erased. Returns the counts."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    gone: set[str] = set()
    for part in chain.from_iterable(survey.stream(lambda unit: unit.sealed_parts(Collect))):
        key, *strides = unpack(part)
        if not strides:
            gone.add(key.decode())
        elif KEY.fullmatch(key.decode()):
            _add(folder / key.decode(), unpack(strides[0]))
    files = {}
    for guest in (path for path in sorted(folder.iterdir()) if KEY.fullmatch(path.name)):
        if guest.name in gone:
            shutil.rmtree(guest)
        else:
            files[guest.name] = sorted(guest.glob(f"*{STORED_STRIDE}"))
    write_manifest(folder / MANIFEST, [Row(key, path) for key, paths in files.items() for path in paths])
    return {key: len(paths) for key, paths in files.items() if paths}


def _add(folder: Path, strides: Sequence[bytes]) -> None:
    """Write the new strides. Files are numbered as they come, for `evaluate`, and named with a hash."""
    folder.mkdir(exist_ok=True)
    held = {path.stem.partition("-")[2] for path in folder.glob(f"*{STORED_STRIDE}")}
    for stride in strides:
        if (digest := hashlib.sha256(stride).hexdigest()[:16]) not in held:
            held.add(digest)
            write_atomically(folder / f"{len(held):04}-{digest}{STORED_STRIDE}", stride, mode=0o600)
