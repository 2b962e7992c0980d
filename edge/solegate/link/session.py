"""One connection to the broker. It is never resumed, so neither end can deliver anything stale from an earlier one."""

import socket
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode, MQTTProtocolVersion
from paho.mqtt.matcher import MQTTMatcher
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from solegate.errors import SolegateError
from solegate.link.settings import MqttSettings
from solegate.tls import verifying_context

MOST_BYTES = 16 << 20  # of one message. The broker is told, and drops larger ones rather than send them.
SAVE_AFTER_CHANGES = 2000  # the site's broker rewrites its file after so many retained or queued messages
KEEPALIVE_S = 10  # a broker that hangs is given up after one to two of these

Post = Callable[[Callable[[], object]], None]


@dataclass(frozen=True)
class MqttMessage:
    topic: str
    payload: bytes
    retained: bool  # it was published to be retained, whether it comes live or from the broker's store
    arrived_at: float  # on time.monotonic()


@dataclass(frozen=True)
class Will:
    topic: str
    payload: bytes


def tls_context(settings: MqttSettings) -> ssl.SSLContext | None:
    if settings.ca is None:
        return None
    path = settings.ca
    try:
        context = verifying_context(path)
        if settings.certificate:
            path = settings.certificate
            context.load_cert_chain(path, settings.key)
    except OSError as error:
        raise SolegateError(f"{path} cannot be used for TLS: {error.strerror}.") from None
    return context


class Session:
    """A connection. `run` needs a thread of its own. Callbacks are handed to `post`: call the rest from there."""

    def __init__(self, settings: MqttSettings, client_id: str, will: Will | None, post: Post) -> None:
        self._settings, self._post = settings, post
        self._receivers: Any = MQTTMatcher()  # type: ignore[no-untyped-call]
        self._awaited: dict[int, Callable[[str | None], None]] = {}
        self._refusal: str | None = None
        self.own_address: str | None = None
        self._client = client = Client(CallbackAPIVersion.VERSION2, client_id, protocol=MQTTProtocolVersion.MQTTv5)
        if context := tls_context(settings):
            client.tls_set_context(context)
        if settings.username:
            client.username_pw_set(settings.username, settings.password)
        if will:
            client.will_set(will.topic, will.payload, qos=1, retain=True)
        # With this hook set, paho leaves all writing to the thread that runs its loop.
        client.on_socket_register_write = lambda *_: None
        client.on_socket_open = self._on_socket_open
        client.on_message = lambda _c, _u, message: post(partial(self._deliver, message))
        client.on_publish = lambda _c, _u, mid, reason, _p: post(partial(self._acknowledge, mid, reason))

    def run(self, on_connect: Callable[["Session"], None]) -> str:
        """Block for as long as the connection lasts, then return why it ended, with the cure."""

        def answered(_client: Client, _data: Any, _flags: Any, reason: ReasonCode, _properties: Any) -> None:
            if reason.is_failure:
                self._refusal = str(reason)
            else:
                self._post(partial(on_connect, self))

        host, port = self._settings.address
        limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        limits.MaximumPacketSize = MOST_BYTES
        self._client.on_connect = answered
        try:
            self._client.connect(host, port, KEEPALIVE_S, clean_start=True, properties=limits)
            while (code := self._client.loop()) == MQTTErrorCode.MQTT_ERR_SUCCESS:
                pass
        except ssl.SSLError as error:
            cause = getattr(error, "verify_message", error.reason)
            return f"TLS with the broker at {host}:{port} failed: {cause}. Check the clock, the host and the join file."
        except Exception as error:  # paho raises all sorts on a garbled packet, and must never end our thread
            return f"The broker at {host}:{port} cannot be reached: {error}. Check that it runs, and the network."
        if self._refusal:
            return f"The broker at {host}:{port} refused us: {self._refusal}. Check the credentials."
        what = "stopped answering" if code == MQTTErrorCode.MQTT_ERR_KEEPALIVE else "closed the connection"
        return f"The broker at {host}:{port} {what}. Check that it runs, and that our certificate is not revoked."

    def publish(
        self, topic: str, payload: bytes, retain: bool = False, done: Callable[[str | None], None] | None = None
    ) -> None:
        """Send a message. `done` gets None once the broker has it, or else the reason why it was refused."""
        sent = self._client.publish(topic, payload, qos=1, retain=retain)
        if done and sent.rc == MQTTErrorCode.MQTT_ERR_QUEUE_SIZE:  # paho has run out of message ids, and dropped it
            self._post(partial(done, "too many messages are under way"))
        elif done:
            self._awaited[sent.mid] = done

    def publish_lossy(self, topic: str, payload: bytes, retain: bool = False) -> None:
        """Send a message at QoS 0, so that it may be lost."""
        self._client.publish(topic, payload, qos=0, retain=retain)

    def subscribe(self, pattern: str, receive: Callable[[MqttMessage], None], stored: bool = False) -> None:
        """Receive others' messages from now on. `stored` asks for the retained ones too."""
        self._receivers[pattern] = receive
        options = SubscribeOptions(1, noLocal=True, retainAsPublished=True, retainHandling=0 if stored else 2)
        self._client.subscribe(pattern, options=options)

    def subscribe_to_self(self, topic: str, receive: Callable[[MqttMessage], None]) -> None:
        self._receivers[topic] = receive
        self._client.subscribe(topic, options=SubscribeOptions(1, retainHandling=2))

    def unsubscribe(self, pattern: str) -> None:
        self._receivers[pattern] = lambda _: None
        self._client.unsubscribe(pattern)

    def receive(self, pattern: str, receive: Callable[[MqttMessage], None]) -> None:
        """Say where messages go that `fetch` brings, if no subscription covers them."""
        self._receivers[pattern] = receive

    def fetch(self, *patterns: str) -> None:
        """Have the retained messages sent once."""
        self._client.subscribe([(pattern, SubscribeOptions(0)) for pattern in patterns])
        self._client.unsubscribe(list(patterns))

    def after_subscribing(self, then: Callable[[], object]) -> None:
        """Call `then` once the retained messages asked for so far are in. The broker answers in order."""
        self._client.on_unsubscribe = lambda *_: self._post(then)
        self._client.unsubscribe("solegate")

    def close(self) -> None:
        self._client.disconnect()

    def _on_socket_open(self, _client: Client, _data: Any, opened: Any) -> None:
        # Nagle's algorithm would hold a verdict back for up to 40 ms.
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.own_address = opened.getsockname()[0]

    def _deliver(self, message: MQTTMessage) -> None:
        if receive := next(self._receivers.iter_match(message.topic), None):
            receive(MqttMessage(message.topic, bytes(message.payload), message.retain, message.timestamp))

    def _acknowledge(self, mid: int, reason: ReasonCode) -> None:
        if done := self._awaited.pop(mid, None):
            done(str(reason) if reason.is_failure else None)
