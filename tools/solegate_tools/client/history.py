"""The end of all units' journals as one, a page at a time."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from solegate.protocol.commands import ReadHistory
from solegate_tools.client.arguments import build
from solegate_tools.client.survey import Survey
from solegate_tools.client.unit import UnitClient

Place = Mapping[str, int]  # for each unit, the `seq` before which a page begins


@dataclass(frozen=True)
class HistoryPage:
    messages: list[dict[str, Any]]  # the newest first, each with its `unit`
    older: Place | None
    left_out: list[str]  # units that could not be read


def latest(survey: Survey, most: int, before: Place | None = None, **only: object) -> HistoryPage:
    """The last verdicts and events. `only` takes the other arguments of the `history` command."""
    place = dict(before or {})

    def read(client: UnitClient) -> list[dict[str, Any]]:
        start = {"before_seq": place[client.unit]} if client.unit in place else {}
        page = client.ask(build(ReadHistory, most=most + 1, **start, **only))
        return [message | {"unit": client.unit} for message in page.messages]

    merged = heapq.merge(*survey.ask(read).values(), key=lambda message: message["time"], reverse=True)
    messages = list(islice(merged, most))
    place |= {message["unit"]: message["seq"] for message in messages}
    return HistoryPage(messages, place if next(merged, None) else None, sorted(survey.left_out))
