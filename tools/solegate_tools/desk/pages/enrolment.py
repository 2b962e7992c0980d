"""Enrolling a guest live at reception."""

from flask import render_template, url_for
from werkzeug import Response

from solegate.errors import SolegateError
from solegate.protocol.commands import CancelEnrolment, Enrol
from solegate_tools.client.arguments import build
from solegate_tools.desk.guard import FRONT_DESK, Pages
from solegate_tools.desk.pages.guest import guest_of, require_key
from solegate_tools.desk.web import ask_first, desk, go, reception, session, site, ticked, typed

pages = Pages("enrolment", FRONT_DESK, url_prefix="/guests/<key>/enrolment")
pages.url_value_preprocessor(require_key)


@pages.get("")
def progress(key: str) -> str:
    return render_template("parts/enrolment.html", key=key, reception=reception())


@pages.post("")
def begin(key: str) -> Response:
    guest, unit = guest_of(key), _reception()
    if not (guest.recognition and guest.recognition.given):  # `enrol` would attest a consent that nobody has read
        return go(url_for("rights.consent_form", key=key))
    if ticked("afresh"):
        ask_first("Enrol their feet afresh?", "Their present strides go once the new ones are taken.", "Enrol afresh")
    existing = "replace" if ticked("afresh") else "add" if typed("live") == "sole" else None
    operator = session().account.name
    desk().enrolments.begin(unit, build(Enrol, guest=key, live=typed("live"), existing=existing, operator=operator))
    return go(url_for("reception.guest", key=key))


@pages.post("/stop")
def stop(key: str) -> Response:
    if (enrolment := desk().enrolments.at(reception())) and enrolment.command.guest == key and not enrolment.ended_at:
        site().named(_reception()).ask(CancelEnrolment())
    return go()


def _reception() -> str:
    if unit := reception():
        return unit
    raise SolegateError("No reception mat is chosen. Choose yours at the top of Reception, or ask your technician.")
