from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, JsonOption, UnitOption, is_for_subcommand, new_app
from solegate_tools.cli.guest_options import CustomerOption, GuestArgument, WearsOption, which_guest, who_has
from solegate_tools.display.terminal import printable

app = new_app()


@app.callback(invoke_without_command=True)
def inside(
    context: typer.Context,
    out: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a page to print.")] = None,
    as_json: JsonOption = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """The roll call: who is inside, and how many. On a unit it needs no broker. The commands below correct it."""
    if is_for_subcommand(context, unit):
        return
    from solegate.files import write_atomically
    from solegate_tools.client.site import connect
    from solegate_tools.client.visits import Visits
    from solegate_tools.display.roll_call import print_roll_call
    from solegate_tools.display.roll_call_page import roll_call_page

    with connect(config, unit) as site:
        roll = Visits(site).roll_call()
    if out:
        write_atomically(out, roll_call_page(roll).encode(), mode=0o600)
        typer.echo(f"Wrote {out}.", err=as_json)
    if as_json:
        print(roll.model_dump_json())
    elif not out:
        print_roll_call(roll)


@app.command()
def count(zone: str, people: int, config: ConfigOption = INSTALLED, unit: UnitOption = None) -> None:
    """Say how many people are in a zone, without the zones within it. 0 also clears its names."""
    from solegate_tools.client.site import connect
    from solegate_tools.client.visits import Visits

    with connect(config, unit) as site:
        Visits(site).set_count(zone, people)
    print(printable(f"The count of {zone} is {people}."))


@app.command()
def place(
    zone: Annotated[str, typer.Option("--in", metavar="ZONE", help="A zone, or `outside` if they have left.")],
    guest: GuestArgument = None,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Say where a guest is."""
    from solegate_tools.client.site import connect
    from solegate_tools.client.visits import Visits

    with connect(config, unit) as site:
        key = Visits(site).place(zone, which_guest(guest, customer, wristband))
        print(f"{who_has(site.unit(), key)} is now placed: {printable(zone)}.")


@app.command()
def clear(config: ConfigOption = INSTALLED, unit: UnitOption = None) -> None:
    """Empty every zone now, as closing time does."""
    from solegate_tools.client.site import connect
    from solegate_tools.client.visits import Visits

    with connect(config, unit) as site:
        Visits(site).clear()
    print("Nobody is inside.")
