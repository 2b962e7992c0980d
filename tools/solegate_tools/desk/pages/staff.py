"""Staff accounts."""

from flask import abort, render_template, request
from werkzeug import Response

from solegate_tools.desk.accounts import Role
from solegate_tools.desk.guard import MANAGERS, Pages
from solegate_tools.desk.web import ask_first, desk, done, session, typed

pages = Pages("staff", MANAGERS, url_prefix="/staff")


@pages.get("")
def page() -> str:
    return render_template("staff.html", accounts=desk().accounts.all(), roles=list(Role))


@pages.post("")
def add() -> Response:
    account = desk().accounts.add(typed("name"), _role(), request.form.get("password", ""))
    return _recorded(f"Added {account.name} as {account.role}.")


@pages.post("/role")
def set_role() -> Response:
    desk().accounts.set_role(typed("name"), _role())
    return _recorded(f"Made {typed('name')} a {_role()}.")


@pages.post("/password")
def set_password() -> Response:
    account = desk().accounts.set_password(typed("name"), request.form.get("password", ""))
    return _recorded(f"Gave {account.name} a new password.")


@pages.post("/remove")
def remove() -> Response:
    ask_first(f"Remove {typed('name')}?", "They are signed out at once. The audit trail keeps what they did.", "Remove")
    desk().accounts.remove(typed("name"))
    return _recorded(f"Removed the account of {typed('name')}.")


def _role() -> Role:
    return Role(typed("role")) if typed("role") in list(Role) else abort(400, "Choose a role.")


def _recorded(action: str) -> Response:
    desk().trail.note(session().account.name, action)
    return done(action)
