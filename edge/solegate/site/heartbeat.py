"""Telling the other units that we are alive, and agreeing with them on who leads.

The leader takes the commands for any unit, and forgets old guests. It stays the leader for as long as it is able, so
that a server's commands are done in order.
"""

import math
import time

from solegate.config import Config
from solegate.link.session import MqttMessage, Session
from solegate.link.topics import units_topic
from solegate.runtime.clock import Clock
from solegate.runtime.faults import Faults
from solegate.runtime.loop import Every
from solegate.site.peers import BEAT_S, SILENT_S, Beat, Peers
from solegate.site.site_key import SiteKey
from solegate.site.uplink import Uplink

SETTLE_S = 0.5  # units that start together may both claim the lead, until each has heard the other's beat


class Heartbeat:
    def __init__(
        self, config: Config, key: SiteKey, uplink: Uplink, peers: Peers, clock: Clock, faults: Faults
    ) -> None:
        self._leads, self._ticked_at, self._stalled_at = False, time.monotonic(), -math.inf
        self._claimed_at = -math.inf
        self._config, self._key, self._uplink, self._peers = config, key, uplink, peers
        self._clock, self._faults = clock, faults
        self._period, self._said = Every(BEAT_S), (False, False)
        if config.shares_roster:
            uplink.session_began.subscribe(self._listen)

    @property
    def leads(self) -> bool:
        return not self._config.shares_roster or (self._claims and self._ticked_at - self._claimed_at >= SETTLE_S)

    @property
    def _claims(self) -> bool:
        return self._leads and not self._has_stalled()

    def tick(self) -> None:
        if not self._config.shares_roster:
            return
        if self._has_stalled():
            self._leads, self._stalled_at = False, time.monotonic()
        self._ticked_at = time.monotonic()
        is_ready = self._uplink.caught_up and "store" not in self._faults
        if not self._leads:
            self._claimed_at = self._ticked_at
        self._leads = is_ready and self._ticked_at - self._stalled_at > BEAT_S and self._should_lead()
        if self._period.is_due() or (is_ready, self._claims) != self._said:
            self._said = is_ready, self._claims
            self._beat()

    def _has_stalled(self) -> bool:
        """Whether we have been silent for so long that the others may have chosen another leader."""
        return time.monotonic() - self._ticked_at > SILENT_S - BEAT_S

    def _should_lead(self) -> bool:
        peers = [(name, peer) for name, peer in self._peers.with_our_key.items() if not peer.is_old]
        before_us = [peer.beat for name, peer in peers if name < self._config.name]
        if self._claims:
            return not any(beat.leads for beat in before_us)
        has_heard_all = all(peer.beats for _, peer in peers)
        return (
            has_heard_all and not any(peer.beat.leads for _, peer in peers) and not any(b.is_ready for b in before_us)
        )

    def _listen(self, session: Session) -> None:
        session.subscribe(units_topic(self._config.site, "alive", "+"), self._hear)
        self._leads, self._said = False, (False, False)
        self._beat()

    def _hear(self, message: MqttMessage) -> None:
        def beating() -> int:
            return sum(peer.beats for peer in self._peers.alive.values())

        before = beating()
        self._peers.hear_beat(message)
        if beating() > before:  # a newcomer should not have to wait for our next
            self._beat()

    def _beat(self) -> None:
        if session := self._uplink.session:
            beat = Beat(
                site_key=self._key.fingerprint,
                trusted_s=self._clock.now_s() if self._clock.trusted else None,
                is_proven=self._clock.is_proven,
                is_ready=self._said[0],
                leads=self._said[1],
                guest_days=self._config.privacy.guest_days,
                forgets_old_guests=self._config.privacy.forget_old_guests,
            )
            topic = units_topic(self._config.site, "alive", self._config.name)
            session.publish_lossy(topic, beat.model_dump_json().encode())
