"""`solegate update`: the updater, for a technician and for systemd."""

import os
from pathlib import Path
from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate.update.arrivals import bundles_in, take_dropped
from solegate.update.installed import DROP_FOLDER, ROOT, installed_updater
from solegate.update.updater import Updater
from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app
from solegate_tools.display.terminal import printable

app = new_app("Install, inspect or roll back an update. All but `send` run on the unit.")
SHOWN_ENTRIES = 10


@app.command()
def status() -> None:
    """Show the releases on this unit, and how recent updates ended."""
    updater = _updater()
    releases = updater.releases
    roles = {
        "Current": releases.at("current"),
        "On trial": releases.at("trial"),
        "Rollback": releases.before(releases.at("healthy")),
    }
    for role, release in roles.items():
        parts = ", ".join(f"{kind} {part.version}" for kind, part in release.parts.items()) if release else ""
        print(f"{role:<10}{f'{release.version} ({parts})' if release else 'none'}")
    for entry in updater.history.entries()[-SHOWN_ENTRIES:]:
        print(f"{entry.time.astimezone():%F %R}  {entry.version} {entry.outcome.replace('_', ' ')}. {entry.detail}")


@app.command()
def install(
    path: Annotated[Path, typer.Argument(help="A bundle, or a folder of them.", exists=True, resolve_path=True)],
    force: Annotated[bool, typer.Option("--force", help="Even if it is older, or was rolled back here.")] = False,
) -> None:
    """Install beside the running release, switch to it, and go back unless it proves healthy."""
    updater = _updater_as_root()
    bundles = bundles_in(path) if path.is_dir() else [path]
    if not bundles:
        raise SolegateError(f"{path} holds no .bundle file. Put it at the top, not in a folder.")
    outcomes = [updater.install(bundle, force) for bundle in bundles]
    if not all(outcomes):
        raise typer.Exit(1)


@app.command()
def send(
    url: Annotated[str, typer.Argument(help="The bundle's HTTPS address.")],
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
    whole_site: Annotated[bool, typer.Option("--all", help="Every unit in turn, until one rolls back.")] = False,
    first: Annotated[
        str | None, typer.Option(help="With --all, which unit goes first. By default a reception.")
    ] = None,
) -> None:
    """Have a unit, or the whole site, download a bundle and install it."""
    from solegate.protocol.commands import Update
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import reach

    command = build(Update, url=url)
    if (whole_site and unit) or (first and not whole_site):
        raise SolegateError("Give --unit for one unit, or --all, with or without --first, for the whole site.")
    if whole_site:
        _roll_out(config, url, first)
        return
    with reach(config, unit, "named") as client:
        client.ask(command)
    print("The unit is downloading it. `solegate watch` shows how the update goes.")


def _roll_out(config: Path, url: str, first: str | None) -> None:
    from solegate_tools.client.rollout import Rollout
    from solegate_tools.client.site import connect

    rollout = Rollout(say=lambda line: print(printable(line), flush=True))
    with connect(config) as site:
        if site.config.unit:
            raise SolegateError("A unit cannot update the others. Give --config a desk's file.")
        survey = site.survey()
        try:
            rollout.run(survey, url, first)
        finally:
            print(printable(f"Updated: {', '.join(rollout.done) or 'no unit'}."))
            for unit, why in sorted(rollout.not_done.items()):
                print(printable(f"Not updated: {unit}. {why}"))
    if rollout.not_done:
        raise typer.Exit(1)


@app.command()
def rollback() -> None:
    """Go back to the release before this one. Guests and the journal stay as they are."""
    if not _updater_as_root().roll_back():
        raise typer.Exit(1)


@app.command()
def pending() -> None:
    """Undo an interrupted update, then install from the drop folder. systemd runs this."""
    updater = _updater_as_root()
    updater.recover()
    take_dropped(DROP_FOLDER, updater.install)


def _updater() -> Updater:
    if not ROOT.is_dir():
        raise SolegateError(f"{ROOT} does not exist, so this is not a unit. See docs/install.md.")
    return installed_updater(say=lambda line: print(line, flush=True))


def _updater_as_root() -> Updater:
    if os.geteuid():
        raise SolegateError("Only root can change the release. Run this with sudo.")
    os.umask(0o022)  # the service must be able to read what is unpacked
    return _updater()
