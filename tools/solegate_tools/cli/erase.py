from solegate_tools.cli.common import (
    INSTALLED,
    ConfigOption,
    UnitOption,
    at_units,
    fail_if_unconfirmed,
    guest_of,
    new_app,
)
from solegate_tools.cli.guest_options import (
    CustomerOption,
    GuestArgument,
    WearsOption,
    which_guest,
)
from solegate_tools.display.terminal import printable

app = new_app()


@app.command()
def erase(
    guest: GuestArgument = None,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Erase a guest at every door. This cannot be undone, not even from a backup.

    Exits with 1 unless every unit confirms.
    """
    from solegate.protocol.commands import Erase
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import connect

    command = build(Erase, **which_guest(guest, customer, wristband))
    with connect(config, unit) as site:
        outcome = site.order(command)
    print(f"Erased {guest_of(outcome)} {at_units(outcome)}.")
    if models := printable(", ".join(outcome.models)):
        print(f"Trained on this guest: model {models}. `solegate model improve` replaces it.")
    fail_if_unconfirmed(outcome, again=f"run `solegate erase {outcome.guest_key}`")
