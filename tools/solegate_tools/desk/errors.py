"""Answering when something cannot be done. A form gets a few lines to show, and so keeps all that was typed."""

from flask import Flask, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from solegate.errors import ErrorCode, SolegateError
from solegate_tools.desk.web import NeedsConfirmation
from solegate_tools.desk.words.errors import plainly

_STATUSES: dict[str, int] = {ErrorCode.NOT_RUNNING: 503, ErrorCode.UNKNOWN_GUEST: 404}
_SENTENCES = {
    401: "You are signed out, so nothing was done. Sign in again in another tab, and then try once more here.",
    403: "Your role does not allow this. Ask a manager.",
    404: "There is no such page.",
    413: "That is too large. A file can have up to 4 MB.",
    500: "The desk failed on this. Look whether it took effect, and tell your technician.",
}


def is_from_script() -> bool:
    return "X-Desk" in request.headers


def answer_errors(app: Flask) -> None:
    @app.errorhandler(SolegateError)
    def refused(error: SolegateError) -> ResponseReturnValue:
        return _problem(plainly(error), _STATUSES.get(error.code, 422))

    @app.errorhandler(NeedsConfirmation)
    def ask(needed: NeedsConfirmation) -> ResponseReturnValue:
        if is_from_script():
            return render_template("parts/question.html", needed=needed), 409
        return _problem(f"{needed.question} The desk needs JavaScript to ask this.", 409)

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> ResponseReturnValue:
        status = error.code or 500
        if status == 401 and request.method == "GET" and not is_from_script():
            return redirect(url_for("sign_in.page", next=request.path if request.path != "/" else None))
        return _problem(_SENTENCES.get(status, str(error.description)), status)


def _problem(text: str, status: int) -> ResponseReturnValue:
    is_part = is_from_script() and request.method == "POST"
    return render_template("parts/problem.html" if is_part else "problem.html", text=text, status=status), status
