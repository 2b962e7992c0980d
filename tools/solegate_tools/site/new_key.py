"""Sending the site key to the units, so that nobody needs a shell on them."""

from pathlib import Path

from solegate.errors import SolegateError
from solegate.protocol.commands import SetSiteKey
from solegate_tools.client.site import connect
from solegate_tools.site.plan import Plan


def send_site_key(folder: Path) -> tuple[list[str], list[str]]:
    """Return the units that have it, and those that do not yet. It is an error if a unit that answers refuses it."""
    plan = Plan.read(folder)
    sender = next((member for member in plan.members if not member.is_unit), None)
    if sender is None:
        raise SolegateError("The site has no desk to send the key as. Add one, and restart the broker.")
    command, have_it = SetSiteKey(notice=plan.key_notice()), []
    with connect(folder / f"{sender.name}.toml") as site:
        for unit in site.survey().units:
            unit.ask(command)
            have_it.append(unit.unit)
    return have_it, [member.name for member in plan.members if member.is_unit and member.name not in have_it]
