"""Biometric data inside a command or a result."""

import base64
import binascii
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from solegate.cipher import Cipher, Unreadable
from solegate.errors import SolegateError
from solegate.packing import pack, unpack
from solegate.protocol.commands import Command


@dataclass(frozen=True)
class Transit:
    """Sealed with the site key and tied to one command at one unit. Only what stays on a machine may go without."""

    cipher: Cipher | None
    unit: str
    local: bool

    def wrap(self, command: Command[Any], parts: Iterable[bytes]) -> str:
        cipher, plain = self._cipher(), pack(parts)
        return base64.b64encode(cipher.seal(plain, self._purpose(command)) if cipher else plain).decode()

    def unwrap(self, command: Command[Any], text: str) -> list[bytes]:
        cipher = self._cipher()
        try:
            data = base64.b64decode(text.encode(), validate=True)
            return unpack(cipher.open(data, self._purpose(command)) if cipher else data)
        except (binascii.Error, Unreadable):
            raise SolegateError(
                "The data is damaged, or sealed with another site key. Use the site's newest files."
            ) from None

    def _purpose(self, command: Command[Any]) -> str:
        return f"{self.unit}/{command.name}/{command.id}"

    def _cipher(self) -> Cipher | None:
        if self.cipher is None and not self.local:
            raise SolegateError("Biometric data crosses the broker only under a site key. Run `solegate site init`.")
        return self.cipher
