from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app
from solegate_tools.display.terminal import printable

if TYPE_CHECKING:
    from solegate.protocol.messages import Progress
    from solegate.protocol.results import Enrolled
    from solegate_tools.client.unit import UnitClient

from solegate_tools.cli.options import DpiOption, warn

app = new_app()


@app.command()
def enrol(
    guest: Annotated[str | None, typer.Argument(metavar="GUEST", help="A new name, or a guest to add to.")] = None,
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="Recordings and scans.")] = None,
    scan: Annotated[bool, typer.Option("--scan", help="Live: take a scan, not strides.")] = False,
    training: Annotated[bool, typer.Option("--training", help="The guest also agrees to training.")] = False,
    existing: Annotated[
        bool | None, typer.Option("--add/--replace", help="What to do with the guest's earlier enrolment.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Live: give up after this long.")] = 120,
    cancel: Annotated[bool, typer.Option("--cancel", help="End the live enrolment that is under way.")] = False,
    dpi: DpiOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Enrol a guest from files, or with no files live at reception. You attest that they consent to recognition."""
    from solegate.protocol.commands import CancelEnrolment, Enrol
    from solegate_tools.client.enrol_files import read_enrol_files
    from solegate_tools.client.unit import build, reach, send

    if cancel:
        send(config, unit, CancelEnrolment(), "reception")
        return
    if guest is None or _is_capture(guest):
        raise SolegateError("Name the guest first: solegate enrol GUEST [FILE]...")
    how = {"live": "sole" if scan else "mat", "existing": {True: "add", False: "replace", None: None}[existing]}
    with reach(config, unit, "any" if files else "reception") as client:
        command = build(Enrol, guest=guest, operator=client.operator, training=training, timeout_s=timeout, **how)
        if files:
            found_files = read_enrol_files(files, client.config.geometry, dpi)
            warn([f"Skipped {problem}" for problem in found_files.problems])
            enrolled = client.ask(client.with_captures(command, found_files.parts))
            warn(
                [
                    f"Skipped {found_files.sources[s.modality][s.index]}: {s.reason.replace('_', ' ')}."
                    for s in enrolled.skipped
                ]
            )
        else:
            try:
                enrolled = client.ask(command, _show)
            except KeyboardInterrupt:
                client.ask(CancelEnrolment())
                raise SolegateError("The enrolment was cancelled. Nothing was kept.") from None
        _report(client, guest, enrolled)


def _is_capture(name: str) -> bool:
    """`enrol walks/*.wav`, with the name forgotten, must not make a guest."""
    with suppress(OSError):
        return bool(Path(name).suffix) and Path(name).is_file()
    return False


def _show(progress: "Progress") -> None:
    print(f"{progress.kept} of {progress.needed}  {printable(progress.note)}", flush=True)


def _report(client: "UnitClient", guest: str, enrolled: "Enrolled") -> None:
    nouns = {"mat": "stride", "sole": "scan"}
    held = " and ".join(
        f"{count} {nouns[modality]}{'s' * (count > 1)}" for modality, count in enrolled.captures.items()
    )
    print(f"Enrolled {printable(guest)}, with {held}.")
    for key in enrolled.similar:
        print(f"These feet are very like those of {printable(client.name_of(key))}. If it is one person, erase one.")
