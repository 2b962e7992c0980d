from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import new_app
from solegate_tools.cli.options import GeometryOption, geometry_of

if TYPE_CHECKING:
    from solegate.mat.geometry import Geometry
    from solegate_tools.dataset.manifest import Row

app = new_app()
OutOption = Annotated[
    Path, typer.Option(metavar="FOLDER", help="A new or empty folder for the files and manifest.csv.")
]
DenserOption = Annotated[float, typer.Option(metavar="FACTOR", min=1, max=4, help="Put the sensors this much closer.")]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same files.")]


@app.command()
def simulate(
    out: OutOption,
    people: Annotated[int, typer.Option(min=1, max=100_000)] = 30,
    strides: Annotated[int, typer.Option(min=0, help="Recordings of each person, 1 MB each.")] = 10,
    scans: Annotated[int, typer.Option(min=0, help="Scans of each person's soles.")] = 0,
    dpi: Annotated[int, typer.Option(min=100, max=600, help="Of the scans.")] = 150,
    scene: Annotated[str, typer.Option(help="What crosses the mat: sandals, two_people, trolley, ...")] = "barefoot",
    lane: Annotated[bool, typer.Option("--lane", help="Record both pairs of a lane: two strides a file.")] = False,
    seed: SeedOption = 0,
    config: GeometryOption = None,
    denser: DenserOption = 1,
) -> None:
    """Write recordings and scans of invented people, and their manifest. All are marked as simulated."""
    from solegate.config import load_config
    from solegate_tools.simulator.odd import SCENES
    from solegate_tools.simulator.spa import Spa

    if scene not in SCENES:
        raise SolegateError(f"There is no scene {scene!r}. Choose from {', '.join(SCENES)}.")
    if not strides + scans:
        raise SolegateError("There is nothing to write. Ask for --strides or --scans.")
    check_empty(out)
    lane = lane or bool(config and (settings := load_config(config).mat) and settings.second_pair)
    finish(out, Spa(out, mat_of(config, denser), strides, scans, scene, dpi, lane).invent(people, seed))


def mat_of(config: Path | None, denser: float) -> "Geometry":
    try:
        return geometry_of(config) if denser == 1 else geometry_of(config).denser(denser)
    except ValueError:
        raise SolegateError(f"--denser {denser:g} needs over 32 columns or 44 rows. Use a smaller factor.") from None


def check_empty(out: Path) -> None:
    if out.exists() and any(out.iterdir()):
        raise SolegateError(f"{out} is not empty. Name a new folder.")


def finish(out: Path, rows: "list[Row]") -> None:
    from solegate_tools.dataset.manifest import write_manifest

    write_manifest(out / "manifest.csv", rows)
    print(f"Listed in {out / 'manifest.csv'}: files {len(rows):,}, people {len({row.subject for row in rows}):,}.")
