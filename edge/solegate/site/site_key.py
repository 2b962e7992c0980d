"""The site key that this unit uses: that of its settings, or a later one that came through the broker."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from solegate.broadcast import Broadcast
from solegate.cipher import Cipher
from solegate.config import Config
from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.store.database import Database

if TYPE_CHECKING:
    from solegate.protocol.key_notice import KeyNotice


class SiteKey:
    def __init__(self, config: Config, database: Database) -> None:
        self.site_cipher = config.site_cipher
        self.retired_keys, self.retired_units = config.retired_site_keys, config.retired_units
        self.notice: str | None = None  # in which the key came, to be passed on
        self.changed: Broadcast[[]] = Broadcast()
        self._config, self._database = config, database
        if stored := database.get("key_notice"):
            with suppress(SolegateError):  # the unit has since been given a new identity, and a key with it
                if self.is_news(notice := self.read(stored)):
                    self._use(stored, notice, self._open(notice))

    @property
    def fingerprint(self) -> str | None:
        return self.site_cipher.fingerprint if self.site_cipher else None

    def read(self, text: str) -> "KeyNotice":
        from solegate.protocol.key_notice import read_notice  # most units never need X.509

        if not (self._config.shares_roster and self._config.mqtt and self._config.mqtt.ca):
            raise Refused(ErrorCode.WRONG_UNIT, "This unit was not joined to a site by `solegate site add-unit`.")
        return read_notice(text, self._config.site, self._config.mqtt.ca.read_bytes())

    def is_news(self, notice: "KeyNotice") -> bool:
        return self.fingerprint in notice.retired_site_keys or len(notice.retired_site_keys) > len(self.retired_keys)

    def adopt(self, text: str) -> None:
        """Change to the key in a notice, unless ours is as new."""
        if self.is_news(notice := self.read(text)):
            cipher = self._open(notice)
            self._database.set("key_notice", text)
            self._database.on_commit(partial(self._use, text, notice, cipher))

    def _open(self, notice: "KeyNotice") -> Cipher:
        mqtt = self._config.mqtt
        if not (mqtt and (identity := mqtt.key or mqtt.certificate)):
            raise Refused(ErrorCode.WRONG_UNIT, "This unit has no certificate. Give it the new site key by hand.")
        return Cipher(notice.open(self._config.name, identity.read_bytes()))

    def _use(self, text: str, notice: "KeyNotice", cipher: Cipher) -> None:
        self.site_cipher, self.notice = cipher, text
        self.retired_keys, self.retired_units = tuple(notice.retired_site_keys), tuple(notice.retired_units)
        self.changed.send()
