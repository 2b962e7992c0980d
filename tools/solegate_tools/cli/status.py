import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app
from solegate_tools.display.machine import machine_facts
from solegate_tools.display.terminal import printable

if TYPE_CHECKING:
    from solegate.protocol.messages import Status
    from solegate_tools.client.unit import UnitClient

app = new_app()


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="As it is published, one unit a line.")] = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Show a unit's health, or from a desk that of every unit. Exits with 1 on a fault or a missing unit."""
    from solegate.protocol.commands import Status
    from solegate_tools.client.site import connect

    with connect(config, unit) as site:
        survey = site.survey(faulty_too=True)
        found = survey.ask(lambda each: each.ask(Status())) if survey.units else {}
        names = {} if as_json or not found else survey.ask(lambda each: _lookalikes_names(each, found[each.unit]))
    for name, each in found.items():
        print(each.model_dump_json() if as_json else "\n".join(map(printable, _lines(each, names.get(name, {})))))
    for name in sorted(survey.left_out):
        print(json.dumps({"state": "offline", "unit": name}) if as_json else f"{printable(name)}: offline")
    if survey.left_out or any(each.faults for each in found.values()):
        raise typer.Exit(1)


def _lookalikes_names(unit: "UnitClient", status: "Status") -> dict[str, str]:
    """Look up the names of the lookalikes in a status, which holds only keys because the broker retains it."""
    keys = {key for pair in status.lookalikes for key in (pair.guest_key, pair.other_key)}
    return {key: f"{guest.guest} ({key})" for key in keys if (guest := unit.guest(key))}


def _lines(status: "Status", names: Mapping[str, str]) -> Iterator[str]:
    yield f"{status.unit}: {status.state} {status.role}, Solegate {status.version}"
    yield f"  model    {status.model or 'none: wristbands only'}{' (simulated)' if status.simulated else ''}"
    yield f"  guests   {status.guests:,}"
    if status.inside:
        yield f"  inside   {', '.join(f'{people} in {zone}' for zone, people in status.inside.items())}"
    if mat := status.mat:
        first = "walk" if mat.lane else "stride"
        basis = "extrapolated" if mat.extrapolated else "measured"
        yield (
            f"  mat      of {mat.guests:,} guests with a pass, one {first} admits about {mat.admitted_percent:.0f}% "
            f"and up to {mat.stranger_percent:g}% of strangers ({basis})"
        )
    for pair in status.lookalikes:
        one, other = (names.get(key, key) for key in (pair.guest_key, pair.other_key))
        yield f"  alike    in {'strides' if pair.modality == 'mat' else 'soles'}: {one} and {other}"
    held = f"seq {status.first_seq} to {status.last_seq}" if status.last_seq >= status.first_seq else "empty"
    yield f"  journal  {held}, {status.last_seq - status.delivered_seq:,} undelivered"
    yield f"  working  {', '.join(part for part, works in status.working.items() if works) or 'nothing'}"
    if status.machine:
        yield f"  machine  {', '.join(f'{name} {value}' for name, value in machine_facts(status.machine).items())}"
    if status.missing:
        yield f"  missing  {', '.join(status.missing)}"
    yield from (f"  FAULT    {fault.cause}" for fault in status.faults)
    yield from (f"  warning  {warning}" for warning in status.warnings)
