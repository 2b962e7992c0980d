"""What a unit's sensors show while one watches: the prints of an enrolment, and the pressure on the mats."""

from collections.abc import Callable

from solegate.protocol.commands import Enrol, Pressure
from solegate.protocol.footprint import Footprint
from solegate.protocol.messages import Progress
from solegate.protocol.results import Enrolled
from solegate_tools.client.unit import UnitClient


def enrol_live(reception: UnitClient, command: Enrol, show: Callable[[Progress, list[Footprint]], object]) -> Enrolled:
    """Enrol a guest at a reception. `show` gets each step, with the prints of the strides kept so far."""
    command = command.model_copy(update={"prints": True})

    def on_progress(progress: Progress) -> None:
        parts = reception.transit.unwrap(command, progress.prints) if progress.prints else []
        show(progress, list(map(Footprint.from_bytes, parts)))

    return reception.ask(command, on_progress)


def pressure_on(unit: UnitClient) -> list[Footprint]:
    """The pressure on each pair of mats now."""
    command = Pressure()
    return list(map(Footprint.from_bytes, unit.transit.unwrap(command, unit.ask(command).sealed)))
