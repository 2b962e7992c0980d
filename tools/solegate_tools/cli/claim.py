from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app
from solegate_tools.cli.guest_options import (
    CustomerOption,
    GuestArgument,
    WearsOption,
    which_guest,
    who_has,
)

app = new_app()


@app.command()
def claim(
    guest: GuestArgument = None,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Tell a door who is about to walk in. It then has to check only that one guest."""
    from solegate.protocol.commands import Claim
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import reach

    command = build(Claim, **which_guest(guest, customer, wristband))
    with reach(config, unit, "door") as client:
        print(f"Claimed for {who_has(client, client.ask(command).guest_key)}. Walk now.")
