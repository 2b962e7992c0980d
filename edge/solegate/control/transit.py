"""Biometric data inside a command or a result."""

import base64
import binascii
from collections.abc import Iterable
from dataclasses import dataclass

from solegate.cipher import Cipher, Unreadable
from solegate.errors import SolegateError
from solegate.packing import pack, unpack


@dataclass(frozen=True)
class Transit:
    """Sealed with the site key and tied to its command's id. Only what stays on one machine may go without."""

    cipher: Cipher | None
    local: bool

    def wrap(self, command_id: str, parts: Iterable[bytes]) -> str:
        cipher, plain = self._cipher(), pack(parts)
        return base64.b64encode(cipher.seal(plain, command_id) if cipher else plain).decode()

    def unwrap(self, command_id: str, text: str) -> list[bytes]:
        cipher = self._cipher()
        try:
            data = base64.b64decode(text.encode(), validate=True)
            return unpack(cipher.open(data, command_id) if cipher else data)
        except (binascii.Error, Unreadable):
            raise SolegateError(
                "The data is damaged, or sealed with another site key. Use the site's newest files."
            ) from None

    def _cipher(self) -> Cipher | None:
        if self.cipher is None and not self.local:
            raise SolegateError("Biometric data crosses the broker only under a site key. Run `solegate site init`.")
        return self.cipher
