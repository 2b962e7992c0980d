"""Changes that were made at units which could not hear each other, and wait for a person."""

from flask import render_template
from werkzeug import Response

from solegate.protocol.commands import Search
from solegate_tools.client.conflicts import keep_as_it_is, settlement
from solegate_tools.desk.guard import MANAGERS, Pages
from solegate_tools.desk.pages.guest import guest_of
from solegate_tools.desk.web import done, ordered, rules, site, typed

pages = Pages("conflicts", MANAGERS, url_prefix="/conflicts")


@pages.get("")
def page() -> str:
    found = site().unit().ask(Search(in_conflict=True, most=50))
    return render_template("conflicts.html", found=found, in_force=rules(), settlement=settlement)


@pages.post("/<key>")
def keep(key: str) -> Response:
    outcome = keep_as_it_is(site(), guest_of(key), typed("fact"))
    return ordered("It is settled.", outcome.unconfirmed) if outcome else done("It is settled.")
