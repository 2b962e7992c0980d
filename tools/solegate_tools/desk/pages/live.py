"""What keeps an open page up to date: a stream of the topics that have changed, and the banner."""

import json
from collections.abc import Iterator
from queue import Empty

from flask import Response, abort, render_template, request

from solegate_tools.desk.desk import Desk
from solegate_tools.desk.guard import ALL_STAFF, Pages, may_use
from solegate_tools.desk.web import desk, reception, session

pages = Pages("live", ALL_STAFF)
BEAT_S = 1  # only a write shows that a browser has gone
MOST_STREAMS = 48  # which leaves threads for the pages


@pages.get("/live/banner")
def banner() -> str:
    return render_template("parts/banner.html")


@pages.get("/live/changes")
def changes() -> Response:
    if desk().changes.listeners >= MOST_STREAMS:
        abort(503, "Too many pages of the desk are open. Close some.")
    reader = reception() if "taps" in request.args and may_use("reception.page") else None
    since = request.args.get("since", desk().changes.count, type=int)
    return Response(_stream(desk(), session().token, since, reader), mimetype="text/event-stream")


def _stream(desk: Desk, token: str, since: int, reader: str | None) -> Iterator[str]:
    with desk.changes.listen(since) as news:
        yield ": open\n\n"
        while not desk.stopping.is_set() and desk.sessions.is_open(token):
            if reader:
                desk.taps.want(reader)
            try:
                topic, value = news.get(timeout=BEAT_S)
            except Empty:
                yield ": beat\n\n"
                continue
            if topic == f"tap {reader}" or not topic.startswith("tap "):
                yield f"id: {desk.changes.count}\ndata: {json.dumps([topic.split()[0], value])}\n\n"
