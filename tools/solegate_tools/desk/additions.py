"""Adding a guest once, however often their form is sent. A unit gives a repeated command its first reply again."""

import secrets
from typing import NamedTuple

from solegate.errors import ErrorCode, Refused, SolegateError
from solegate.protocol.commands import SetGuest
from solegate_tools.client.errors import Unreachable
from solegate_tools.client.pool import PooledClient


class _Attempt(NamedTuple):
    command_id: str
    unit: str | None = None  # the one that may have done it


class Additions:
    """One person's forms for new guests. It holds nothing about the guests."""

    def __init__(self) -> None:
        self._attempts: dict[str, _Attempt] = {}  # by form

    def may_be_done(self, form: str) -> bool:
        return form in self._attempts and self._attempts[form].unit is not None

    def add(self, site: PooledClient, form: str, command: SetGuest) -> str:
        """Return the key of the guest whom this form makes, or has made."""
        earlier = self._attempts.get(form, _Attempt(form))
        unit = site.named(earlier.unit) if earlier.unit else site.unit()
        self._attempts[form] = earlier._replace(unit=unit.unit)
        try:
            return unit.ask(command.model_copy(update={"id": earlier.command_id})).guest_key
        except Unreachable as error:
            if earlier.unit:
                raise SolegateError(
                    f"This guest may have been added at {earlier.unit}, which does not answer. Try again in a moment."
                ) from None
            if type(error) is Unreachable:  # it was never sent
                self._attempts[form] = earlier
            raise
        except Refused as error:
            if error.code == ErrorCode.ID_USED:
                raise SolegateError(
                    "This form was sent before you changed it. Search for the guest, and make the change there."
                ) from None
            if not (earlier.unit and error.code == ErrorCode.STORE_FAULT):  # which says nothing of the earlier try
                self._attempts[form] = _Attempt(secrets.token_hex(16))  # the unit would repeat its refusal too
            raise
