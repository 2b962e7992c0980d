from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import new_app
from solegate_tools.cli.options import DpiOption, GeometryOption, ManifestArgument, MethodOption, geometry_of, warn

if TYPE_CHECKING:
    from solegate.models.calibration import Calibration

app = new_app()
GUEST_COUNTS = (50, 400, 2000, 5000)
USEFUL_SHARE = 0.5  # of guests admitted on a claim; under it, most would have to try again


@app.command()
def train(
    manifest: ManifestArgument,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model's folder. A model in it is replaced.")],
    method: MethodOption = "plda",
    dpi: DpiOption = None,
    config: GeometryOption = None,
) -> None:
    """Train a model from a manifest of recordings, scans or both."""
    from solegate.models.folder import ModelFolder, check_replaceable, write_model
    from solegate.recognition.recognisers import Recognisers
    from solegate_tools.dataset.cohort import read_samples, train_parts

    check_replaceable(out)
    samples = read_samples(manifest, geometry_of(config), dpi)
    warn([f"Skipped a file. {sample.problem}" for sample in samples if sample.problem])
    warn([warning for sample in samples for warning in sample.warnings])
    try:
        parts = train_parts(samples, method)
    except SolegateError as error:
        raise SolegateError(f"{manifest}: {error}") from None
    model = ModelFolder(out, write_model(out, parts), parts)
    print(f"Wrote model {model.version} to {out}.")
    for modality, part in parts.items():
        capture = f"stride ({method})" if modality == "mat" else "scan"
        print(f"\nOne {capture}, trained on {len(part.subjects)} people:")
        print("\n".join(_expectations(getattr(Recognisers(model), modality).calibration)))
    if model.simulated:
        print("\nSimulated feet set these thresholds. This model cannot open a door from real sensors.")


def _expectations(calibration: "Calibration") -> Iterator[str]:
    from solegate.access.risk import Risks

    risks = Risks()
    cases = {"with a claim": (risks.needed_with_claim(), f"{risks.impostor_percent:g}% of impostors")} | {
        f"among {guests:,} guests": (risks.needed_among(guests), f"{risks.stranger_percent:g}% of strangers")
        for guests in GUEST_COUNTS
    }
    for case, (rarity, risk) in cases.items():
        basis = "measured" if rarity <= calibration.measured_rarity else "extrapolated"
        yield f"  {case:<19} admits {calibration.share_admitted(rarity):4.0%} of guests and up to {risk} ({basis})"
    yield (
        f"  False accepts were measured down to 1 in {10**calibration.measured_rarity:,.0f} comparisons, "
        "on captures held out of training. Rarer ones are extrapolated."
    )
    if calibration.share_admitted(risks.needed_with_claim()) < USEFUL_SHARE:
        yield "  That turns away most guests. Train on more people, or on more captures of each."
