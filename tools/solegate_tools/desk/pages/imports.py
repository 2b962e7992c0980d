"""Importing guests from a CSV file. The browser keeps the file between the check and the import, and we keep none."""

from flask import render_template, request

from solegate.errors import SolegateError
from solegate.protocol.commands import ImportGuests
from solegate.protocol.imports import MOST_BYTES, Imported
from solegate.protocol.messages import Progress
from solegate.table import text_of
from solegate_tools.client.arguments import build
from solegate_tools.client.time_zone import local_time_zone
from solegate_tools.desk.guard import MANAGERS, Pages
from solegate_tools.desk.web import ask_first, desk, filled_in, rules, site, ticked, typed

pages = Pages("imports", MANAGERS, url_prefix="/import")
_FORM_BYTES = 64 << 10


@pages.get("")
def page() -> str:
    return render_template("import.html")


@pages.post("")
def run() -> str:
    request.max_content_length = MOST_BYTES + _FORM_BYTES
    if not (file := request.files.get("file")):
        raise SolegateError("Choose a file first.")
    command = build(
        ImportGuests,
        csv=text_of(file.stream, "The file", MOST_BYTES),
        dry_run=not ticked("for_real"),
        time_zone=in_force.time_zone if (in_force := rules().rules) else local_time_zone(),
        columns=_columns(),
        doors=request.form.getlist("doors") or None,
        add=ticked("add"),
        replace_wristbands=ticked("replace_wristbands"),
        **filled_in("date_order"),
    )
    if not command.dry_run:
        ask_first(f"Import {file.filename}?", "It changes guests and their tickets, and cannot be undone.", "Import")
    return render_template("parts/imported.html", report=_send(command))


def _columns() -> dict[str, str]:
    lines = [line.strip() for line in typed("columns").splitlines() if line.strip()]
    if not all("=" in line for line in lines):
        raise SolegateError("Under “Columns”, write each heading with its meaning, such as Account=customer.")
    return {heading.strip(): meaning for heading, _, meaning in (line.rpartition("=") for line in lines)}


def _send(command: ImportGuests) -> Imported:
    def show(progress: Progress | None) -> None:
        desk().importing = progress
        desk().changes.send("import")

    try:
        return site().unit().ask(command, show)
    finally:
        show(None)
