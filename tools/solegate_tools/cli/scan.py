from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app

app = new_app()


@app.command()
def scan(config: ConfigOption = INSTALLED, unit: UnitOption = None) -> None:
    """Start a door's scanner, as its button does."""
    from solegate.protocol.commands import Scan
    from solegate_tools.client.site import send

    send(config, unit, Scan(), "door")
    print("Scanning. `solegate watch` shows the verdict.")
