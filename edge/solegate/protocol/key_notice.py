"""A new site key on its way to the units, through a broker and desks that must not learn it.

The key is sealed to each unit's own certificate, and the whole is signed by the site's authority.
"""

import base64
from collections.abc import Mapping, Sequence

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from solegate.cipher import KEY_BYTES, Cipher
from solegate.errors import ErrorCode, Refused
from solegate.protocol.messages import Message

_PURPOSE = b"solegate site key notice\n"
_SIGNING = ec.ECDSA(hashes.SHA256())


class KeyNotice(Message):
    site: str
    retired_site_keys: list[str]  # fingerprints. A later notice has more.
    retired_units: list[str]
    sender: str  # a public key that was made for this notice alone
    sealed: dict[str, str]  # by unit

    def open(self, unit: str, identity: bytes) -> bytes:
        """The site key, for the unit whose private key is in `identity`."""
        private = serialization.load_pem_private_key(identity, None)
        if unit not in self.sealed or not isinstance(private, ec.EllipticCurvePrivateKey):
            raise Refused(ErrorCode.SITE_KEY, f"The new site key is not for {unit}.")
        sender = ec.EllipticCurvePublicKey.from_encoded_point(private.curve, bytes.fromhex(self.sender))
        return _shared(private, sender).open(bytes.fromhex(self.sealed[unit]), unit)


def write_notice(
    site: str,
    site_key: bytes,
    retired_site_keys: Sequence[str],
    retired_units: Sequence[str],
    identities: Mapping[str, str],
    authority: ec.EllipticCurvePrivateKey,
) -> str:
    sender, sealed = ec.generate_private_key(ec.SECP256R1()), {}
    for unit, identity in identities.items():
        public = x509.load_pem_x509_certificate(identity.encode()).public_key()
        assert isinstance(public, ec.EllipticCurvePublicKey)
        sealed[unit] = _shared(sender, public).seal(site_key, unit).hex()
    point = sender.public_key().public_bytes(serialization.Encoding.X962, serialization.PublicFormat.CompressedPoint)
    notice = KeyNotice(
        site=site,
        retired_site_keys=list(retired_site_keys),
        retired_units=list(retired_units),
        sender=point.hex(),
        sealed=sealed,
    )
    body = notice.model_dump_json().encode()
    return ".".join(base64.b64encode(part).decode() for part in (body, authority.sign(_PURPOSE + body, _SIGNING)))


def read_notice(text: str, site: str, authorities: bytes) -> KeyNotice:
    """Check the signature against the authorities among these PEM certificates."""
    try:
        body, signature = map(base64.b64decode, text.split("."))
        for certificate in x509.load_pem_x509_certificates(authorities):
            if certificate.issuer == certificate.subject and _has_signed(certificate, body, signature):
                notice = KeyNotice.model_validate_json(body)
                if notice.site == site:
                    return notice
    except ValueError:
        pass
    raise Refused(ErrorCode.SITE_KEY, "That site key does not come from this site's own folder.")


def _has_signed(authority: x509.Certificate, body: bytes, signature: bytes) -> bool:
    if not isinstance(public := authority.public_key(), ec.EllipticCurvePublicKey):
        return False
    try:
        public.verify(signature, _PURPOSE + body, _SIGNING)
    except InvalidSignature:
        return False
    return True


def _shared(private: ec.EllipticCurvePrivateKey, public: ec.EllipticCurvePublicKey) -> Cipher:
    return Cipher(HKDF(hashes.SHA256(), KEY_BYTES, None, _PURPOSE).derive(private.exchange(ec.ECDH(), public)))
