"""The `[mqtt]` section."""

import ipaddress
from typing import Self

from pydantic import Field, model_validator

from solegate.schema import SettingsPath, Strict


class MqttSettings(Strict):
    host: str = Field(min_length=1)
    port: int | None = Field(None, ge=1, le=65535)  # by default 8883 with TLS and 1883 without
    ca: SettingsPath | None = None  # PEM: the authority that signed the broker's certificate. It turns TLS on.
    certificate: SettingsPath | None = None  # PEM: ours, and its key unless `key` is given
    key: SettingsPath | None = None
    username: str | None = None
    password: str | None = Field(None, repr=False)

    @property
    def address(self) -> tuple[str, int]:
        return self.host, self.port or (8883 if self.ca else 1883)

    @model_validator(mode="after")
    def _is_private(self) -> Self:
        has_credentials = self.certificate or (self.username and self.password)
        if not is_loopback(self.host) and not (self.ca and has_credentials):
            raise ValueError(
                "names a host other than loopback, so it needs TLS and credentials. "
                "Use `join` with a file from `solegate site add-unit`, or set ca with a certificate or a password"
            )
        if self.certificate and not self.ca:
            raise ValueError("has a certificate but no ca, so TLS would be off. Set ca")
        return self


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
