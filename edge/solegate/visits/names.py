"""Finding the zone, the group or the ticket that a command means, whatever its case."""

from collections.abc import Collection

from solegate.errors import ErrorCode, Refused
from solegate.roster.roster import fold
from solegate.roster.rule_checks import unknown
from solegate.roster.rules import STAFF, SiteRules


def zone_meant(rules: SiteRules, name: str) -> str:
    return _meant("zone", name, rules.zones, ErrorCode.UNKNOWN_ZONE)


def group_meant(rules: SiteRules, name: str) -> str:
    return _meant("group", name, {STAFF, *rules.groups}, ErrorCode.UNKNOWN_GROUP)


def ticket_meant(rules: SiteRules, name: str) -> str:
    return _meant("ticket", name, rules.tickets, ErrorCode.UNKNOWN_TICKET)


def _meant(noun: str, name: str, known: Collection[str], code: ErrorCode) -> str:
    alike = [name] if name in known else [each for each in known if fold(each) == fold(name)]
    if len(alike) != 1:
        raise Refused(code, f"{unknown(noun, name, known)} See `solegate rules`.")
    return alike[0]
