from solegate_tools.cli.common import INSTALLED, ConfigOption, GuestArgument, UnitOption, new_app

app = new_app()


@app.command()
def claim(guest: GuestArgument, config: ConfigOption = INSTALLED, unit: UnitOption = None) -> None:
    """Tell a door who is about to walk in. It then has to check only that one guest."""
    from solegate.protocol.commands import Claim
    from solegate_tools.client.unit import build, send

    send(config, unit, build(Claim, guest=guest), "door")
    print("Claimed. Walk now.")
