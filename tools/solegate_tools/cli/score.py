from pathlib import Path
from typing import Annotated

import typer

from solegate_tools.cli.common import new_app
from solegate_tools.cli.options import DpiOption, warn

app = new_app()


@app.command()
def score(
    model: Annotated[Path, typer.Option(metavar="FOLDER", help="What `solegate train` wrote.")],
    enrol: Annotated[Path, typer.Option(metavar="MANIFEST", help="The guests and their files.")],
    probe: Annotated[Path, typer.Option(metavar="MANIFEST", help="The attempts. Their subjects may be empty.")],
    out: Annotated[Path, typer.Option(metavar="SCORES.csv", help="A row for every probe and guest.")],
    dpi: DpiOption = None,
) -> None:
    """Score every probe against every guest, and say whether the door would open at the default risks."""
    from solegate_tools.evaluation.score_files import score_files

    problems, summary = score_files(model, enrol, probe, out, dpi)
    warn(problems)
    print(summary)
