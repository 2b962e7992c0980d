import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app
from solegate_tools.display.terminal import local_time, print_table

if TYPE_CHECKING:
    from solegate.protocol.results import Guest

app = new_app()
HEADER = ("guest", "strides", "scans", "wristband", "from", "until", "doors", "companions", "consents to", "key")


@app.command()
def guests(
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """List the guests."""
    from solegate.protocol.commands import Guests
    from solegate_tools.client.unit import reach

    with reach(config, unit) as client:
        everyone = [guest for _, page in client.pages(Guests) for guest in page.guests]
    everyone.sort(key=lambda guest: guest.guest.casefold())
    if as_json:
        sys.stdout.writelines(json.dumps(guest.model_dump()) + "\n" for guest in everyone)
    elif everyone:
        print_table(HEADER, map(_row, everyone))
    else:
        print("No guests yet. Add one with `solegate enrol` or `solegate wristband assign`.")


def _row(guest: "Guest") -> tuple[object, ...]:
    consents = {"recognition": guest.recognition, "training": guest.training}
    return (
        guest.guest,
        guest.strides,
        guest.scans,
        (guest.wristband or "") + " (blocked)" * guest.wristband_blocked,
        local_time(guest.valid_from),
        local_time(guest.valid_until),
        "all" if guest.doors is None else ",".join(guest.doors),
        guest.companions,
        ",".join(purpose for purpose, consent in consents.items() if consent and consent.given),
        guest.guest_key,
    )
