"""What the subcommands share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.client.time_zone import use_time_zone
from solegate_tools.display.terminal import printable

if TYPE_CHECKING:
    from solegate_tools.client.orders import Outcome
    from solegate_tools.client.site import Wanted
    from solegate_tools.client.unit import UnitClient

INSTALLED = Path("/etc/solegate/unit.toml")

ConfigOption = Annotated[
    Path, typer.Option("--config", envvar="SOLEGATE_CONFIG", help="A unit's settings, or a desk's file.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="As one JSON object.")]
UnitOption = Annotated[str | None, typer.Option("--unit", help="The unit to ask, through the broker.")]


def new_app(summary: str | None = None) -> typer.Typer:
    return typer.Typer(help=summary, add_completion=False, rich_markup_mode=None)


def is_for_subcommand(context: typer.Context, unit: str | None) -> bool:
    """Whether a subcommand follows, which would not get the options that stand before it."""
    has_options = unit or context.get_parameter_source("config").name == "COMMANDLINE"  # type: ignore[union-attr]
    if context.invoked_subcommand and has_options:
        raise SolegateError(f"Put the options after `{context.invoked_subcommand}`.")
    return bool(context.invoked_subcommand)


@contextmanager
def reach_in_site_time(config: Path, unit: str | None, wanted: "Wanted" = "any") -> Iterator["UnitClient"]:
    """Reach a unit. From then on this process reads and shows times in the site's time zone, if it has one."""
    from solegate_tools.client.site import reach

    with reach(config, unit, wanted) as client:
        use_time_zone(client.site_time())
        yield client


def fail_if_left_out(left_out: Mapping[str, str]) -> None:
    """Name each unit that could not be read, and exit with 1 if there is any."""
    for unit, cause in sorted(left_out.items()):
        typer.echo(printable(f"Incomplete without {unit}: {cause}"), err=True)
    if left_out:
        raise typer.Exit(1)


def guest_of(outcome: "Outcome") -> str:
    from solegate_tools.display.guests import who_is

    return who_is(outcome.guest) if outcome.guest else outcome.guest_key


def at_units(outcome: "Outcome") -> str:
    return printable(f"at {', '.join(outcome.confirmed)}")


def fail_if_unconfirmed(outcome: "Outcome", again: str = "run this again") -> None:
    """Name the units that may lack an order, and exit with 1 if there are any."""
    if outcome.unconfirmed:
        raise SolegateError(
            f"Not yet confirmed by {printable(', '.join(outcome.unconfirmed))}. The order stands, and spreads to "
            f"units that come back. Check them with `solegate status` at a desk, then {again}."
        )
    if outcome.others_unknown:
        raise SolegateError(
            "Not yet confirmed by the rest of the site, which this unit cannot speak for. The order stands, and "
            f"spreads when it is in touch. To be sure, {again} at a desk."
        )
