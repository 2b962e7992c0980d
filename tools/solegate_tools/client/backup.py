"""A backup: the roster, encrypted with a passphrase, since it must outlive both the unit's key and the site's.

After a header with the salt come sealed pages, each with its size in front. An empty page marks the end.
"""

import os
import struct
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from solegate.cipher import KEY_BYTES, Cipher, Unreadable
from solegate.errors import SolegateError
from solegate.files import replacing
from solegate.link.session import MOST_BYTES
from solegate.packing import pack, unpack
from solegate.protocol.commands import Backup, Restore
from solegate.roster.dossier import Dossier
from solegate_tools.client.unit import UnitClient

FORMAT = 1
SHORTEST_PASSPHRASE = 12
_MAGIC = b"solegate backup\n"
_HEADER = struct.Struct("<16sBB16s")  # magic, format, oldest reader, salt
_SIZE = struct.Struct("<I")


def write_backup(path: Path, passphrase: str, client: UnitClient) -> int:
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise SolegateError(f"The passphrase guards biometric data. Use at least {SHORTEST_PASSPHRASE} characters.")
    salt, guests = os.urandom(16), 0
    cipher, numbers = _cipher(passphrase, salt), count()
    with replacing(path, mode=0o600) as file:
        file.write(_HEADER.pack(_MAGIC, FORMAT, 1, salt))
        for page in filter(None, client.sealed_parts(Backup)):
            file.write(pack([cipher.seal(pack(page), f"page {next(numbers)}")]))
            guests += _guests_in(page)
        file.write(pack([cipher.seal(b"", f"page {next(numbers)}")]))
    return guests


def restore_backup(path: Path, passphrase: str, client: UnitClient) -> int:
    """Merge a backup in, and count its guests. It is read through first, so that a damaged one changes nothing."""
    cipher = _cipher(passphrase, _salt_of(path))
    guests = sum(map(_guests_in, _pages(path, cipher)))
    for number, page in enumerate(_pages(path, cipher)):
        command = Restore(dossiers="", first=number == 0)
        client.ask(command.model_copy(update={"dossiers": client.transit.wrap(command, page)}))
    return guests


def _salt_of(path: Path) -> bytes:
    with path.open("rb") as file:
        magic, _, oldest_reader, salt = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
    if magic != _MAGIC:
        raise SolegateError(f"{path} is not a file from `solegate backup`.")
    if oldest_reader > FORMAT:
        raise SolegateError(f"{path} is from a newer Solegate. Update this one.")
    return bytes(salt)


def _pages(path: Path, cipher: Cipher) -> Iterator[list[bytes]]:
    with path.open("rb") as file:
        file.seek(_HEADER.size)
        for number in count():
            (size,) = _SIZE.unpack(file.read(_SIZE.size).ljust(_SIZE.size))
            try:
                page = unpack(cipher.open(file.read(min(size, MOST_BYTES)), f"page {number}"))
            except Unreadable:
                cause = "is damaged or cut short" if number else "does not open with that passphrase, or is damaged"
                raise SolegateError(f"{path} {cause}.") from None
            if not page:
                return
            yield page


def _guests_in(page: list[bytes]) -> int:
    return len([dossier for dossier in map(Dossier.from_bytes, page) if dossier.record["name"]])


def _cipher(passphrase: str, salt: bytes) -> Cipher:
    return Cipher(Scrypt(salt, KEY_BYTES, n=2**17, r=8, p=1).derive(passphrase.encode()))  # OWASP's minimum cost
