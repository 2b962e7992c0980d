"""What the other units' status says about them, and about our own site key and clock."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from solegate.cipher import Cipher
from solegate.link.session import MqttMessage
from solegate.protocol.messages import Status
from solegate.runtime.clock import JUMP_S, Clock
from solegate.site.doors import KnownDoors

HEARD_S = 180  # three heartbeats. A broker that crashed can hold `online` for a unit that has gone.


@dataclass(frozen=True)
class _Peer:
    heard_at: float
    has_our_key: bool
    has_another_time: bool


class Peers:
    def __init__(self, unit: str, cipher: Cipher | None, clock: Clock, doors: KnownDoors) -> None:
        self._unit, self._key, self._clock = unit, cipher.fingerprint if cipher else None, clock
        self._doors = doors
        self._heard: dict[str, _Peer] = {}

    @property
    def key_fault(self) -> str | None:
        if others := [unit for unit, peer in self._online() if not peer.has_our_key]:
            return (
                f"Our site key is not that of {', '.join(others)}, so guests do not pass between us. "
                "Give whichever is out of date its new file from `solegate site`."
            )
        return None

    @property
    def outvote_our_key(self) -> bool:
        return {peer.has_our_key for _, peer in self._online()} == {False}

    @property
    def with_another_time(self) -> list[str]:
        return [unit for unit, peer in self._online() if peer.has_another_time]

    def hear(self, message: MqttMessage) -> None:
        unit = message.topic.split("/")[2]
        self._heard.pop(unit, None)
        is_door = bool(message.payload)  # a last will does not say, and a door's name must not be refused
        with suppress(ValueError):  # a last will is no whole status
            status = Status.model_validate_json(message.payload)
            is_door = status.role == "door"
            apart_s = abs(datetime.fromisoformat(status.time).timestamp() - self._clock.now_s())
            if status.state == "online" and unit != self._unit:
                has_another_time = status.clock_trusted and apart_s > JUMP_S
                self._heard[unit] = _Peer(time.monotonic(), status.site_key == self._key, has_another_time)
        if unit != self._unit:
            self._doors.note(unit, is_door)

    def forget(self) -> None:
        self._heard.clear()

    def _online(self) -> list[tuple[str, _Peer]]:
        return [
            (unit, peer) for unit, peer in sorted(self._heard.items()) if time.monotonic() - peer.heard_at < HEARD_S
        ]
