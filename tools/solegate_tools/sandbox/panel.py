"""The sandbox's own pages on the desk: entering with no password, and the panel that moves its people."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from flask import Flask, abort, current_app, render_template, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug import Response

from solegate.errors import SolegateError
from solegate.protocol.commands import Guests
from solegate_tools.client.arguments import build
from solegate_tools.desk.accounts import Role
from solegate_tools.desk.guard import ALL_STAFF, Pages, only
from solegate_tools.desk.pages.sign_in import enter_as
from solegate_tools.desk.web import desk, done, typed
from solegate_tools.desk.words.events import describe
from solegate_tools.sandbox.people import REGULARS, STRANGER, Person
from solegate_tools.sandbox.spa import PARTS, RECEPTION, UNITS, Spa
from solegate_tools.sandbox.stage import Message, Stage
from solegate_tools.sandbox.traffic import Traffic

pages = Pages("sandbox", ALL_STAFF, __name__, url_prefix="/sandbox", template_folder="templates")
_AT_RECEPTION = {
    "walk": "Walked to and fro. Reception takes strides only while it enrols someone.",
    "leave": "Walked over the mat. Reception takes strides only while it enrols someone.",
    "tap": "Tapped. An open Reception page takes the wristband.",
    "scan": "Stood on the glass.",
}


@dataclass(frozen=True)
class Panel:
    spa: Spa
    stage: Stage
    traffic: Traffic


def add_panel(app: Flask, panel: Panel) -> None:
    app.extensions["sandbox"] = panel
    app.register_blueprint(pages)
    app.jinja_env.globals.update(sandbox=panel, regulars=REGULARS, stranger=STRANGER, units=UNITS, parts=PARTS)


@pages.errorhandler(SolegateError)
def _refused(error: SolegateError) -> ResponseReturnValue:
    return str(error) if _wants_text() else render_template("parts/problem.html", text=str(error), status=422), 422


@pages.post("/enter")
@only(None)
def enter() -> Response:
    role = Role(typed("role")) if typed("role") in list(Role) else abort(400, "Choose a role.")
    accounts = desk().accounts
    account = next((each for each in accounts.all() if each.role == role and not each.hash), None)
    return enter_as(account or accounts.add(f"Sandbox {role}", role, password=None))


@pages.get("")
def page() -> str:
    return render_template("sandbox/page.html")


@pages.get("/server.toml")
def server_file() -> Response:
    return send_file(_panel().spa.file("server"), "application/toml", as_attachment=True)


@pages.post("/person")
def person() -> ResponseReturnValue:
    name, action, at = str(build(Guests, guest=typed("who") or STRANGER).guest), typed("action"), typed("at")
    messages = _panel().stage.act(action, Person(name), at)
    lines = [_AT_RECEPTION[action]] if at == RECEPTION else _told(messages)
    return _text(lines) if _wants_text() else render_template("sandbox/told.html", name=name, at=at, lines=lines)


@pages.post("/traffic")
def traffic() -> ResponseReturnValue:
    if typed("state") == "on":
        _panel().traffic.start()
        return _done("A day's guests are coming and going. It takes about five minutes.")
    _panel().traffic.stop()
    return _done("The traffic has stopped.")


@pages.post("/power")
def power() -> ResponseReturnValue:
    _panel().spa.switch(typed("part"), on := typed("state") == "on")
    return _done(f"The {typed('part')} is {'back' if on else 'away'}.")


def _panel() -> Panel:
    return cast("Panel", current_app.extensions["sandbox"])


def _told(messages: Sequence[Message]) -> list[str]:
    at_the_door = [message for message in messages if message.get("type") not in ("guest_changed", "lookalike")]
    return [describe(message) for message in at_the_door] or ["The door made nothing of it."]


def _wants_text() -> bool:
    return request.headers.get("Accept") == "text/plain"


def _text(lines: Sequence[str]) -> Response:
    return Response("\n".join(lines), mimetype="text/plain")


def _done(text: str) -> Response:
    return _text([text]) if _wants_text() else done(text)
