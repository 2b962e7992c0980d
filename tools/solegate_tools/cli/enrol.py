from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import INSTALLED, ConfigOption, UnitOption, new_app, reach_in_site_time
from solegate_tools.cli.guest_options import (
    CompanionsOption,
    CustomerOption,
    DoorOption,
    FromOption,
    LearningOption,
    LongerOption,
    NewOption,
    TicketOption,
    UntilOption,
    WearsOption,
    given,
    pass_terms,
    report_saved,
    who_has,
)
from solegate_tools.cli.options import DpiOption, warn
from solegate_tools.display.terminal import printable

if TYPE_CHECKING:
    from solegate.protocol.commands import Enrol
    from solegate.protocol.messages import Progress
    from solegate.protocol.results import Enrolled
    from solegate_tools.client.unit import UnitClient

app = new_app()


@app.command()
def enrol(
    guest: Annotated[str | None, typer.Argument(metavar="GUEST", help="A new name, or a guest to add to.")] = None,
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="Recordings and scans.")] = None,
    customer: CustomerOption = None,
    wristband: WearsOption = None,
    new: NewOption = False,
    scan: Annotated[bool, typer.Option("--scan", help="Live: take a scan, not strides.")] = False,
    learning: LearningOption = None,
    training: Annotated[bool, typer.Option("--training", help="The guest also agrees to training.")] = False,
    existing: Annotated[
        bool | None, typer.Option("--add/--replace", help="What to do with the guest's earlier enrolment.")
    ] = None,
    ticket: TicketOption = None,
    valid_from: FromOption = None,
    until: UntilOption = None,
    door: DoorOption = None,
    companions: CompanionsOption = None,
    longer: LongerOption = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Live: give up after this long.")] = 120,
    cancel: Annotated[bool, typer.Option("--cancel", help="End the live enrolment that is under way.")] = False,
    dpi: DpiOption = None,
    config: ConfigOption = INSTALLED,
    unit: UnitOption = None,
) -> None:
    """Enrol a guest from files, or with no files live at reception. You attest that they consent to recognition.

    A new consent covers learning too, unless you say --no-learning. With --ticket or --until they get a pass.
    """
    from solegate.protocol.commands import CancelEnrolment, Enrol
    from solegate_tools.client.arguments import build
    from solegate_tools.client.site import send

    if cancel:
        send(config, unit, CancelEnrolment(), "reception")
        return
    if guest and _is_capture(guest):
        files, guest = [Path(guest), *(files or ())], None
    if not (who := given(guest=guest, customer=customer, wristband=wristband)):
        raise SolegateError("Name the guest first: solegate enrol GUEST [FILE]...")
    how = given(
        new=new or None,
        learning=learning,
        live="sole" if scan else None,
        existing={True: "add", False: "replace", None: None}[existing],
    )
    with reach_in_site_time(config, unit, "any" if files else "reception") as client:
        how |= given(add_pass=pass_terms(valid_from, until, door, companions, longer, ticket) or None)
        command = build(Enrol, **who, **how, training=training, timeout_s=timeout)
        try:
            enrolled = _from_files(client, command, files, dpi) if files else client.ask(command, _show)
        except KeyboardInterrupt:
            if files:
                raise
            client.ask(CancelEnrolment())
            raise SolegateError("The enrolment was cancelled. Nothing was kept.") from None
        _report(client, enrolled)


def _from_files(client: "UnitClient", command: "Enrol", files: list[Path], dpi: float | None) -> "Enrolled":
    from solegate_tools.client.enrol_files import enrol_from_files  # a live enrolment needs none of its libraries

    return enrol_from_files(client, command, files, dpi, warn)


def _is_capture(name: str) -> bool:
    """Whether a word is a file. `enrol walks/*.wav`, with the name forgotten, must not make a guest."""
    with suppress(OSError):
        return bool(Path(name).suffix) and Path(name).is_file()
    return False


def _show(progress: "Progress") -> None:
    print(f"{progress.kept} of {progress.needed}  {printable(progress.note)}", flush=True)


def _report(client: "UnitClient", enrolled: "Enrolled") -> None:
    from solegate_tools.display.guests import is_to_be_asked

    nouns = {"mat": "stride", "sole": "scan"}
    held = (f"{count} {nouns[kind]}s" if count > 1 else f"1 {nouns[kind]}" for kind, count in enrolled.captures.items())
    print(f"Enrolled, with {' and '.join(held)}.")
    report_saved(client, enrolled)
    if (guest := client.guest(enrolled.guest_key)) and is_to_be_asked(guest):
        print("Ask whether doors may learn from their visits, and record it with `solegate consent --[no-]learning`.")
    for key in enrolled.similar:
        print(f"These feet are very like those of {who_has(client, key)}. If it is one person, erase one.")
