from collections import defaultdict
from typing import Any

from solegate_tools.cli.common import INSTALLED, ConfigOption, GuestArgument, UnitOption, new_app
from solegate_tools.display.terminal import printable

app = new_app()
CONFIRM_S = 5


@app.command()
def erase(guest: GuestArgument, config: ConfigOption = INSTALLED, unit: UnitOption = None) -> None:
    """Erase a guest at every door. This cannot be undone, not even from a backup."""
    from solegate.protocol.commands import Erase
    from solegate_tools.client.unit import build, reach

    command = build(Erase, guest=guest)
    confirmed: dict[str, dict[str, list[str]]] = defaultdict(dict)  # by guest and unit: the models trained on them

    def hear(sender: str, event: dict[str, Any]) -> None:
        if event.get("type") == "erased":
            confirmed[event["detail"]["key"]][sender] = event["detail"]["models"]

    with reach(config, unit) as client:
        if desk := client.desk:
            desk.listen("event", hear)
        erased = client.ask(command)
        units = confirmed[erased.guest_key]
        units[client.unit] = erased.models
        if desk:
            desk.wait(lambda: units.keys() >= desk.online.keys(), CONFIRM_S)
    print(f"Erased {printable(guest)} (key {erased.guest_key}) at {', '.join(sorted(units))}.")
    if desk and (absent := desk.units.keys() - units.keys()):
        print(f"Not yet confirmed by {', '.join(sorted(absent))}. Each sends an `erased` event once it has caught up.")
    if not desk and client.config.site_key:
        print("The other units hear of it from this one while it is online. Each confirms with an `erased` event.")
    if models := sorted({model for some in units.values() for model in some}):
        print(f"Trained on this guest: model {printable(', '.join(models))}. Collect and train again to replace it.")
