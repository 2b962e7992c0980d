"""Folders to a signed bundle. solegate.update.bundle describes the format."""

import base64
import gzip
import hashlib
import io
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from solegate.files import write_atomically
from solegate.update.bundle import MAGIC, Kind, Manifest, Payload


@dataclass(frozen=True)
class Archive:
    content: bytes
    unpacked_bytes: int
    platform: str | None = None

    def payload(self) -> Payload:
        return Payload(
            sha256=hashlib.sha256(self.content).hexdigest(),
            packed_bytes=len(self.content),
            unpacked_bytes=self.unpacked_bytes,
            platform=self.platform,
        )


def files_in(folder: Path) -> dict[str, Path]:
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {str(path.relative_to(folder)): path for path in paths}


def pack(files: Mapping[str, Path], platform: str | None = None) -> Archive:
    """Pack files as a gzipped tar.

    The same files always give the same bytes, so a unit does not unpack or flash again what it already has.
    """
    content = io.BytesIO()
    with gzip.GzipFile(None, "wb", 6, content, mtime=0) as stream, tarfile.open(fileobj=stream, mode="w") as tar:
        for name, path in sorted(files.items()):
            member, status = tarfile.TarInfo(name), path.stat()
            member.size, member.mode = status.st_size, 0o755 if status.st_mode & 0o100 else 0o644
            with path.open("rb") as file:
                tar.addfile(member, file)
    return Archive(content.getvalue(), sum(path.stat().st_size for path in files.values()), platform)


def write_bundle(path: Path, version: str, archives: Mapping[Kind, Archive], key: Ed25519PrivateKey) -> None:
    manifest = Manifest(version=version, parts={kind: archive.payload() for kind, archive in archives.items()})
    head = signed_head(manifest.model_dump_json(), key)
    write_atomically(path, b"".join([head, *(archive.content for archive in archives.values())]))


def signed_head(manifest: str, key: Ed25519PrivateKey) -> bytes:
    line = f"{manifest}\n".encode()
    return MAGIC + base64.b64encode(key.sign(line)) + b"\n" + line
