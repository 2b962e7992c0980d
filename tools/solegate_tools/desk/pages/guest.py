"""A guest's page, and the changes to who they are and what they wear."""

from datetime import UTC, datetime

from flask import abort, render_template, request
from werkzeug import Response

from solegate.protocol import commands
from solegate.protocol.lookups import Standing
from solegate.protocol.messages import GuestInfo
from solegate.roster.record import KEY
from solegate.roster.rules import STAFF
from solegate_tools.client.arguments import build
from solegate_tools.client.history import latest
from solegate_tools.client.visits import Visits
from solegate_tools.desk.guard import FRONT_DESK, MANAGERS, Pages, only
from solegate_tools.desk.paging import older_link, place_asked
from solegate_tools.desk.web import ask_first, done, ordered, reception, session, site, ticked, typed

pages = Pages("guest", FRONT_DESK, url_prefix="/guests/<key>")
HISTORY_ROWS = 40


@pages.url_value_preprocessor
def require_key(_endpoint: str | None, values: dict[str, str] | None) -> None:
    """Refuse an address that does not give a guest's key, because a unit would take anything else for a name."""
    if values and "key" in values and not KEY.fullmatch(values["key"]):
        abort(404)


def standing_of(key: str) -> Standing:
    require_key(None, {"key": key})
    return site().unit().ask(commands.Check(guest=key))


def guest_of(key: str) -> GuestInfo:
    return standing_of(key).guest


def ask_before_taking(wristband: str, for_key: str | None = None) -> None:
    """Ask before handing on a wristband that is blocked, or that its present wearer can still use."""
    if wristband.isalpha():  # the next guest's name, typed while the field waited for a wristband
        ask_first(f"Is {wristband} a wristband's number?", "To find a guest, use the search box.", "It is a wristband")
    for wearer in site().unit().guests(wristband=wristband):
        ends = [each.valid_until for each in wearer.passes]
        if wearer.wristband_blocked:
            ask_first("Put a blocked wristband back in use?", f"It was blocked for {wearer.guest}.", "Use it again")
        elif wearer.guest_key != for_key and any(
            not end or datetime.fromisoformat(end) > datetime.now(UTC) for end in ends
        ):
            ask_first(f"Take this wristband from {wearer.guest}?", "Their ticket has not ended.", "Take it")


@pages.get("")
def page(key: str) -> str:
    standing, history = standing_of(key), latest(site().survey(), HISTORY_ROWS, place_asked(), guest=key)
    return render_template(
        "guest.html", standing=standing, history=history, older=older_link(history), reception=reception()
    )


@pages.post("/details")
def details(key: str) -> Response:
    groups = request.form.getlist("groups")
    if session().account.role not in MANAGERS and (STAFF in groups) != (STAFF in guest_of(key).groups):
        abort(403)
    fields = {"name": typed("name"), "customer": typed("customer") or None}
    site().unit().ask(build(commands.SetGuest, guest=key, **fields, groups=groups))
    return done("Their details are saved.")


@pages.post("/wristband")
def give_wristband(key: str) -> Response:
    command, guest = build(commands.AssignWristband, guest=key, wristband=typed("wristband")), guest_of(key)
    ask_before_taking(command.wristband, key)
    if guest.wristband not in (None, command.wristband) and not guest.wristband_blocked:
        ask_first("Replace their wristband?", f"{guest.wristband} will no longer open anything.", "Replace it")
    site().unit().ask(command)
    return done(f"Wristband {command.wristband} is theirs.")


@pages.post("/wristband/return")
def take_wristband(key: str) -> Response:
    site().unit().ask(commands.SetGuest(guest=key, wristband=None))
    return done("The wristband is taken back.")


@pages.post("/wristband/block")
def block_wristband(key: str) -> Response:
    return ordered("The wristband is blocked.", site().order(commands.BlockWristband(guest=key)).unconfirmed)


@pages.post("/place")
def place(key: str) -> Response:
    Visits(site()).place(typed("zone"), {"guest": key})
    return done(f"They are now counted as: {typed('zone')}.")


@pages.post("/suspension")
@only(MANAGERS)
def suspend(key: str) -> Response:
    outcome = Visits(site()).suspend({"guest": key}, ticked("on"))
    return ordered("The guest is suspended." if ticked("on") else "The suspension has ended.", outcome.unconfirmed)
