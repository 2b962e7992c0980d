"""Giving, changing and ending a guest's tickets."""

from typing import Any
from zlib import crc32

from werkzeug import Response

from solegate.errors import SolegateError
from solegate.protocol.commands import EditPass
from solegate_tools.client.arguments import build, pass_times
from solegate_tools.client.visits import Visits
from solegate_tools.desk.guard import FRONT_DESK, Pages
from solegate_tools.desk.pages.guest import require_key
from solegate_tools.desk.web import ask_first, done, filled_in, site, ticked, typed, whole_number

pages = Pages("passes", FRONT_DESK, url_prefix="/guests/<key>/tickets")
pages.url_value_preprocessor(require_key)


def is_a_sale() -> bool:
    """Whether the form names a ticket, or an end."""
    return bool(typed("ticket") or _end())


def sold_terms() -> dict[str, Any]:
    """The terms in a form that sells a ticket. What is left empty is as the ticket says."""
    terms = filled_in("ticket") | _dates()
    if typed("companions"):
        terms["companions"] = whole_number("companions")
    return terms | ({"longer": True} if ticked("longer") else {})


@pages.post("")
def give(key: str) -> Response:
    if not is_a_sale():
        raise SolegateError("Choose a ticket, or give its last day.")
    site().unit().ask(build(EditPass, guest=key, action="add", pass_id=_sale_id(), **sold_terms()))
    return done(f"The ticket “{typed('ticket')}” is given." if typed("ticket") else "The ticket is given.")


@pages.post("/change")
def change(key: str) -> Response:
    terms = _dates() | {name: whole_number(name) for name in filled_in("companions", "visits")}
    site().unit().ask(build(EditPass, guest=key, pass_id=typed("id"), longer=ticked("longer"), **terms))
    return done("The ticket is changed.")


@pages.post("/end")
def end(key: str) -> Response:
    ask_first("End this ticket now?", "If it is their last, their enrolled feet are deleted soon after.", "End it")
    Visits(site()).end_pass(typed("id"), {"guest": key})
    return done("The ticket has ended.")


def _sale_id() -> str | None:
    """An id made from the form and the ticket, so that sending the form twice sells the ticket once."""
    return f"{crc32((typed('sale') + typed('ticket')).encode()):08x}" if typed("sale") else None


def _dates() -> dict[str, Any]:
    return pass_times(typed("from") or None, _end() or None)


def _end() -> str:
    """The end that was typed: a day, a time, both, or a length such as `+3h`."""
    day, time = typed("until"), typed("until_time")
    if day and time.startswith(("+", "-")):  # after a day, +10 would be read as a time zone
        raise SolegateError("Give either a last day, or a length such as +3h. With a last day, type a time: 15:00.")
    return f"{day} {time}".strip()
