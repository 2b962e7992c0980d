"""Who gets an answer: only our own pages, under our own name, for someone whose role allows it."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar
from urllib.parse import urlsplit

from flask import Blueprint, Flask, abort, current_app, g, request
from werkzeug import Response

from solegate_tools.desk.accounts import Role
from solegate_tools.desk.sessions import Session
from solegate_tools.desk.web import desk

View = TypeVar("View", bound=Callable[..., Any])
Roles = Collection[Role] | None  # None needs no sign-in

ALL_STAFF, MANAGERS = frozenset(Role), frozenset({Role.MANAGER})
FRONT_DESK, TECHNICAL = MANAGERS | {Role.RECEPTIONIST}, MANAGERS | {Role.TECHNICIAN}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Pages(Blueprint):
    """A blueprint that says who may use it. `only` says otherwise for one view."""

    def __init__(self, name: str, roles: Roles, import_name: str = __name__, **options: Any) -> None:
        super().__init__(name, import_name, **options)
        self.roles = roles


def only(roles: Roles) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.roles = roles  # type: ignore[attr-defined]
        return view

    return mark


def roles_for(endpoint: str) -> Roles:
    if endpoint == "static":
        return None
    pages = current_app.blueprints[endpoint.partition(".")[0]]
    assert isinstance(pages, Pages)
    roles: Roles = getattr(current_app.view_functions[endpoint], "roles", pages.roles)
    return roles


def may_use(endpoint: str) -> bool:
    roles = roles_for(endpoint)
    return roles is None or (g.get("session") is not None and g.session.account.role in roles)


def set_cookie(response: Response, session: Session) -> Response:
    response.set_cookie(_cookie_name(), session.token, secure=request.is_secure, httponly=True, samesite="Strict")
    return response


def guard(app: Flask, host_names: Collection[str]) -> None:
    @app.before_request
    def check() -> Response | None:
        if urlsplit(f"//{request.host}").hostname not in host_names:
            return Response("The desk does not answer to this name. Start it with --name.\n", 421)
        if request.method not in ("GET", "HEAD") and request.origin != f"{request.scheme}://{request.host}":
            return Response("Only the desk's own pages may send this.\n", 403)
        g.session = desk().sessions.find(request.cookies.get(_cookie_name(), ""))
        if request.endpoint and not may_use(request.endpoint):
            abort(403 if g.session else 401)
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        if request.endpoint != "static":
            response.headers["Cache-Control"] = "no-store"  # so that no name outlives an erasure in a browser
        return response


def _cookie_name() -> str:
    """Name the cookie for this desk alone: browsers share cookies between ports, as with a sandbox beside a desk."""
    return f"solegate-{request.environ['SERVER_PORT']}"
