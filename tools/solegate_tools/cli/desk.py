from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from solegate_tools.cli.common import ConfigOption, is_for_subcommand, new_app
from solegate_tools.display.terminal import printable

app = new_app()
FILE = Path("site/desk.toml")
FolderOption = Annotated[
    Path | None, typer.Option("--dir", help="For its accounts. By default NAME-state, beside the desk's file.")
]


@app.callback(invoke_without_command=True)
def desk(
    context: typer.Context,
    config: ConfigOption = FILE,
    folder: FolderOption = None,
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs TLS.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8600,
    name: Annotated[list[str] | None, typer.Option(help="A name by which browsers reach it. Repeat it.")] = None,
    certificate: Annotated[Path | None, typer.Option(help="For TLS, in PEM.")] = None,
    key: Annotated[Path | None, typer.Option(help="The certificate's key, unless it is in that file.")] = None,
) -> None:
    """Serve the front desk to browsers, from a desk's file, until Ctrl-C."""
    if is_for_subcommand(context, None):
        return
    from solegate.config import load_config
    from solegate_tools.desk.app import create_app
    from solegate_tools.desk.desk import Desk
    from solegate_tools.desk.server import Listener, serving, stop_on_signals, wait_until_stopped

    listener = Listener(host, port, tuple(name or ()), certificate, key)
    front_desk = Desk(load_config(config), folder or _folder_beside(config))
    stop_on_signals()
    web_app = create_app(front_desk, listener.host_names)
    with suppress(KeyboardInterrupt), front_desk.running(), serving(web_app, listener) as address:
        print(f"The desk is at {address}", flush=True)
        if not front_desk.accounts.all():
            print(f"It has no account yet. Make the first at {address}/set-up/{front_desk.setup_token}", flush=True)
        wait_until_stopped()


@app.command()
def account(
    name: str,
    role: Annotated[Literal["receptionist", "manager", "technician"] | None, typer.Option()] = None,
    config: ConfigOption = FILE,
    folder: FolderOption = None,
) -> None:
    """Add an account, or give one a new password. It asks for the password."""
    from solegate.config import load_config
    from solegate.errors import SolegateError
    from solegate_tools.desk.accounts import Accounts, Role
    from solegate_tools.desk.database import DeskDatabase
    from solegate_tools.desk.trail import Trail

    load_config(config)  # so that a mistyped path makes no folder
    accounts = Accounts(database := DeskDatabase(folder or _folder_beside(config)))
    if (known := accounts.named(name)) is None and role is None:
        raise SolegateError(f"There is no account called {printable(name)}. To add one, give its --role.")
    password = typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    if known:
        accounts.set_password(name, password)
        accounts.set_role(name, Role(role or known.role))
    else:
        accounts.add(name, Role(str(role)), password)
    Trail(database).note("the command line", f"Set the password of {name}.")
    print(f"{printable(name)} can sign in with that password.")


def _folder_beside(config: Path) -> Path:
    return config.with_name(f"{config.stem}-state")
