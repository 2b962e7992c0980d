"""The pass of a row that names one of the site's tickets.

Its id comes from what the row says, so a change to the rules changes nothing that was sold. Its use is counted under
the ticket and the start, so a row with a new end does not fill the card up.
"""

import hashlib
from datetime import UTC, datetime
from typing import Any

from solegate.control.pass_terms import PassMaker
from solegate.protocol.arguments import PassTerms
from solegate.roster.passes import Pass

_PREFIX = "import-ticket-"


def sell(maker: PassMaker, ticket: str, from_s: float, **changes: object) -> Pass:
    """Make a pass on the ticket's terms from that time on. What the row gives replaces the ticket's own terms."""
    terms = PassTerms(ticket=ticket, valid_from=datetime.fromtimestamp(from_s, UTC))
    sold = maker.make(_PREFIX, terms, is_named=False)
    serial = sold.serial and _id_of(sold.ticket, from_s)
    fields: dict[str, Any] = changes | {"id": _id_of(sold.ticket, from_s, sorted(changes.items())), "serial": serial}
    return sold._replace(**fields)


def is_imported_ticket(held: Pass) -> bool:
    return held.id.startswith(_PREFIX)


def _id_of(*said: object) -> str:
    return _PREFIX + hashlib.blake2b(repr(said).encode(), digest_size=4).hexdigest()
