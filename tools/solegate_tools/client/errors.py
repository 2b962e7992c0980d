"""The ways in which a command gets no answer."""

from solegate.errors import ErrorCode, SolegateError

NOBODY = "No unit is online. Check their power and network."


class Unreachable(SolegateError):
    """The unit or the broker is away. Unless this is `OutcomeUnknown`, nothing was changed."""

    code = ErrorCode.NOT_RUNNING


class OutcomeUnknown(Unreachable):
    """A command that changes something was sent, and may or may not have been carried out."""


def unanswered(cause: str, reads_only: bool) -> Unreachable:
    """Make the error for a command that was sent and got no reply."""
    if reads_only:
        return Unreachable(f"{cause}. Check its power and network.")
    return OutcomeUnknown(f"{cause}, so the outcome is unknown. Look whether it took effect before you repeat it.")
