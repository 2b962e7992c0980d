from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app
from solegate_tools.display.terminal import counted

app = new_app()


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `solegate backup`.")],
    passphrase: Annotated[str, typer.Option(envvar="SOLEGATE_PASSPHRASE", prompt=True, hide_input=True)],
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Merge a backup into the site's guests. Whatever is newer stays, and so does every erasure."""
    from solegate_tools.client.backup import restore_backup
    from solegate_tools.client.site import connect

    with connect(config, unit) as site:
        target, guests = site.at_any_unit(lambda client: (client.unit, restore_backup(file, passphrase, client)))
    print(f"Merged {counted(guests, 'guest')} into {target}.")
