"""Biometric data inside a command or a result."""

import base64
import binascii
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from solegate.cipher import Cipher, Unreadable
from solegate.errors import ErrorCode, Refused
from solegate.packing import pack, unpack
from solegate.protocol.commands import Command


class HasSiteKey(Protocol):
    @property
    def site_cipher(self) -> Cipher | None: ...


@dataclass(frozen=True)
class Transit:
    """Seals data with the site key, and ties it to one command at one unit. A site with no key sends it plain."""

    keys: HasSiteKey
    unit: str

    def wrap(self, command: Command[Any], parts: Iterable[bytes]) -> str:
        cipher, plain = self.keys.site_cipher, pack(parts)
        return base64.b64encode(cipher.seal(plain, self._purpose(command)) if cipher else plain).decode()

    def unwrap(self, command: Command[Any], text: str) -> list[bytes]:
        cipher = self.keys.site_cipher
        try:
            data = base64.b64decode(text.encode(), validate=True)
            return unpack(cipher.open(data, self._purpose(command)) if cipher else data)
        except (binascii.Error, Unreadable):
            raise Refused(
                ErrorCode.SITE_KEY, "The data is damaged, or sealed with another site key. Use the site's newest files."
            ) from None

    def _purpose(self, command: Command[Any]) -> str:
        return f"{self.unit}/{command.verb}/{command.id}"


def check_may_cross_broker(command: Command[Any], cipher: Cipher | None) -> None:
    if command.carries_biometrics and cipher is None:
        raise Refused(
            ErrorCode.SITE_KEY, "Biometric data crosses the broker only under a site key. Run `solegate site init`."
        )
