"""Commands that are sent to any unit. Every unit hears them, and the leader does them.

The others hold each one until the leader says that it has answered, so that whoever leads next does the rest.
"""

import hashlib
import time
from collections import OrderedDict
from dataclasses import replace
from functools import partial
from typing import Literal

from solegate.control.backlog import MOST_WAITING, MOST_WAITING_BYTES, Backlog, Incoming
from solegate.control.call import error_reply
from solegate.control.screening import id_in
from solegate.errors import ErrorCode, Refused
from solegate.link.session import MqttMessage, Session
from solegate.link.topics import ANY_UNIT, unit_topic, units_topic
from solegate.site.heartbeat import Heartbeat
from solegate.site.uplink import Uplink

HELD_S = 60
VERBS = frozenset(
    {
        *("set_guest", "import_guests", "pass", "edit_pass", "assign_wristband", "block_wristband"),
        *("consent", "erase", "lockdown", "guests", "search", "check", "suspend"),
        *("set_rules", "rules", "roll_call", "set_count", "place_guest", "report"),
    }
)


class AnyUnit:
    def __init__(self, site: str, uplink: Uplink, heartbeat: Heartbeat, backlog: Backlog) -> None:
        self._site, self._uplink, self._heartbeat, self._backlog = site, uplink, heartbeat, backlog
        self._held: OrderedDict[bytes, Incoming] = OrderedDict()
        self._bytes = 0
        uplink.session_began.subscribe(self._listen)

    def tick(self) -> None:
        while self._held:
            mark, oldest = next(iter(self._held.items()))
            has_lapsed = time.monotonic() - oldest.arrived_at > HELD_S
            if not (has_lapsed or self._heartbeat.leads or self._is_full):
                return
            self._release(mark)
            if self._heartbeat.leads and not has_lapsed:
                self._take(mark, oldest)

    @property
    def _is_full(self) -> bool:
        return len(self._held) > MOST_WAITING or self._bytes > MOST_WAITING_BYTES

    def _listen(self, session: Session) -> None:
        self._held.clear()  # we may have missed the word that they were done
        self._bytes = 0
        session.subscribe(unit_topic(self._site, ANY_UNIT, "command", "+"), self._on_command)
        session.subscribe(units_topic(self._site, "answered"), lambda message: self._release(message.payload))

    def _on_command(self, message: MqttMessage) -> None:
        verb = message.topic.rpartition("/")[2]
        mark = hashlib.blake2b(message.payload, key=verb.encode()[:64], digest_size=16).digest()
        if not message.retained and mark not in self._held:
            self._hold(mark, Incoming(verb, message.payload, self._uplink.publish, message.arrived_at))
            self.tick()

    def _hold(self, mark: bytes, incoming: Incoming) -> None:
        self._release(mark)
        self._held[mark] = incoming
        self._bytes += len(incoming.payload)

    def _keeps(self, mark: bytes, incoming: Incoming) -> bool:
        """Whether this unit still leads. If it does not, hold the command again for the unit that does."""
        if not (leads := self._heartbeat.leads):
            self._hold(mark, incoming)
        return leads

    def _release(self, mark: bytes) -> None:
        if incoming := self._held.pop(mark, None):
            self._bytes -= len(incoming.payload)

    def _take(self, mark: bytes, incoming: Incoming) -> None:
        send = partial(self._send, mark)
        if incoming.verb in VERBS:
            self._backlog.add(replace(incoming, send=send, is_still_ours=partial(self._keeps, mark, incoming)))
        else:
            error = Refused(ErrorCode.WRONG_UNIT, "That command is not for any unit. Send it to one by its name.")
            send("reply", error_reply(id_in(incoming.payload), error))

    def _send(self, mark: bytes, level: Literal["reply", "progress"], payload: bytes) -> None:
        self._uplink.publish(level, payload)
        if level == "reply" and self._uplink.session:
            self._uplink.session.publish(units_topic(self._site, "answered"), mark)
