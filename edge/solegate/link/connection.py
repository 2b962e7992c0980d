"""Staying connected: one session after another, for as long as the unit runs."""

from collections.abc import Callable
from functools import partial
from threading import Event, Thread

from solegate.errors import SolegateError
from solegate.link.session import Post, Session, Will, tls_context
from solegate.link.settings import MqttSettings

FIRST_RETRY_S, LONGEST_RETRY_S = 0.1, 2.0
GOODBYE_S = 0.2


class Connection:
    def __init__(self, settings: MqttSettings, client_id: str, will: Will | None, post: Post) -> None:
        tls_context(settings)  # a bad certificate file is a bad setting, so it is reported now
        self._new_session = partial(Session, settings, client_id, will, post)
        self._post, self._stop = post, Event()
        self.session: Session | None = None

    def start(self, on_connect: Callable[[Session], None], on_loss: Callable[[str], None]) -> None:
        """Begin connecting. Both are called through `post`. `on_loss` gets the cause, also of a try that fails."""
        self._on_connect, self._on_loss = on_connect, on_loss
        self._thread = Thread(target=self._keep_up, name="mqtt", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self.session:
            self.session.close()
            self._thread.join(GOODBYE_S)

    def _keep_up(self) -> None:
        retry_s = FIRST_RETRY_S
        while not self._stop.is_set():
            try:
                cause = self._new_session().run(self._connected)
            except SolegateError as error:
                cause = str(error)
            self._post(partial(self._lost, cause))
            self._stop.wait(retry_s)
            retry_s = min(2 * retry_s, LONGEST_RETRY_S)

    def _connected(self, session: Session) -> None:
        self.session = session
        self._on_connect(session)

    def _lost(self, cause: str) -> None:
        self.session = None
        self._on_loss(cause)
