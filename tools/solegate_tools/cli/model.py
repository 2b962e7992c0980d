"""`solegate model`: the model that the site's units run."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, fail_if_left_out, new_app
from solegate_tools.display.terminal import printable

if TYPE_CHECKING:
    from solegate.protocol.messages import GuestInfo
    from solegate_tools.client.models import Delivered

app = new_app("Improve, send, show or roll back the model of the whole site. Each exits with 1 if a unit is missing.")


@app.command()
def improve(
    strides: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="As for `collect`. By default ~/.local/state/solegate/SITE.")
    ] = None,
    base: Annotated[Path | None, typer.Option(metavar="MANIFEST", help="More people to train on.")] = None,
    now: Annotated[bool, typer.Option("--now", help="Even in the week after a rollback.")] = False,
    config: ConfigOption = INSTALLED,
) -> None:
    """Collect, train, compare with the running model on held-out people, and deliver the new one if it is better."""
    from solegate_tools.display.models import print_trials
    from solegate_tools.improve.nightly import improve as run

    night = run(config, strides or _default_folder(config), base, now)
    print_trials(night.candidate)
    part, reason = night.candidate.part, night.candidate.reason
    print(f"Trained a model on {len(part.subjects):,} people. {reason}" if part else f"No new model. {reason}")
    if night.withdrawn:
        cure = "Replace it with `solegate model send`, or run this again when there is a better one."
        typer.echo(f"The running model has learnt from {night.withdrawn} who withdrew or were erased. {cure}", err=True)
    if night.delivered:
        _report(night.delivered)
    fail_if_left_out(night.left_out)
    if night.withdrawn:
        raise typer.Exit(1)


@app.command()
def send(
    folder: Annotated[Path, typer.Argument(metavar="MODEL", help="A folder from `solegate train`.")],
    config: ConfigOption = INSTALLED,
) -> None:
    """Deliver a model without comparing it. A part that it lacks is kept from the running one."""
    from solegate.models.folder import keeping_other_parts, pack_model, pack_parts, read_model
    from solegate_tools.client.models import SiteModels
    from solegate_tools.client.site import connect

    model = read_model(folder)
    with connect(config) as site:
        models, guests = SiteModels(site), site.unit().guests()
        parts = keeping_other_parts(model.parts, models.fetch_running())
        delivered = models.send(pack_model(folder) if parts.keys() == model.parts.keys() else pack_parts(parts), "sent")
    _warn_of_cohort(delivered, guests)
    _report(delivered)


@app.command()
def rollback(
    anyway: Annotated[bool, typer.Option("--anyway", help="Even if only a missing unit may keep that model.")] = False,
    config: ConfigOption = INSTALLED,
) -> None:
    """Go back to the model that ran before the last delivery. `improve` then waits for a week."""
    from solegate_tools.client.models import SiteModels
    from solegate_tools.client.site import connect

    with connect(config) as site:
        guests, delivered = site.unit().guests(), SiteModels(site).roll_back(anyway)
    _warn_of_cohort(delivered, guests)
    _report(delivered)


@app.command()
def show(config: ConfigOption = INSTALLED) -> None:
    """Show which model each unit runs, and where it came from."""
    from solegate_tools.client.models import SiteModels
    from solegate_tools.client.site import connect
    from solegate_tools.display.models import print_states

    with connect(config) as site:
        models = SiteModels(site)
    print_states(models.states)
    fail_if_left_out(models.left_out)


def _default_folder(config: Path) -> Path:
    from solegate.config import load_config

    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(state, "solegate", load_config(config).site)


def _warn_of_cohort(delivered: "Delivered", guests: "list[GuestInfo]") -> None:
    from solegate_tools.client.models import count_without_consent

    if count := count_without_consent(delivered.subjects, guests):
        cure = "Replace it with `solegate model improve --now`."
        typer.echo(f"This model has learnt from {count} who withdrew or are no longer guests here. {cure}", err=True)


def _report(delivered: "Delivered") -> None:
    """Say which units run the model, and exit with 1 if any does not."""
    version = delivered.delivery.version
    if delivered.confirmed:
        model = f"Model {version}" if version else "The model of the settings or the release, if there is one,"
        print(printable(f"{model} runs at {', '.join(delivered.confirmed)}."))
    for unit, cause in sorted(delivered.unconfirmed.items()):
        typer.echo(printable(f"Not confirmed by {unit}: {cause}"), err=True)
    if delivered.unconfirmed:
        raise SolegateError(
            "A unit that comes back fetches the model from the others. Check with `solegate model show`."
            if delivered.confirmed
            else "No unit has confirmed the model."
        )
