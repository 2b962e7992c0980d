"""The Ed25519 key that signs releases, in the PEM files that openssl reads too."""

from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from solegate.errors import SolegateError
from solegate.files import write_atomically

PEM = serialization.Encoding.PEM


def make_key(path: Path) -> Path:
    """Write a new private key, and return the path of the public one beside it."""
    public = path.with_suffix(".pub")
    if path == public:
        raise SolegateError(f"{path} would be the public key's name. Use {path.with_suffix('.key')}.")
    for taken in filter(Path.exists, (path, public)):
        raise SolegateError(f"{taken} exists, and units may trust it. Use another name.")
    key = Ed25519PrivateKey.generate()
    path.parent.mkdir(parents=True, exist_ok=True)
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_atomically(path, secret, mode=0o600)
    write_atomically(public, public_pem(key))
    return public


def public_pem(key: Ed25519PrivateKey) -> bytes:
    return key.public_key().public_bytes(PEM, serialization.PublicFormat.SubjectPublicKeyInfo)


def read_key(path: Path) -> Ed25519PrivateKey:
    try:
        key = serialization.load_pem_private_key(path.read_bytes(), password=None)
    except (ValueError, TypeError):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise SolegateError(f"{path} is not a private signing key. Make one with `solegate release key`.")
    return key
