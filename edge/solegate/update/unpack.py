"""From a bundle's payloads to folders. Each is copied out of the sender's reach, checked, and only then opened."""

import compileall
import hashlib
import re
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from solegate.errors import SolegateError
from solegate.update.bundle import PACKAGES, Bundle, Kind, Manifest
from solegate.update.limits import MB

# Unpacked, a part takes more than the sum of its files: bytecode and whole disk blocks add about a third.
GROWTH = 1.5


def room_needed(manifest: Manifest, to_unpack: list[Kind]) -> int:
    copies = sum(payload.packed_bytes for payload in manifest.parts.values())
    return copies + round(GROWTH * sum(manifest.parts[kind].unpacked_bytes for kind in to_unpack))


def copy_payloads(bundle: Bundle, private_folder: Path) -> dict[Kind, Path]:
    archives = {kind: private_folder / f"{kind}.tar.gz" for kind in bundle.manifest.parts}
    for kind, payload in bundle.manifest.parts.items():
        if _copy(bundle.payloads, payload.packed_bytes, archives[kind]) != payload.sha256:
            raise SolegateError(f"Its {kind} was altered or damaged after it was signed. Copy it again.")
    return archives


def unpack(archive: Path, folder: Path) -> None:
    try:
        with tarfile.open(archive, "r:gz") as tar:
            for member in tar:
                _extract(tar, member, folder)
    except (tarfile.TarError, zlib.error, EOFError) as error:
        raise SolegateError(f"Its {archive.name} cannot be unpacked: {error}. Build it again.") from None
    # The service cannot write bytecode here, and would compile at every start with the door shut.
    compileall.compile_dir(folder / PACKAGES, quiet=2, rx=re.compile("/tests/"))


def _copy(source: BinaryIO, size: int, target: Path) -> str:
    digest = hashlib.sha256()
    with target.open("xb") as file:
        while chunk := source.read(min(MB, size - file.tell())):
            digest.update(chunk)
            file.write(chunk)
    return digest.hexdigest()


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    """Extract one plain file inside the folder, with no owner or special mode, and refuse anything else.

    Bookworm's Python predates tarfile's own filters.
    """
    name = PurePosixPath(member.name)
    if name.is_absolute() or ".." in name.parts or not member.isfile() or not (content := tar.extractfile(member)):
        raise SolegateError(f"It holds {member.name!r}, which is not a file inside its own folder. Do not use it.")
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        shutil.copyfileobj(content, file)
    path.chmod(0o755 if member.mode & 0o100 else 0o644)
