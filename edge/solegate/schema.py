"""The base of everything that people write and the unit checks: settings, commands, model cards."""

import difflib
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationError,
    ValidationInfo,
)
from pydantic_core import ErrorDetails

LABEL = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$"


class Strict(BaseModel):
    """Immutable, and an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def _from_settings_folder(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path)


SettingsPath = Annotated[Path, AfterValidator(_from_settings_folder)]
"""A path in a settings file. A relative one starts at that file's folder."""

Label = Annotated[str, StringConstraints(pattern=LABEL)]
"""The name of a site or a unit. It is one level of a topic, and safe in a file name."""

ANY_CASE = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)


def explain(error: ValidationError, model: type[BaseModel], noun: str) -> str:
    """The problems on one line. `noun` is what a key is called: "a setting"."""
    problems = error.errors(include_url=False, include_input=False)
    # A misspelt key is also a missing one, and saying both would confuse.
    meant = {_meant(problem, model) for problem in problems if problem["type"] == "extra_forbidden"}
    problems = [problem for problem in problems if problem["type"] != "missing" or _place(problem) not in meant]
    return " ".join(_sentence(problem, model, noun) for problem in problems[:8])


def _sentence(problem: ErrorDetails, model: type[BaseModel], noun: str) -> str:
    place, context = _place(problem), problem.get("ctx", {})
    if problem["type"] == "extra_forbidden":
        meant = _meant(problem, model)
        return f"{place} is not {noun}." + (f" Did you mean {meant}?" if meant else "")
    if problem["type"] == "missing":
        return f"{place} is missing."
    if context.get("pattern") == LABEL:
        return f"{place} must be up to 63 letters, digits, dots, dashes and underscores."
    message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ").removeprefix("String ")
    return f"{place} {message}.".lstrip()


def _place(problem: ErrorDetails) -> str:
    return ".".join(ascii(str(part)[:40])[1:-1] for part in problem["loc"] if part != "[key]")


def _meant(problem: ErrorDetails, model: type[BaseModel]) -> str | None:
    *sections, key = map(str, problem["loc"])
    is_named = False  # the next section is a name of the user's own
    for section in sections:
        if is_named:
            is_named = False
            continue
        annotation = field.annotation if (field := model.model_fields.get(section)) else None
        is_named = get_origin(annotation) is dict
        kinds: tuple[Any, ...] = (annotation, *get_args(annotation))
        model = next((kind for kind in kinds if hasattr(kind, "model_fields")), Strict)
    return next((".".join([*sections, near]) for near in difflib.get_close_matches(key[:40], model.model_fields)), None)
