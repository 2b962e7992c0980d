from types import SimpleNamespace
from unittest.mock import Mock

from solegate.site import heartbeat
from solegate.site.heartbeat import SETTLE_S, Heartbeat


def test_a_unit_that_claims_the_lead_together_with_another_never_acts_on_it(monkeypatch):
    clock, peers = SimpleNamespace(monotonic=lambda: now_s), SimpleNamespace(with_our_key={})
    monkeypatch.setattr(heartbeat, "time", clock)
    now_s, uplink = 0, Mock(caught_up=True, session=None)
    unit = Heartbeat(SimpleNamespace(name="b", shares_roster=True), Mock(), uplink, peers, Mock(), faults=())
    rival = SimpleNamespace(is_old=False, beats=True, beat=SimpleNamespace(leads=True, is_ready=True))
    led = []
    for heard in ({}, {}, {"a": rival}, {"a": rival}, {}, {}, {}, {}):
        peers.with_our_key, now_s = heard, now_s + 0.4 * SETTLE_S
        unit.tick()
        led.append(unit.leads)
    assert led == [False] * 7 + [True]
