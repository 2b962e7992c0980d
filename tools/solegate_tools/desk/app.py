"""The web app: its pages, its guards, and what its templates can use."""

import secrets
from collections.abc import Collection
from contextlib import ExitStack

from flask import Flask, g
from jinja2 import StrictUndefined

from solegate_tools.desk import pictures, web
from solegate_tools.desk.desk import Desk
from solegate_tools.desk.errors import answer_errors
from solegate_tools.desk.guard import guard, may_use
from solegate_tools.desk.pages import (
    audit,
    conflicts,
    doors,
    enrolment,
    guest,
    imports,
    inside,
    live,
    metrics,
    passes,
    reception,
    report,
    rights,
    rules,
    sign_in,
    staff,
    units,
)
from solegate_tools.desk.words import errors, events, phrases, reasons
from solegate_tools.display import roll_call
from solegate_tools.display.guests import terms_of
from solegate_tools.display.machine import machine_facts
from solegate_tools.display.terminal import counted

MOST_FORM_BYTES = 64 << 10  # an import says otherwise
_PAGES = (
    *(sign_in, live, reception, enrolment, guest, passes, rights, doors),
    *(inside, report, rules, conflicts, imports, staff, audit, units, metrics),
)


def create_app(desk: Desk, host_names: Collection[str]) -> Flask:
    app = Flask(__package__)
    app.extensions["desk"] = desk
    app.config["MAX_CONTENT_LENGTH"] = MOST_FORM_BYTES
    app.jinja_options = {"undefined": StrictUndefined}
    app.jinja_env.globals.update(
        desk=desk,
        may_use=may_use,
        rules=web.rules,
        new_id=lambda size=4: secrets.token_hex(size),
        explain=reasons.explain,
        describe=events.describe,
        machine_facts=machine_facts,
        roll_call=roll_call,
        terms_of=terms_of,
    )
    app.jinja_env.filters.update(
        when=phrases.when,
        listed=phrases.listed,
        counted=counted,
        plainly=errors.plainly,
        picture=pictures.picture,
    )

    @app.before_request
    def begin() -> None:
        g.session, g.borrowed, g.changes = None, ExitStack(), desk.changes.count

    app.teardown_request(lambda _: g.pop("borrowed", ExitStack()).close())
    guard(app, host_names)
    answer_errors(app)
    for module in _PAGES:
        app.register_blueprint(module.pages)
    return app
