"""The models that were delivered to a unit, and which model it runs.

The later change wins. A delivery replaces the installed model, which is that of the settings or the release. Once
another one is installed, that replaces the delivery.
"""

import logging
import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from solegate.config import Config
from solegate.errors import SolegateError
from solegate.files import sync_folder, write_atomically
from solegate.models.folder import keeping_other_parts, read_label, read_model
from solegate.protocol.delivery import Delivery
from solegate.recognition.recognisers import Recognisers, load_recognisers, recognisers_of

_INDEX = "deliveries.json"
log = logging.getLogger("solegate")


class _Index(BaseModel):
    latest: Delivery
    earlier: Delivery | None  # to go back to. With none, that is the installed model.
    installed: str | None  # its version when the latest came


class DeliveredModels:
    """A folder for the latest delivery, one for the delivery before it, and an index that changes in one step."""

    def __init__(self, config: Config) -> None:
        self._root = config.state_dir / "models"
        self._installed: str | None = None
        self._index: _Index | None = None
        with suppress(SolegateError):  # whoever loads it says what is wrong
            self._installed = read_label(config.model).version if config.model else None
        with suppress(OSError, ValueError):  # the other units have what is lost here
            self._index = _Index.model_validate_json((self._root / _INDEX).read_bytes())

    @property
    def latest(self) -> Delivery | None:
        return self._index.latest if self._index else None

    @property
    def earlier(self) -> Delivery | None:
        return self._index.earlier if self._index else None

    @property
    def in_force(self) -> Delivery | None:
        return self._index.latest if self._index and self._installed in (None, self._index.installed) else None

    @property
    def kept(self) -> list[Delivery]:
        return [delivery for delivery in (self.latest, self.earlier) if delivery]

    def folder_of(self, delivery: Delivery | None) -> Path | None:
        return self._root / f"{delivery.serial}-{delivery.version}" if delivery and delivery.version else None

    def cohorts(self) -> dict[str, set[str]]:
        """By version, the people whom each model that is kept here was trained on."""
        cohorts = {}
        for folder in filter(None, map(self.folder_of, self.kept)):
            with suppress(SolegateError):
                label = read_label(folder)
                cohorts[label.version] = label.subjects
        return cohorts

    def put_in_force(self, delivery: Delivery, earlier: Delivery | None) -> None:
        index = _Index(latest=delivery, earlier=earlier, installed=self._installed)
        self._root.mkdir(mode=0o700, exist_ok=True)
        write_atomically(self._root / _INDEX, index.model_dump_json().encode(), mode=0o600)
        self._index = index
        sync_folder(self._root.parent)

    def delete_all_but(self, deliveries: Collection[Delivery]) -> None:
        """Delete the other models, which are personal data of people who may since have withdrawn."""
        for folder in set(self._root.glob("*/")).difference(map(self.folder_of, deliveries)):
            shutil.rmtree(folder, ignore_errors=True)


def running_folder(config: Config) -> Path | None:
    delivered = DeliveredModels(config)
    return delivered.folder_of(delivered.in_force) or config.model


def load_running(config: Config) -> Recognisers:
    """Load the model that the unit runs. If a delivered one cannot be used, the door starts without it."""
    delivered = DeliveredModels(config)
    if folder := delivered.folder_of(delivered.in_force):
        try:
            return load_delivered(config, folder)
        except SolegateError as error:
            log.warning("The delivered model is left aside. %s", error)
    return load_recognisers(config)


def load_delivered(config: Config, folder: Path) -> Recognisers:
    """Load and check a delivered model. A part that it lacks comes from the installed one, so that none is lost."""
    model = read_model(folder)
    installed = [read_model(config.model)] if config.model else []
    return recognisers_of(config, replace(model, parts=keeping_other_parts(model.parts, installed)))
