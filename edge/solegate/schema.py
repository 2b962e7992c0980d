"""The base of everything that people write and the unit checks: settings, commands, model cards."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Strict(BaseModel):
    """Immutable, and an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def _from_settings_folder(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path)


SettingsPath = Annotated[Path, AfterValidator(_from_settings_folder)]
"""A path in a settings file. A relative one starts at that file's folder."""
