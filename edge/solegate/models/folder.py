"""The model folder: `model.json`, and the files that it lists by hash. It holds a mat part, a sole part or both."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, StringConstraints, ValidationError

from solegate.errors import SolegateError
from solegate.evidence import Modality
from solegate.files import sync_folder, write_atomically
from solegate.models.session import Graph
from solegate.packing import pack, unpack

FORMAT = 2  # from 2 on, a mat part may state how it measures steps
CARD = "model.json"

FileName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]


@dataclass(frozen=True)
class Part:
    """What training yields for one modality."""

    details: Mapping[str, Any]  # JSON: the method, geometry, calibration and so on
    files: Mapping[str, bytes]  # names start with the modality
    subjects: tuple[str, ...]  # everyone it was trained on
    simulated: bool  # its thresholds come from invented feet

    @property
    def digest(self) -> str:
        """A hash of the part's files. It changes whenever the templates that this part makes could."""
        return hashlib.sha256(b"".join(self.files[name] for name in sorted(self.files))).hexdigest()[:16]


class _PartCard(BaseModel):
    details: dict[str, Any]
    subjects: tuple[str, ...]
    simulated: bool
    sha256: dict[FileName, str]
    test_answers: dict[FileName, list[float]]


class _Format(BaseModel):
    format: int
    oldest_reader: int


class _Card(_Format):
    version: str
    parts: dict[Modality, _PartCard]

    @property
    def sha256(self) -> dict[str, str]:
        return {name: digest for part in self.parts.values() for name, digest in part.sha256.items()}

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode()


class ModelLabel(NamedTuple):
    version: str
    subjects: set[str]


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    version: str
    parts: Mapping[Modality, Part]

    @property
    def simulated(self) -> bool:
        return any(part.simulated for part in self.parts.values())


def read_model(folder: Path) -> ModelFolder:
    card = _read_card(folder)
    return _model(folder, card, _read_files(folder, card.sha256))


def read_package(package: bytes, origin: Path) -> ModelFolder:
    """Read a packed model without writing it to a disk. `origin` names it in errors."""
    card, _, files = _unpacked(package, origin)
    return _model(origin, card, _checked(origin, files, card.sha256))


def keeping_other_parts(parts: Mapping[Modality, Part], models: Iterable[ModelFolder]) -> dict[Modality, Part]:
    """Add to some parts those of other modalities that these models have. No simulated part joins real ones."""
    is_real = not any(part.simulated for part in parts.values())
    others = [(modality, part) for model in models for modality, part in model.parts.items()]
    return {modality: part for modality, part in others if not (is_real and part.simulated)} | dict(parts)


def read_label(folder: Path) -> ModelLabel:
    """Read what the card says of a model, without its files."""
    card = _read_card(folder)
    return ModelLabel(card.version, {subject for part in card.parts.values() for subject in part.subjects})


def pack_model(folder: Path) -> bytes:
    """The model as one string of bytes: its card, and then its files in the card's order."""
    return _packed(folder, _card_text(folder))


def pack_parts(parts: Mapping[Modality, Part]) -> bytes:
    """What `pack_model` would give for a new model of these parts."""
    return pack([_new_card(parts).to_bytes(), *(file for part in parts.values() for file in part.files.values())])


def unpack_model(package: bytes, folder: Path) -> None:
    """Write a packed model into a folder that only its owner can read. `read_model` then checks the hashes."""
    _, text, files = _unpacked(package, folder)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    for name, content in files.items():
        write_atomically(folder / name, content)
    write_atomically(folder / CARD, text)
    sync_folder(folder.parent)


def check_test_cases(folder: Path) -> None:
    """Raise unless every graph answers here as it did where it was trained."""
    for part in _read_card(folder).parts.values():
        for name, answer in _test_answers(_read_files(folder, part.sha256)).items():
            expected = part.test_answers[name]
            if not np.allclose(answer, expected, rtol=0, atol=1e-3 * (1 + np.abs(expected).max())):
                raise SolegateError(f"{folder / name} answers its test case wrongly on this machine.")


def check_replaceable(folder: Path) -> None:
    if folder.exists() and not (folder / CARD).exists() and (folder.is_file() or any(folder.iterdir())):
        raise SolegateError(f"{folder} exists and is not a model. Name a new or empty folder.")


def write_model(folder: Path, parts: Mapping[Modality, Part]) -> str:
    """Replace the folder's model as a whole, and return the new version."""
    check_replaceable(folder)
    card, replaced = _new_card(parts), _files_of_model(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for part in parts.values():
        for name, content in part.files.items():
            write_atomically(folder / name, content)
    write_atomically(folder / CARD, card.to_bytes())
    for name in replaced - card.sha256.keys():  # they are personal data of the earlier cohort
        (folder / name).unlink(missing_ok=True)
    return card.version


def _files_of_model(folder: Path) -> set[str]:
    """The files that the folder's card names. There are none if the card is missing or cannot be read."""
    try:
        return set(_read_card(folder).sha256)
    except SolegateError:
        return set()


def _new_card(parts: Mapping[Modality, Part]) -> _Card:
    cards = {
        modality: _PartCard(
            details=dict(part.details),
            subjects=part.subjects,
            simulated=part.simulated,
            sha256={name: hashlib.sha256(content).hexdigest() for name, content in part.files.items()},
            test_answers=_test_answers(part.files),
        )
        for modality, part in parts.items()
    }
    content_hash = hashlib.sha256("".join(card.model_dump_json() for card in cards.values()).encode()).hexdigest()
    version = f"{datetime.now(UTC):%Y%m%d}-{content_hash[:8]}"
    oldest_reader = 2 if any("features" in part.details for part in parts.values()) else 1
    return _Card(format=FORMAT, oldest_reader=oldest_reader, version=version, parts=cards)


def _model(path: Path, card: _Card, files: Mapping[str, bytes]) -> ModelFolder:
    parts = {
        modality: Part(part.details, {name: files[name] for name in part.sha256}, part.subjects, part.simulated)
        for modality, part in card.parts.items()
    }
    return ModelFolder(path, card.version, parts)


def _unpacked(package: bytes, path: Path) -> tuple[_Card, bytes, dict[str, bytes]]:
    """A packed model's card, the card's text, and the files."""
    text, *contents = unpack(package) or [b""]
    card = _parse_card(path, text)
    return card, text, dict(zip(card.sha256, contents, strict=False))


@lru_cache(maxsize=1)  # a model is asked for a piece at a time
def _packed(folder: Path, card_text: bytes) -> bytes:
    return pack([card_text, *_read_files(folder, _parse_card(folder, card_text).sha256).values()])


def _read_card(folder: Path) -> _Card:
    return _parse_card(folder, _card_text(folder))


def _card_text(folder: Path) -> bytes:
    try:
        return (folder / CARD).read_bytes()
    except OSError as error:
        raise SolegateError(f"{folder / CARD}: {error.strerror}. Make a model with `solegate train`.") from None


def _parse_card(folder: Path, text: bytes) -> _Card:
    try:
        if _Format.model_validate_json(text).oldest_reader > FORMAT:
            raise SolegateError(f"{folder} is a model for a newer Solegate. Update the program first.")
        return _Card.model_validate_json(text)
    except ValidationError:
        raise SolegateError(f"{folder / CARD} is damaged. Copy or train the model again.") from None


def _read_files(folder: Path, sha256: Mapping[str, str]) -> dict[str, bytes]:
    files = {name: (folder / name).read_bytes() for name in sha256 if (folder / name).is_file()}
    return _checked(folder, files, sha256)


def _checked(folder: Path, files: dict[str, bytes], sha256: Mapping[str, str]) -> dict[str, bytes]:
    for name, digest in sha256.items():
        if name not in files or hashlib.sha256(files[name]).hexdigest() != digest:
            raise SolegateError(f"{folder / name} is missing or altered. Copy or train the model again.")
    return files


def _test_answers(files: Mapping[str, bytes]) -> dict[str, list[float]]:
    return {name: Graph(content).answer_test_case() for name, content in files.items() if name.endswith(".onnx")}
