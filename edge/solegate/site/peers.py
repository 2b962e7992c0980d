"""Which other units are alive, and what they say about our site key and our clock.

A broker that crashed can hold `online` for a unit that has gone. So units also beat for each other, every 2 s.
"""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from solegate.link.fetched import OldUnits
from solegate.link.session import MqttMessage
from solegate.protocol.messages import PROTOCOL, Message, Status
from solegate.runtime.clock import JUMP_S, Clock
from solegate.site.known_units import KnownUnit, KnownUnits
from solegate.site.site_key import SiteKey

BEAT_S = 2
SILENT_S = 5
OLD_SILENT_S = 180  # release 0.1 does not beat, and sends its status each minute


class Beat(Message):
    site_key: str | None
    trusted_s: float | None = None  # its time, if it trusts that
    is_proven: bool = False
    is_ready: bool = False  # to take commands for the site
    leads: bool = False
    guest_days: float = 0
    forgets_old_guests: bool = False


@dataclass(frozen=True)
class Peer:
    alive_until: float
    beat: Beat
    has_another_time: bool = False
    beats: bool = False  # if not, `beat` is only what its status says
    is_old: bool = False


class Peers:
    def __init__(self, unit: str, key: SiteKey, clock: Clock, known: KnownUnits) -> None:
        self._unit, self._key, self._clock, self._known = unit, key, clock, known
        self._heard: dict[str, Peer] = {}

    @property
    def alive(self) -> dict[str, Peer]:
        now = time.monotonic()
        return {unit: peer for unit, peer in sorted(self._heard.items()) if now < peer.alive_until}

    @property
    def with_our_key(self) -> dict[str, Peer]:
        return {unit: peer for unit, peer in self.alive.items() if peer.beat.site_key == self._key.fingerprint}

    @property
    def missing(self) -> list[str]:
        alive = self.alive
        return [unit for unit in self._known.others if unit not in alive]

    @property
    def key_fault(self) -> str | None:
        if others := sorted(self.alive.keys() - self.with_our_key.keys()):
            return (
                f"Our site key is not that of {', '.join(others)}, so guests do not pass between us. "
                "Run `solegate site send-key`, or give whichever is out of date its new file."
            )
        return None

    @property
    def outvote_our_key(self) -> bool:
        return bool(self.alive) and not self.with_our_key

    @property
    def with_another_time(self) -> list[str]:
        return [unit for unit, peer in self.alive.items() if peer.has_another_time]

    def old_units(self) -> OldUnits:
        """Whether the site has units of release 0.1."""
        if any(peer.is_old for peer in self.with_our_key.values()):
            return "alive"
        return "none" if self._known.are_all_updated() else "away"

    def hear_status(self, message: MqttMessage) -> None:
        unit, status = message.topic.split("/")[2], None
        with suppress(ValueError):  # a last will is no whole status
            status = Status.model_validate_json(message.payload)
        if not message.payload or self._ignores(unit, status.site_key if status else None):
            return
        time_s = datetime.fromisoformat(status.time).timestamp() if status and status.clock_trusted else None
        if time_s:
            self._clock.note_past(time_s)
        if status is None or status.state != "online":
            self._heard.pop(unit, None)
        elif status.protocol < PROTOCOL:
            until = time.monotonic() + OLD_SILENT_S
            self._heard[unit] = Peer(until, Beat(site_key=status.site_key), self._differs(time_s), is_old=True)
        elif not (peer := self.alive.get(unit)) or not peer.beats:
            self._heard[unit] = Peer(time.monotonic() + SILENT_S, Beat(site_key=status.site_key))
        self._known.note(unit, KnownUnit(status.role == "door", status.protocol) if status else None)

    def hear_beat(self, message: MqttMessage) -> None:
        unit = message.topic.rpartition("/")[2]
        with suppress(ValueError):
            beat = Beat.model_validate_json(message.payload)
            if not self._ignores(unit, beat.site_key):
                if beat.trusted_s:
                    self._clock.hear_peer(beat.trusted_s, beat.is_proven)
                self._heard[unit] = Peer(time.monotonic() + SILENT_S, beat, self._differs(beat.trusted_s), beats=True)

    def forget(self) -> None:
        """Take nobody for alive, because we have lost the broker."""
        self._heard.clear()

    def drop_revoked(self) -> None:
        revoked = [unit for unit in self._key.retired_units if unit not in self.with_our_key]
        self._heard = {unit: peer for unit, peer in self._heard.items() if unit not in revoked}
        self._known.forget(revoked)

    def _ignores(self, unit: str, site_key: str | None) -> bool:
        """Whether it is this unit, or one that was revoked. A new one may have its name, and then has our key."""
        return unit == self._unit or (unit in self._key.retired_units and site_key != self._key.fingerprint)

    def _differs(self, time_s: float | None) -> bool:
        return time_s is not None and abs(time_s - self._clock.now_s()) > JUMP_S
