"""The errors that are meant for people."""

from enum import StrEnum


class ErrorCode(StrEnum):
    """Why a command was refused. Programs can rely on the code, whereas the sentence beside it may be reworded."""

    INVALID = "invalid"
    UNKNOWN_COMMAND = "unknown_command"
    ID_USED = "id_used"
    UNKNOWN_GUEST = "unknown_guest"
    AMBIGUOUS_GUEST = "ambiguous_guest"
    NAME_NOT_ENOUGH = "name_not_enough"
    CUSTOMER_TAKEN = "customer_taken"
    CHANGED_MEANWHILE = "changed_meanwhile"
    NO_WRISTBAND = "no_wristband"
    NO_PASS = "no_pass"
    INVALID_PASS = "invalid_pass"
    UNKNOWN_DOOR = "unknown_door"
    NO_RULES = "no_rules"
    INVALID_RULE = "invalid_rule"
    UNKNOWN_ZONE = "unknown_zone"
    UNKNOWN_GROUP = "unknown_group"
    UNKNOWN_TICKET = "unknown_ticket"
    NOT_ADMITTED = "not_admitted"
    POOR_CAPTURES = "poor_captures"
    ALREADY_ENROLLED = "already_enrolled"
    NOT_ENROLLED = "not_enrolled"
    CANCELLED = "cancelled"
    TIMED_OUT = "timed_out"
    BACKING_OFF = "backing_off"
    DOOR_CLOSED = "door_closed"
    WRONG_UNIT = "wrong_unit"
    NOT_RUNNING = "not_running"
    BUSY = "busy"
    LIMIT = "limit"
    SITE_KEY = "site_key"
    STORE_FAULT = "store_fault"
    INTERNAL = "internal"


class SolegateError(Exception):
    """Something that the user can put right. Its message is one line, with the cause and the cure."""

    code: str = ErrorCode.INVALID


class Refused(SolegateError):
    """A command that was not carried out, for a reason that has a code of its own."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


class PoorCapture(SolegateError):
    """A readable recording or scan that holds no usable foot. `reason` is the word that a verdict carries."""

    code = ErrorCode.POOR_CAPTURES

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[1])
