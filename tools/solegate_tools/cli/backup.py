from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app
from solegate_tools.display.terminal import counted

app = new_app()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="Where to write it.")],
    passphrase: Annotated[
        str, typer.Option(envvar="SOLEGATE_PASSPHRASE", prompt=True, hide_input=True, confirmation_prompt=True)
    ],
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Write the site's guests to a file, encrypted with a passphrase."""
    from solegate_tools.client.backup import write_backup
    from solegate_tools.client.site import connect

    with connect(config, unit) as site:
        source, guests = site.at_any_unit(lambda client: (client.unit, write_backup(file, passphrase, client)))
    print(f"Wrote {counted(guests, 'guest')} from {source} to {file}.")
