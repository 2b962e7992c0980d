"""The broker's address, as people write it."""

import ipaddress
import re
from collections.abc import Sequence
from contextlib import suppress

from solegate.errors import SolegateError

DEFAULT_PORT = 8883
_TLS_SCHEMES = ("mqtts", "ssl", "tls")
_WITH_PORT = re.compile(r"(?:\[(?P<bracketed>.*)\]|(?P<plain>[^:]*))(?::(?P<port>[0-9]{1,9}))?")
_NAME_PART = re.compile(r"(?!-)[a-z0-9-]{1,63}(?<!-)")


def hosts_and_port(addresses: Sequence[str], port: int | None) -> tuple[list[str], int]:
    """Take apart each `name`, `name:port`, `[IPv6]:port` or `mqtts://name:port`. They must agree on the port."""
    parts = [_take_apart(address) for address in addresses]
    ports = {each for each in (port, *(own for _, own in parts)) if each is not None}
    if len(ports) > 1:
        raise SolegateError(f"The broker has one port, not {' and '.join(map(str, sorted(ports)))}. Give only one.")
    return list(dict.fromkeys(host for host, _ in parts)), ports.pop() if ports else DEFAULT_PORT


def _take_apart(address: str) -> tuple[str, int | None]:
    scheme, _, rest = address.strip().lower().removesuffix("/").rpartition("://")
    if scheme not in ("", *_TLS_SCHEMES):
        raise SolegateError(f"{address!a} is not MQTT over TLS, which a site uses. Give only the broker's name.")
    host, port = rest, None  # an IPv6 address with no brackets
    if match := _WITH_PORT.fullmatch(rest):
        host, port = match["bracketed"] or match["plain"] or "", int(match["port"]) if match["port"] else None
    elif rest.endswith(f":{DEFAULT_PORT}"):  # it may be a valid address as it stands, but hardly the one that was meant
        raise SolegateError(f"{address!a} seems to end in a port. Put an IPv6 address in brackets: [fd00::5]:8883.")
    if not _is_reachable(host := host.removesuffix(".")):
        raise SolegateError(
            f"{address!a} is no address that a unit could reach. Give each --host one name or IP address, "
            "such as broker.local, 192.168.1.5:8883 or [fd00::5]:8883."
        )
    return host, port


def _is_reachable(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return not (address.is_unspecified or address.is_multicast or "%" in host)
    parts = host.split(".")
    return len(host) <= 253 and all(map(_NAME_PART.fullmatch, parts)) and not parts[-1].isdigit()
