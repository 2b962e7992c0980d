"""The site's own certificate authority."""

import ipaddress
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

# A Pi has no clock, and a door must not stop on a date. So certificates always hold, and end by being revoked.
ALWAYS = datetime(1970, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)
_USAGES = "digital_signature content_commitment key_encipherment data_encipherment key_agreement key_cert_sign crl_sign"


class Authority:
    """Issues and revokes identities. An identity is PEM text: a certificate, and then its key."""

    def __init__(self, identity: str) -> None:
        key = serialization.load_pem_private_key(identity.encode(), None)
        assert isinstance(key, ec.EllipticCurvePrivateKey)
        self.identity, self.key, self._certificate = identity, key, x509.load_pem_x509_certificate(identity.encode())

    @classmethod
    def found(cls, site: str) -> "Authority":
        key, name = _new_key(), f"Solegate {site}"[:64]
        draft = _draft(name, key, signs=True).issuer_name(_name(name))
        return cls(_identity(draft.sign(key, hashes.SHA256()), key))

    @property
    def certificate(self) -> str:
        return self._certificate.public_bytes(serialization.Encoding.PEM).decode()

    def issue(self, name: str, hosts: Sequence[str] = ()) -> str:
        """Make an identity: a server's with `hosts`, and otherwise a client's. Neither can pose as the other."""
        key = _new_key()
        purpose = ExtendedKeyUsageOID.SERVER_AUTH if hosts else ExtendedKeyUsageOID.CLIENT_AUTH
        draft = (
            _draft(name, key, signs=False)
            .issuer_name(self._certificate.subject)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key()), critical=False)
            .add_extension(x509.ExtendedKeyUsage([purpose]), critical=False)
        )
        if hosts:
            draft = draft.add_extension(x509.SubjectAlternativeName(map(_host, hosts)), critical=False)
        return _identity(draft.sign(self.key, hashes.SHA256()), key)

    def revocation_list(self, serials: Iterable[int]) -> str:
        draft = x509.CertificateRevocationListBuilder(self._certificate.subject, *ALWAYS)
        for serial in serials:
            draft = draft.add_revoked_certificate(x509.RevokedCertificateBuilder(serial, ALWAYS[0]).build())
        return draft.sign(self.key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


def serial_of(identity: str) -> int:
    return x509.load_pem_x509_certificate(identity.encode()).serial_number


def _new_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _draft(name: str, key: ec.EllipticCurvePrivateKey, signs: bool) -> x509.CertificateBuilder:
    """An unsigned certificate, with the extensions that the strict checks of Python 3.13 ask for."""
    allowed = ("key_cert_sign", "crl_sign") if signs else ("digital_signature",)
    usage = {name: name in allowed for name in (*_USAGES.split(), "encipher_only", "decipher_only")}
    return (
        x509.CertificateBuilder()
        .subject_name(_name(name))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(ALWAYS[0])
        .not_valid_after(ALWAYS[1])
        .add_extension(x509.BasicConstraints(ca=signs, path_length=0 if signs else None), critical=True)
        .add_extension(x509.KeyUsage(**usage), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _host(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _identity(certificate: x509.Certificate, key: ec.EllipticCurvePrivateKey) -> str:
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return (certificate.public_bytes(pem) + private).decode()
