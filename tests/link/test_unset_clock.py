"""A unit whose clock is at 1970, to which every certificate is one of the future."""

from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from cryptography import x509

from solegate import tls
from solegate.config import load_config
from solegate_tools.client.broker import BrokerClient
from solegate_tools.client.errors import Unreachable
from solegate_tools.site import authority
from solegate_tools.site.folder import write_site
from solegate_tools.site.local_site import free_port, private_broker
from solegate_tools.site.plan import Plan


def test_its_broker_is_reached_and_still_verified(tmp_path, monkeypatch):
    port = free_port()
    plan = Plan.new("spa", ["127.0.0.1"], port, tmp_path / "site/broker")
    write_site(tmp_path / "other", Plan.new("spa", ["127.0.0.1"], port, tmp_path))
    with monkeypatch.context() as patch:  # OpenSSL has the real clock, so it is the certificate that is moved
        patch.setattr(authority, "ALWAYS", (datetime(9000, 1, 1, tzinfo=UTC), authority.ALWAYS[1]))
        plan.broker = authority.Authority(plan.authority).issue("broker", plan.hosts)
    write_site(tmp_path / "site", plan)

    def connects(**changes):
        config = load_config(tmp_path / "site/desk.toml")
        with BrokerClient(config.model_copy(update={"mqtt": config.mqtt.model_copy(update=changes)})) as client:
            return client.connected

    with private_broker(tmp_path, port, (tmp_path / "site/broker/mosquitto.conf").read_text()):
        with pytest.raises(Unreachable, match="not yet valid"):
            connects()
        monkeypatch.setattr(tls, "time", SimpleNamespace(time=lambda: 20.0))
        assert connects()
        with pytest.raises(Unreachable, match="Hostname mismatch"):
            connects(host="localhost")
        with pytest.raises(Unreachable, match="TLS with the broker"):
            connects(ca=tmp_path / "other/desk.toml")


def test_a_new_site_s_certificates_hold_from_the_first_second():
    """The broker may be on a Pi with no clock too."""
    identity = Plan.new("spa", ["127.0.0.1"], 8883, Path("/")).members[0].identity
    assert x509.load_pem_x509_certificate(identity.encode()).not_valid_before_utc.timestamp() == 0
