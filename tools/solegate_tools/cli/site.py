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
    port: Annotated[int | None, typer.Option(help="By default 8883, or the one in --host.")] = None,
    broker_dir: Annotated[Path, typer.Option(help="Where the broker's files will lie on its machine.")] = Path(
        "/var/lib/mosquitto/solegate"
    ),
    folder: FolderOption = FOLDER,
) -> None:
    """Write the site key, the certificates, Mosquitto's settings and ACL, and files for a desk and the server."""
    from solegate_tools.site.address import hosts_and_port
    from solegate_tools.site.folder import BROKER, write_site
    from solegate_tools.site.plan import Plan

    if folder.exists() and any(folder.iterdir()):
        raise SolegateError(f"{folder} is not empty. Name a new folder with --dir.")
    write_site(folder, Plan.new(site, *hosts_and_port(host, port), broker_dir))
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
    """Shut out a lost unit or desk. The units get the new site key through the broker, and no guest is lost."""
    from solegate_tools.site.folder import write_site
    from solegate_tools.site.plan import Plan

    plan = Plan.read(folder)
    has_new_key = plan.revoke(name)
    write_site(folder, plan)
    print(f"Revoked {name}. {_tell_broker(folder)}")
    if has_new_key:
        desks = ", ".join(member.name for member in plan.members if member.role == "desk")
        print(f"The site key has changed. Give each desk its new file: {desks or 'there is none'}.")
        try:
            send_key(folder)
        except SolegateError as error:
            typer.echo(f"{error} Then run `solegate site send-key`.", err=True)


@app.command()
def send_key(folder: FolderOption = FOLDER) -> None:
    """Send the site key to the units, through the broker. Those that are off get it from the others."""
    from solegate_tools.site.new_key import send_site_key

    have_it, lack_it = send_site_key(folder)
    print(f"These units have the site key: {', '.join(have_it)}.")
    if lack_it:
        print(f"These get it when they are back: {', '.join(lack_it)}.")


@app.command()
def refresh(folder: FolderOption = FOLDER) -> None:
    """Write the folder's files again, with this release's settings for the broker. No key changes."""
    from solegate_tools.site.folder import write_site
    from solegate_tools.site.plan import Plan

    write_site(folder, Plan.read(folder))
    print(f"Wrote {folder}. {_tell_broker(folder)}")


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
