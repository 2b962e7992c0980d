"""A place in the units' journals, as part of an address."""

from urllib.parse import urlencode

from flask import request

from solegate_tools.client.history import HistoryPage, Place

_PREFIX = "before."


def place_asked() -> Place:
    names = (name for name in request.args if name.startswith(_PREFIX))
    return {name.removeprefix(_PREFIX): request.args.get(name, 0, type=int) for name in names}


def older_link(page: HistoryPage) -> str | None:
    if page.older is None:
        return None
    place = {f"{_PREFIX}{unit}": seq for unit, seq in page.older.items()}
    filters = {name: request.args[name] for name in ("by", "day") if name in request.args}
    return f"{request.path}?{urlencode({**filters, **place})}"
