from pathlib import Path
from typing import Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import new_app
from solegate_tools.cli.options import DpiOption
from solegate_tools.display.terminal import printable

app = new_app()


@app.command()
def explain(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recording or a scan.")],
    out: Annotated[Path | None, typer.Option(metavar="PNG", help="By default NAME-explained.png, here.")] = None,
    against: Annotated[str | None, typer.Option(metavar="GUEST", help="Show why it matches them, or not.")] = None,
    config: Annotated[
        Path | None, typer.Option(envvar="SOLEGATE_CONFIG", help="The unit whose mat, model and guests to use.")
    ] = None,
    model: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Use this model, not the unit's.")] = None,
    enrol: Annotated[Path | None, typer.Option(metavar="MANIFEST", help="Find the guest here, not in a unit.")] = None,
    crossing: Annotated[
        int, typer.Option("--crossing", "--page", min=1, help="Which crossing of a recording, or page of a scan.")
    ] = 1,
    dpi: DpiOption = None,
) -> None:
    """Draw every stage of a stride or a scan, as far as it gets. The picture is biometric data: keep it as such."""
    from solegate.files import write_atomically
    from solegate_tools.explain.explain import Request, tell
    from solegate_tools.explain.sheet import render

    out = out or Path(f"{file.stem}-explained.png")
    if out.suffix.lower() != ".png" or out.resolve() == file.resolve() or not out.parent.is_dir():
        raise SolegateError(f"Cannot write to {out}. Give --out a new .png file in a folder that exists.")
    story = tell(Request(file, crossing, dpi, against, config, model, enrol))
    write_atomically(out, render(story), mode=0o600)
    print(*map(printable, [*story.headline.splitlines(), f"Wrote {out}."]), sep="\n")
