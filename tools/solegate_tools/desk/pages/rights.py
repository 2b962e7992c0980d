"""A guest's rights: consent, a copy of their data, and erasure."""

import io

from flask import render_template, request, send_file, url_for
from werkzeug import Response

from solegate.protocol.commands import Erase, SetConsent
from solegate.roster.guest import PURPOSES
from solegate_tools.client.arguments import build
from solegate_tools.client.export import gather_holdings, zip_holdings
from solegate_tools.desk.guard import FRONT_DESK, MANAGERS, Pages, only
from solegate_tools.desk.pages.guest import guest_of, require_key
from solegate_tools.desk.web import ask_first, desk, done, ordered, session, site, tell, ticked
from solegate_tools.desk.words.phrases import listed

pages = Pages("rights", FRONT_DESK, url_prefix="/guests/<key>")
pages.url_value_preprocessor(require_key)
_DELETED = {
    "recognition": "their enrolled feet",
    "learning": "what the doors have learnt",
    "training": "their kept steps",
}


@pages.get("/consent")
def consent_form(key: str) -> str:
    """Show the consent form on a page with no other guest on it, so that the screen can be turned to the guest."""
    return render_template("consent.html", guest=guest_of(key), words=desk().consent_words)


@pages.post("/consent")
def consent(key: str) -> Response:
    guest, back = guest_of(key), url_for("guest.page" if "page" in request.args else "reception.guest", key=key)
    before = {purpose: (said := getattr(guest, purpose)) and said.given for purpose in PURPOSES}
    now = {purpose: ticked(purpose) for purpose in PURPOSES}
    if before["recognition"] and not now["recognition"]:  # the others rest on it, and the question must name them
        now = dict.fromkeys(PURPOSES, False)
    answers = {purpose: given for purpose, given in now.items() if given != before[purpose]}
    if not answers:
        return done("Their answers are as before.", back)
    if withdrawn := [purpose for purpose in answers if before[purpose]]:
        deleted = listed(_DELETED[purpose] for purpose in withdrawn)
        ask_first(f"Withdraw consent to {listed(withdrawn)}?", f"This deletes {deleted} for good.", "Withdraw")
    outcome = site().order(build(SetConsent, guest=key, **answers))
    if not withdrawn:
        return done("Their answers are recorded.", back)
    desk().enrolments.forget(key)
    return ordered("The withdrawal is recorded.", outcome.unconfirmed, back)


@pages.post("/export")
@only(MANAGERS)
def export(key: str) -> Response:
    holdings, left_out = gather_holdings(site(), guest=key)
    if left_out:
        question = f"Export without {listed(sorted(left_out))}?"
        ask_first(question, "The file will lack what is held there, which cannot be read now.", "Export the rest")
    zip_holdings(file := io.BytesIO(), holdings)
    file.seek(0)
    desk().trail.note(session().account.name, "Exported a guest's data.", key)
    return send_file(file, "application/zip", as_attachment=True, download_name="guest.zip")


@pages.post("/erase")
@only(MANAGERS)
def erase(key: str) -> Response:
    detail = "Their tickets, wristband, feet and history go from every door. Not even a backup brings them back."
    ask_first(f"Erase {guest_of(key).guest} for good?", detail, "Erase")
    outcome = site().order(Erase(guest=key))
    desk().feed.forget(key)
    if outcome.models:
        tell("The doors' model was trained on this guest. Ask your technician to train a new one.", "warn")
    return ordered("The guest is erased.", outcome.unconfirmed, url_for("reception.page"))
