import pytest

from solegate.config import load_config
from solegate.errors import SolegateError
from solegate_tools.client.broker import BrokerClient
from solegate_tools.site.address import hosts_and_port
from solegate_tools.site.local_site import free_port, private_broker
from tests.support.cohorts import solegate


@pytest.mark.parametrize(
    ("address", "host", "port"),
    [
        ("broker", "broker", 8883),
        (" Broker.Spa.example.:9000 ", "broker.spa.example", 9000),
        ("mqtts://192.168.1.5:9000/", "192.168.1.5", 9000),
        ("fd00::5", "fd00::5", 8883),
        ("[fd00::5]", "fd00::5", 8883),
        ("ssl://[fd00::5]:9000", "fd00::5", 9000),
    ],
)
def test_an_address_is_taken_as_people_write_it(address, host, port):
    assert hosts_and_port([address], None) == ([host], port)


@pytest.mark.parametrize(
    "addresses",
    [
        *([each] for each in ("", ":8883", "my broker", "a,b", "broker:", "broker:port", "a:1:2", "-a", "a..b", "bäd")),
        *([each] for each in ("mqtt://a", "https://a", "mqtts://a/path", "user@a", "a:0", "a:70000", "a" * 64)),
        *([each] for each in ("0.0.0.0", "::", "192.168.1.300", "192.168.1", "fe80::1%eth0", "10.0.0.0/8")),
        ["fd00::5:8883"],
        ["a:1", "b:2"],
    ],
)
def test_one_that_cannot_work_is_refused_and_writes_nothing(tmp_path, addresses):
    with pytest.raises(SolegateError, match=r"address|port|TLS"):
        solegate("site", "init", "spa", *(f"--host={each}" for each in addresses), "--dir", tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_a_port_may_not_be_given_two_ways():
    assert hosts_and_port(["a:9000", "b"], 9000) == (["a", "b"], 9000)
    with pytest.raises(SolegateError, match="not 8883 and 9000"):
        hosts_and_port(["a:8883"], 9000)


def test_a_site_whose_host_came_with_its_port_works(tmp_path):
    port, broker = free_port(), tmp_path / "site/broker"
    solegate("site", "init", "spa", f"--host=localhost:{port}", "--broker-dir", broker, "--dir", tmp_path / "site")
    settings, config = (broker / "mosquitto.conf").read_text(), load_config(tmp_path / "site/desk.toml")
    with private_broker(tmp_path, port, settings), BrokerClient(config) as desk:
        assert desk.connected
