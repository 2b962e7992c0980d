"""The bundle's format: three lines of text, then one gzipped tar for each part, in the manifest's order.

    solegate-bundle
    the Ed25519 signature of the next line, in base 64
    the manifest, in JSON

The manifest holds each part's size and hash, so that one signature covers every byte.
"""

import base64
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG
from typing import Annotated, BinaryIO, Literal

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from pydantic import BaseModel, NonNegativeInt, StringConstraints, ValidationError

from solegate.errors import SolegateError

MAGIC = b"solegate-bundle\n"
FORMAT = 1
MAX_LINE_BYTES = 65536
VERSION_PATTERN = r"^[0-9]{1,9}(\.[0-9]{1,9}){0,3}$"
THIS_PLATFORM = f"{platform.machine()}, Python {sys.version_info.major}.{sys.version_info.minor}"

# What the updater relies on inside the parts.
LAUNCHER = "bin/solegate"
PACKAGES = "lib"
UF2 = "bridge.uf2"

# A program's libraries are a part of their own: they are nearly all of its size, and seldom change with it.
Kind = Literal["program", "libraries", "model", "firmware"]
Version = Annotated[str, StringConstraints(pattern=VERSION_PATTERN)]


class Payload(BaseModel):
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
    packed_bytes: NonNegativeInt
    unpacked_bytes: NonNegativeInt
    platform: str | None = None  # only a program and its libraries have one


class _Format(BaseModel):
    format: int = FORMAT
    oldest_reader: int = 1


class Manifest(_Format):
    version: Version
    parts: dict[Kind, Payload]


@dataclass(frozen=True)
class Bundle:
    """A manifest that a trusted key signed, and the file from its first payload on, which is yet to be checked."""

    manifest: Manifest
    payloads: BinaryIO


def version_order(version: str) -> tuple[int, ...]:
    return (*map(int, version.split(".")), 0, 0, 0)[:4]


@contextmanager
def open_bundle(path: Path, trusted_keys: Path) -> Iterator[Bundle]:
    """Open a bundle, and check its signature and size.

    The service may have put anything at this path, so this follows no link and waits on no pipe.
    """
    if not S_ISREG(path.lstat().st_mode):
        raise SolegateError("It is not an ordinary file. Copy the bundle itself.")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        manifest = _parse(_signed_line(file, trusted_keys))
        whole_bytes = file.tell() + sum(payload.packed_bytes for payload in manifest.parts.values())
        if (found_bytes := os.fstat(file.fileno()).st_size) != whole_bytes:
            raise SolegateError(f"It has {found_bytes:,} bytes and should have {whole_bytes:,}. Copy it again.")
        yield Bundle(manifest, file)


def _signed_line(file: BinaryIO, trusted_keys: Path) -> bytes:
    if file.readline(len(MAGIC)) != MAGIC:
        raise SolegateError("It is not a bundle. Make one with `solegate release build`.")
    signature, line = file.readline(MAX_LINE_BYTES), file.readline(MAX_LINE_BYTES)
    for path in trusted_keys.glob("*.pub"):
        with suppress(InvalidSignature, ValueError):
            key = load_pem_public_key(path.read_bytes())
            if isinstance(key, Ed25519PublicKey):
                key.verify(base64.b64decode(signature), line)
                return line
    raise SolegateError(f"It is not signed by a key in {trusted_keys}, or was altered. Ask for a new copy.")


def _parse(line: bytes) -> Manifest:
    try:
        if _Format.model_validate_json(line).oldest_reader > FORMAT:
            raise SolegateError("It is too new for this updater. Install the releases before it first.")
        return Manifest.model_validate_json(line)
    except ValidationError:
        raise SolegateError("Its manifest is not valid. Build it again with `solegate release build`.") from None
