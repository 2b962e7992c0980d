import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import new_app

app = new_app("Set up a site, its broker and its members.")
FOLDER = Path("site")
FolderOption = Annotated[Path, typer.Option("--dir", help="The site's folder. Keep it secret, and keep a copy.")]


@app.command()
def init(
    site: Annotated[str, typer.Argument(help="The site's name in topics.")],
    host: Annotated[list[str], typer.Option(help="The broker's name or address. Repeat it if it has several.")],
    port: int = 8883,
    broker_dir: Annotated[Path, typer.Option(help="Where the broker's files will lie on its machine.")] = Path(
        "/var/lib/mosquitto/solegate"
    ),
    folder: FolderOption = FOLDER,
) -> None:
    """Write the site key, the certificates, Mosquitto's settings and ACL, and files for a desk and the server."""
    from solegate_tools.site.folder import BROKER, write_site
    from solegate_tools.site.plan import Plan

    if folder.exists() and any(folder.iterdir()):
        raise SolegateError(f"{folder} is not empty. Name a new folder with --dir.")
    write_site(folder, Plan.new(site, host, port, broker_dir))
    print(f"Wrote {folder}. Copy {folder / BROKER} to {broker_dir} on the broker's machine, owned by its user.")
    print(f"A desk uses --config {folder / 'desk.toml'}. Next: solegate site add-unit NAME")


@app.command()
def add_unit(name: str, role: Literal["door", "reception"] = "door", folder: FolderOption = FOLDER) -> None:
    """Write the one file that joins a unit to the site."""
    _add(folder, name, role)


@app.command()
def add_desk(name: str, role: Literal["desk", "server"] = "desk", folder: FolderOption = FOLDER) -> None:
    """Write a file for another operator. Consents are recorded in its name. A server's has no site key."""
    _add(folder, name, role)


@app.command()
def revoke(name: str, folder: FolderOption = FOLDER) -> None:
    """Shut out a lost unit or desk, and issue new files to the rest. No guest is lost."""
    from solegate_tools.site.folder import write_site
    from solegate_tools.site.plan import Plan

    plan = Plan.read(folder)
    has_new_key = plan.revoke(name)
    write_site(folder, plan)
    print(f"Revoked {name}. {_tell_broker(folder)}")
    if has_new_key:
        others = ", ".join(member.name for member in plan.members if member.role != "server")
        print(f"The site key has changed. Give each of these its new file: {others}.")


@app.command()
def asyncapi() -> None:
    """Print the MQTT interface as an AsyncAPI document."""
    from solegate_tools.site.asyncapi import document

    print(json.dumps(document(), indent=1))


def _add(folder: Path, name: str, role: Literal["door", "reception", "desk", "server"]) -> None:
    from solegate_tools.site.folder import write_site
    from solegate_tools.site.plan import Plan

    plan = Plan.read(folder)
    plan.add(name, role)
    write_site(folder, plan)
    print(f"Wrote {folder / name}.toml. {_tell_broker(folder)}")


def _tell_broker(folder: Path) -> str:
    return f"Copy the files in {folder / 'broker'} to the broker again, and restart it."
