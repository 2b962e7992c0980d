"""The journals of all units as one."""

import heapq
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from solegate_tools.client.survey import Survey
from solegate_tools.client.unit import UnitClient


def in_order_of_time(
    survey: Survey,
    from_seq: int = 1,
    guest_key: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Iterator[dict[str, Any]]:
    """Merge the units' verdicts and events by time. Each unit's own stay in the order in which they happened."""
    only = {"guest": guest_key, "since": since, "until": until}

    def is_wanted(message: dict[str, Any]) -> bool:  # a unit of release 0.1 sends them all
        time = datetime.fromisoformat(message["time"])
        is_in_time = (since is None or since <= time) and (until is None or time < until)
        return is_in_time and guest_key in (None, message["guest_key"])

    def read(client: UnitClient) -> Iterator[dict[str, Any]]:
        messages = client.journal(from_seq, **{name: value for name, value in only.items() if value})
        return ({"unit": client.unit} | message for message in messages if is_wanted(message))

    return heapq.merge(*survey.streams(read), key=lambda message: message["time"])
