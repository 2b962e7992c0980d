from enum import StrEnum
from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, new_app

app = new_app()
LINK_S = 120  # to walk to the controller's console


class Section(StrEnum):
    WRISTBAND = "wristband"
    EXIT_READER = "exit_reader"
    CONTROLLER = "controller"


@app.callback()
def osdp() -> None:
    """Look after OSDP readers and controllers."""


@app.command()
def key(
    section: Annotated[Section, typer.Argument(help="The section of the settings.")],
    enter: Annotated[bool, typer.Option("--enter", help="Ask for the key that the other end has already.")] = False,
    link: Annotated[bool, typer.Option("--link", help="Wait for the controller to set a key.")] = False,
    config: ConfigOption = INSTALLED,
) -> None:
    """Make a secure channel's key. A new reader is given it, and for a controller it is shown. Stop the unit first."""
    import secrets

    from solegate.config import load_config
    from solegate.door.osdp.keying import give_key_to_reader, take_key_from_controller
    from solegate.door.osdp.keys import KEY_BYTES, parse_key

    unit, part = load_config(config), section.value
    settings, keys = unit.osdp_lines.get(part), unit.osdp_keys
    if settings is None or not settings.secure:
        raise SolegateError(f"{config} has no [{part}] that speaks OSDP with a secure channel. Add it first.")
    if link and (enter or section != Section.CONTROLLER):
        raise SolegateError("--link is only for a controller, and goes without --enter.")
    if link:
        print(f"Have the controller link this reader within {LINK_S} s.", flush=True)
        take_key_from_controller(settings, lambda key: keys.add({part: key}), LINK_S)
    elif enter:
        key = parse_key(typer.prompt("Key", hide_input=True))
        if section != Section.CONTROLLER:
            give_key_to_reader(part, settings, key)
        keys.add({part: key})
    else:
        key = keys.read().get(part) or secrets.token_bytes(KEY_BYTES)
        keys.add({part: key})  # first, for a reader whose key is lost must be reset
        if section == Section.CONTROLLER:
            print(f"Type this key into the controller, for the reader at address {settings.address}: {key.hex()}")
        else:
            give_key_to_reader(part, settings, key)
    print(f"The key of [{part}] is in {keys.path}. Start the unit, and run `solegate doctor`.")
