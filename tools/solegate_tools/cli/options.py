"""What the commands that read recordings and scans share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from solegate_tools.display.terminal import printable

if TYPE_CHECKING:
    from solegate.mat.geometry import Geometry

ManifestArgument = Annotated[
    Path, typer.Argument(metavar="MANIFEST", help="A CSV file with the columns subject and path.")
]
DpiOption = Annotated[
    float | None, typer.Option(help="The scans' resolution, if their files have none or a wrong one.")
]
MethodOption = Annotated[
    Literal["plda", "svm"], typer.Option(help="For strides. With svm, only the manifest's subjects can be enrolled.")
]
GeometryOption = Annotated[
    Path | None, typer.Option("--config", help="A unit's settings, if its mat is not of the default geometry.")
]


def geometry_of(config: Path | None) -> "Geometry":
    from solegate.mat.geometry import Geometry

    if config is None:
        return Geometry()
    from solegate.config import load_config

    return load_config(config).geometry


def warn(problems: list[str], limit: int = 20) -> None:
    for problem in problems[:limit]:
        print(printable(problem), file=sys.stderr)
    if len(problems) > limit:
        print(f"... and {len(problems) - limit} more.", file=sys.stderr)
