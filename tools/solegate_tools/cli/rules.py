from pathlib import Path
from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, JsonOption, UnitOption, is_for_subcommand, new_app
from solegate_tools.display.terminal import printable

app = new_app()


@app.callback(invoke_without_command=True)
def rules(
    context: typer.Context, as_json: JsonOption = False, config: ConfigOption = INSTALLED, unit: UnitOption = None
) -> None:
    """Print the site's time zone, zones, doors and tickets, as a file that `rules set` takes."""
    if is_for_subcommand(context, unit):
        return
    from solegate_tools.client.rules_file import rules_as_toml
    from solegate_tools.client.site import connect
    from solegate_tools.client.visits import Visits

    with connect(config, unit) as site:
        shown = Visits(site).rules()
    if as_json:
        print(shown.model_dump_json())
        return
    if shown.rules is None:
        raise SolegateError("The site has no rules yet. Give it some with `solegate rules set FILE`.")
    if shown.is_in_conflict:
        print("# Set at units that were apart. These are the stricter of both. Check them, and set them again.")
    print(rules_as_toml(shown.rules), end="")
    if shown.ways_out:
        print(f"\n# Ways out, which open for everyone: {', '.join(shown.ways_out)}")
    _warn_of(shown.doors_without_zones)


@app.command("set")
def set_rules(
    file: Annotated[Path, typer.Argument(help="A TOML file. See docs/tickets.md.")],
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Replace the site's rules. Passes that were sold stay as they are. Exits with 1 unless every unit confirms."""
    from solegate.roster.layout import Layout
    from solegate_tools.cli.common import fail_if_unconfirmed
    from solegate_tools.client.orders import Outcome
    from solegate_tools.client.rules_file import read_rules_file
    from solegate_tools.client.site import connect
    from solegate_tools.client.visits import Visits

    new = read_rules_file(file)
    with connect(config, unit) as site:
        done = Visits(site).set_rules(new)
    print(printable(f"The rules hold at {', '.join(done.confirmed)}."))
    if ways_out := [door for door, join in Layout(new.doors).joins.items() if join.is_way_out]:
        print(f"Ways out, which open for everyone: {', '.join(ways_out)}.")
    _warn_of(done.doors_without_zones)
    fail_if_unconfirmed(Outcome(done.confirmed, done.unconfirmed))


def _warn_of(doors: list[str]) -> None:
    if doors:
        typer.echo(printable(f"These doors are not in the rules, and count nobody: {', '.join(doors)}."), err=True)
