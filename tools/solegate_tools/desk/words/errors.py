"""A refusal, for someone who has no command line: with the form's own labels, and with no key."""

import re

from solegate.errors import ErrorCode, SolegateError
from solegate.roster.record import KEY
from solegate_tools.client.errors import OutcomeUnknown, Unreachable

_BY_CODE: dict[str, str] = {
    ErrorCode.UNKNOWN_GUEST: "This guest is not there. They may have been erased.",
    ErrorCode.CUSTOMER_TAKEN: "Another guest has that customer number. Search for it to find them.",
    ErrorCode.ALREADY_ENROLLED: "These feet could not be added to those that the guest has. Enrol them afresh.",
}
_REWORDED = {
    r"wristband should match pattern .*?\$'\.": "A wristband's number has 4 to 32 letters and digits.",
    r"^(guest|name|text) (?=should|must)": "The name ",
    r"^customer (?=should|must)": "The customer number ",
    r"^url should match .*": "The address must begin with https://.",
    r"`(customer,name,[a-z,]+)`": r"“\1”",
    r"\b([Aa]|[Tt]he|[Nn]o|[Tt]heir) pass\b": r"\1 ticket",
    r"--from and --until": "the dates",
    r", with --until DATE or --until never": "",
    r"[Ss]ay --date-order dmy or --date-order mdy": "Choose the order of the dates",
    r"--date-order too": "the order of the dates too",
    r"say --replace-wristbands": "tick “Replace wristbands”",
    r"say --add\b": "tick “Keep earlier tickets”",
    r"(say|give) --door": "tick doors under “More options”",
    r"(Say |as in |in |or )--column( '([^']*)')?": r"\1“Columns” \3",
    r', or say valid_for = "unlimited"': "",
    r"valid_for, lasts or visits": "a validity, a length of time or a number of visits",
    r"\b(?:rules\.)?(ticket|zone|door)s\.([^.:]+?)\.([a-z_]+)\S*?(?=:? )": r"The \1 \2: “\3”",
    r"\b(ticket|zone|door)s\.(?=\S)": r"The \1 ",
    r"\b(valid|kept|closing|time)_(for|time|zone)\b": r"\1 \2",
}
_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z`])")


def plainly(problem: SolegateError | str) -> str:
    if isinstance(problem, OutcomeUnknown):
        return "The connection broke before the answer came. This may have been done: look before you try again."
    if isinstance(problem, Unreachable):
        cause = "The desk cannot reach the doors." if "broker" in str(problem) else str(problem)
        return f"{cause} Nothing was changed. Try again in a moment."
    if isinstance(problem, SolegateError) and problem.code in _BY_CODE:
        return _BY_CODE[problem.code]
    text = str(problem)
    for pattern, words in _REWORDED.items():
        text = re.sub(pattern, words, text)
    sentences = _SENTENCE_END.split(KEY.sub("another guest", text))
    text = " ".join([sentence for sentence in sentences if "`" not in sentence] or sentences)
    return text[:1].upper() + text[1:]
