"""The recipe: a file's stages, and then its comparison with a guest."""

from dataclasses import dataclass
from pathlib import Path

from solegate.access.risk import Risks
from solegate.config import load_config
from solegate.errors import SolegateError
from solegate.mat.geometry import Geometry
from solegate.models.folder import read_model
from solegate.recognition.delivered import running_folder
from solegate.recognition.recognisers import Recognisers
from solegate_tools.dataset.captures import is_scan
from solegate_tools.explain.guest import guest_of_manifest, guest_of_unit
from solegate_tools.explain.match import compare
from solegate_tools.explain.sheet import Story
from solegate_tools.explain.stride import explain_stride


@dataclass(frozen=True)
class Request:
    file: Path
    crossing: int = 1  # or page
    dpi: float | None = None
    against: str | None = None
    config: Path | None = None
    model: Path | None = None  # in place of the unit's
    enrol: Path | None = None  # a manifest, in place of the unit's guests


def tell(request: Request) -> Story:
    config = load_config(request.config) if request.config else None
    model = request.model or (running_folder(config) if config and request.against else None)
    recognisers = Recognisers(read_model(model)) if model else None
    geometry = config.geometry if config else recognisers.geometry if recognisers else Geometry()
    if request.against is None:
        return _stages(request, geometry)
    if recognisers and request.enrol:
        guest = guest_of_manifest(request.against, request.enrol, geometry, request.dpi)
    elif recognisers and request.config:
        guest = guest_of_unit(request.against, request.config)
    elif config:
        raise SolegateError(f"--against needs a model, and {request.config} names none. Add --model.")
    else:
        raise SolegateError("--against needs a model and the guest. Give a unit's --config, or --model and --enrol.")
    return compare(_stages(request, geometry), guest, recognisers, config.risk if config else Risks())


def _stages(request: Request, geometry: Geometry) -> Story:
    if not is_scan(request.file):
        return explain_stride(request.file, geometry, request.crossing)
    from solegate_tools.explain.sole import explain_scan

    return explain_scan(request.file, request.dpi, request.crossing)
