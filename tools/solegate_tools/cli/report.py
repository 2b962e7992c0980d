from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, JsonOption, UnitOption, new_app

app = new_app()


@app.command()
def report(
    day: Annotated[str, typer.Argument(help="Such as 2027-03-01, today or yesterday.")] = "today",
    as_json: JsonOption = False,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """The figures of one day of the whole site, in the site's time."""
    from solegate_tools.client.arguments import day_meant
    from solegate_tools.client.site import connect
    from solegate_tools.client.visits import Visits
    from solegate_tools.display.report import print_report

    with connect(config, unit) as site:
        found = Visits(site).report(day_meant(day, site.unit().site_time()))
    if as_json:
        print(found.model_dump_json())
    else:
        print_report(found)
