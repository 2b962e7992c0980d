"""The sandbox's tickets and zones, and bringing its guests into being."""

from collections.abc import Iterable

from solegate.errors import ErrorCode, Refused
from solegate.packing import pack
from solegate.protocol import commands
from solegate.protocol.arguments import NamedPass
from solegate.recognition.recognisers import pack_soles
from solegate.roster.rules import SiteRules
from solegate.sole.soles import find_soles
from solegate_tools.client.time_zone import local_time_zone
from solegate_tools.client.unit import UnitClient
from solegate_tools.sandbox.people import REGULARS, Person
from solegate_tools.sandbox.spa import RECEPTION, Spa
from solegate_tools.simulator import traffic
from solegate_tools.simulator.doorway import Doorway
from solegate_tools.site.local_site import wait_for

TILL = "Till 1"  # the operator of what the sandbox sells
STRIDES = 12  # each on another mat, as a door would have learnt them from a few visits


def sandbox_rules() -> SiteRules:
    """The simulated spa's rules, in this computer's time zone, and open whenever someone wants to try it."""
    rules = traffic.RULES.to_fact()
    tickets = {
        "year": {"valid_for": "1 year", "zones": "spa"},
        "year, sauna": {"valid_for": "1 year", "zones": "sauna"},
    }
    rules["tickets"] |= tickets
    zones = {"spa": {"cap": 200}, "sauna": {"cap": 30}}
    return SiteRules.model_validate(rules | {"time_zone": local_time_zone() or "UTC", "zones": zones})


def open_for_business(spa: Spa) -> None:
    reception = spa.unit(RECEPTION).client
    wait_for("reception to know the doors", lambda: _set_rules(reception))
    for number, regular in enumerate(REGULARS, 1):
        person = Person(regular.name)
        key = welcome(spa, person, f"M-{number:03}", regular.tickets, regular.is_enrolled)
        if regular.groups:
            reception.ask(commands.SetGuest(guest=key, groups=regular.groups, operator=TILL))
        if regular.is_scanned:
            _enrol(reception, key, [], [pack_soles(find_soles(person.soles()))])


def welcome(spa: Spa, person: Person, customer: str, tickets: Iterable[str], enrols: bool) -> str:
    """Do at reception what a till and a receptionist would, and wait until the doors have it. Returns their key."""
    reception = spa.unit(RECEPTION).client
    passes = [NamedPass(id=str(number), ticket=ticket) for number, ticket in enumerate(tickets, 1)]
    sale = commands.SetGuest(
        customer=customer, name=person.name, wristband=person.wristband, passes=passes, operator=TILL
    )
    key = reception.ask(sale).guest_key
    if enrols:
        doorways = (Doorway(person.seed + number) for number in range(STRIDES))
        _enrol(reception, key, [doorway.stride(person.walker).to_bytes() for doorway in doorways], [])
    if spa.is_on("broker") and (entrance := spa.units.get("entrance")):
        wait_for("the entrance to hear", lambda: (at := entrance.client.guest(key)) and (at.strides or not enrols), 10)
    return key


def _enrol(reception: UnitClient, key: str, strides: list[bytes], scans: list[bytes]) -> None:
    command = commands.Enrol(guest=key, existing="replace", operator=TILL)
    reception.ask(reception.with_captures(command, [pack(strides), pack(scans)]))


def _set_rules(reception: UnitClient) -> bool:
    try:
        reception.ask(commands.SetRules(rules=sandbox_rules(), operator=TILL))
    except Refused as refusal:
        if refusal.code != ErrorCode.UNKNOWN_DOOR:
            raise
        return False
    return True
