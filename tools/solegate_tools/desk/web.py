"""What a page's handler works with: the desk, who is signed in, the site, the form, and ways to answer."""

from collections.abc import Sequence
from typing import Any, Literal, cast
from urllib.parse import urlsplit

from flask import abort, current_app, g, redirect, request
from werkzeug import Response

from solegate.errors import SolegateError
from solegate.protocol.results import RulesInForce
from solegate_tools.client.errors import Unreachable
from solegate_tools.client.pool import PooledClient
from solegate_tools.client.visits import Visits
from solegate_tools.desk.desk import Desk
from solegate_tools.desk.sessions import Notice, Session
from solegate_tools.desk.words.phrases import listed


class NeedsConfirmation(Exception):
    def __init__(self, question: str, detail: str, button: str) -> None:
        super().__init__(question)
        self.question, self.detail, self.button = question, detail, button


def desk() -> Desk:
    return cast("Desk", current_app.extensions["desk"])


def session() -> Session:
    return cast("Session", g.session)


def site() -> PooledClient:
    """A client for the rest of this request, in the name of the person who is signed in."""
    if "site" not in g:
        if fault := desk().feed.broker_fault:
            raise Unreachable(fault)
        g.site = g.borrowed.enter_context(desk().pool.borrow(g.session and session().account.name))
    return cast("PooledClient", g.site)


def rules() -> RulesInForce:
    if "rules" not in g:
        g.rules = Visits(site()).rules()
    return cast("RulesInForce", g.rules)


def reception() -> str | None:
    """The reception unit that this person works at."""
    receptions = desk().feed.units("reception")
    if session().reception in receptions:
        return session().reception
    return receptions[0] if len(receptions) == 1 else None


def typed(name: str) -> str:
    return request.form.get(name, "").strip()


def ticked(name: str) -> bool:
    return name in request.form


def filled_in(*names: str) -> dict[str, Any]:
    return {name: typed(name) for name in names if typed(name)}


def whole_number(name: str) -> int:
    if not (typed(name).isdecimal() and len(typed(name)) < 10):
        raise SolegateError(f"Give a whole number of {name}.")
    return int(typed(name))


def ask_first(question: str, detail: str, button: str) -> None:
    """Go on only if the person has agreed to this very question. The browser asks, and sends the form again."""
    if question not in request.form.getlist("confirmed"):
        raise NeedsConfirmation(question, detail, button)


def tell(text: str, tone: Literal["good", "warn", "bad"] = "good") -> None:
    session().notices.append(Notice(tone, text))


def done(text: str, to: str | None = None) -> Response:
    tell(text)
    return go(to)


def ordered(text: str, unconfirmed: Sequence[str], to: str | None = None) -> Response:
    """Report an order for the whole site, and name each unit that may lack it."""
    if not unconfirmed:
        return done(f"{text} Every unit has confirmed.", to)
    tell(f"{text} Not yet confirmed by {listed(unconfirmed)}, where it takes effect once back in touch.", "warn")
    return go(to)


def go(to: str | None = None) -> Response:
    """Go to a page of the desk: by default the one that the form was on."""
    came_from = urlsplit(request.referrer or "/")
    return redirect(own_path(to or f"{came_from.path}?{came_from.query}".rstrip("?")), 303)


def own_path(path: str) -> str:
    is_ours = path.startswith("/") and not path.startswith("//") and "\\" not in path and path.isprintable()
    return path if is_ours else "/"


def known_unit(name: str) -> str:
    """Check that a name is one of the site's units, because it goes into an MQTT topic."""
    return name if name in {*desk().feed.statuses, *desk().feed.is_online} else abort(404)
