"""Authenticated encryption, for the store, the roster in transit and backups."""

import hashlib
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from solegate.errors import SolegateError

KEY_BYTES = 32
FORMAT = 1
_HEADER = bytes([FORMAT, 1])  # the format, and the oldest that can read it
_NONCE_END = len(_HEADER) + 12


class Unreadable(SolegateError):
    """The data cannot be decrypted: it was sealed with another key or purpose, altered, or is in a newer format."""


class Cipher:
    """Encrypts and authenticates with one key. It uses ChaCha20-Poly1305, because a Pi 4 has no AES instructions."""

    def __init__(self, key: bytes) -> None:
        self._key, self._aead = key, ChaCha20Poly1305(key)

    @property
    def fingerprint(self) -> str:
        """A short hash that tells keys apart and reveals nothing of them."""
        return hashlib.blake2b(key=self._key, person=b"fingerprint", digest_size=6).hexdigest()

    def derive(self, secret: bytes) -> "Cipher":
        """A cipher that needs both this key and the secret."""
        return Cipher(hashlib.blake2b(secret, key=self._key, person=b"derive", digest_size=KEY_BYTES).digest())

    def seal(self, plain: bytes, purpose: str) -> bytes:
        """Encrypt data so that it opens only for the same `purpose`, and so cannot be moved to another guest."""
        nonce = os.urandom(_NONCE_END - len(_HEADER))
        return _HEADER + nonce + self._aead.encrypt(nonce, plain, _HEADER + purpose.encode())

    def open(self, sealed: bytes, purpose: str) -> bytes:
        header, nonce = sealed[: len(_HEADER)], sealed[len(_HEADER) : _NONCE_END]
        try:
            if header[1] <= FORMAT:
                return self._aead.decrypt(nonce, memoryview(sealed)[_NONCE_END:], header + purpose.encode())
        except (InvalidTag, ValueError, IndexError):
            pass
        raise Unreadable("The data is damaged, or was sealed with another key or by a newer Solegate.")
