"""What goes into a bundle. Each part is checked here, where a mistake costs least."""

from pathlib import Path

from solegate.mat.bridge.uf2 import read_firmware
from solegate.models.folder import CARD, check_test_cases, read_model
from solegate.update.bundle import UF2, Kind
from solegate_tools.release.pack import Archive, pack
from solegate_tools.release.program import Target, pack_libraries, pack_program


def gather(checkout: Path | None, model: Path | None, firmware: Path | None, target: Target) -> dict[Kind, Archive]:
    archives: dict[Kind, Archive] = {}
    if firmware:
        read_firmware(firmware)
        archives["firmware"] = pack({UF2: firmware})
    if model:
        check_test_cases(model)
        names = [CARD, *(name for part in read_model(model).parts.values() for name in part.files)]
        archives["model"] = pack({name: model / name for name in names})
    if checkout:
        archives["program"] = pack_program(checkout, target)
        archives["libraries"] = pack_libraries(checkout, target)
    return archives
