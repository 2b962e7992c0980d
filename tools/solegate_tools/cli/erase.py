from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app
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
    """Erase a guest at every door. This cannot be undone, not even from a backup."""
    from solegate.protocol.commands import Erase
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import connect
    from solegate_tools.display.guests import who_is

    who = which_guest(guest, customer, wristband)
    with connect(config, unit) as site:
        known = {each.guest_key: who_is(each) for each in site.unit().guests(**who)}
        erasure = site.erase(build(Erase, **who))
    print(f"Erased {known.get(erasure.key, erasure.key)} at {', '.join(erasure.confirmed)}.")
    if erasure.unconfirmed:
        absent = printable(", ".join(erasure.unconfirmed))
        print(f"Not yet confirmed by {absent}. Each sends an `erased` event once it has caught up.")
    elif erasure.unconfirmed is None:
        print("The other units hear of it from this one while it is online. Each confirms with an `erased` event.")
    if models := printable(", ".join(erasure.models)):
        print(f"Trained on this guest: model {models}. Collect and train again to replace it.")
