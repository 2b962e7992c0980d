"""Signing in and out, the first account, and one's own password."""

import math
import secrets

from flask import abort, g, redirect, render_template, request, url_for
from werkzeug import Response

from solegate.errors import SolegateError
from solegate_tools.desk.accounts import Account, Role
from solegate_tools.desk.guard import ALL_STAFF, Pages, may_use, only, set_cookie
from solegate_tools.desk.web import desk, done, go, session, typed

pages = Pages("sign_in", roles=None)


@pages.get("/")
@only(ALL_STAFF)
def home() -> Response:
    return redirect(url_for("reception.page" if may_use("reception.page") else "units.page"))


@pages.get("/sign-in")
def page() -> str:
    return render_template("sign_in.html", has_accounts=bool(desk().accounts.all()))


@pages.post("/sign-in")
def sign_in() -> Response:
    account = _verified(typed("name"), request.form.get("password", ""))
    desk().trail.note(account.name, "Signed in.")
    return enter_as(account)


@pages.post("/sign-out")
@only(ALL_STAFF)
def sign_out() -> Response:
    desk().sessions.end(session().token)
    return go(url_for(".page"))


@pages.route("/set-up/<token>", methods=["GET", "POST"])
def set_up(token: str) -> Response | str:
    if desk().accounts.all() or not secrets.compare_digest(token.encode(), desk().setup_token.encode()):
        abort(404)
    if request.method == "GET":
        return render_template("set_up.html")
    account = desk().accounts.add(typed("name"), Role.MANAGER, _new_password())
    desk().trail.note(account.name, "Made the first account.")
    return enter_as(account)


@pages.route("/password", methods=["GET", "POST"])
@only(ALL_STAFF)
def password() -> Response | str:
    if request.method == "GET":
        return render_template("password.html")
    name = _verified(session().account.name, request.form.get("present", "")).name
    session().account = desk().accounts.set_password(name, _new_password())
    desk().trail.note(name, "Changed their own password.")
    return done("Your password is changed, and you are signed out everywhere else.", url_for(".home"))


def enter_as(account: Account) -> Response:
    if g.session:
        desk().sessions.end(session().token)
    return set_cookie(go(typed("next") or "/"), desk().sessions.begin(account))


def _verified(name: str, password: str) -> Account:
    throttle, address = desk().throttle, request.remote_addr or ""
    if wait_s := throttle.begin(name, address):
        abort(429, f"Too many tries. Wait {math.ceil(wait_s)} seconds.")
    if (account := desk().accounts.verify(name, password)) is None:
        if known := desk().accounts.named(name):  # any other name may be a password in the wrong field
            desk().trail.note(known.name, f"A wrong password was tried, from {address}.")
        raise SolegateError("The name or the password is wrong.")
    throttle.succeed(name, address)
    return account


def _new_password() -> str:
    if request.form.get("password") != request.form.get("again"):
        raise SolegateError("The two passwords differ. Type them again.")
    return request.form.get("password", "")
