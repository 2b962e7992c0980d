"""Releases side by side on the disk. Whatever has a name under parts/ or releases/ is whole, and never changes.

parts/KIND-HASH/    a program, its libraries, a model or firmware. Releases share them
releases/NAME/      release.json, and a link to each of its parts
current             the release that the service starts
healthy             the last one that proved itself, which the updater runs from
trial               the one being proved. If no updater is at work, one was interrupted
scratch/            what is half made or half deleted
"""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from solegate.files import sync_folder
from solegate.update.bundle import Bundle, Kind, Manifest
from solegate.update.limits import check_room
from solegate.update.unpack import copy_payloads, room_needed, unpack

Pointer = Literal["current", "healthy", "trial"]
CARD = "release.json"


class Part(BaseModel):
    version: str  # of the bundle that brought it
    folder: str


class Release(BaseModel):
    name: str
    version: str
    parts: dict[Kind, Part]
    replaces: str | None

    def folder_of(self, kind: Kind) -> str | None:
        return self.parts[kind].folder if kind in self.parts else None


def compose(manifest: Manifest, base: Release | None) -> Release:
    """Describe the release that a bundle makes: its own parts, and the rest from the release that it replaces."""
    new = {
        kind: Part(version=manifest.version, folder=f"{kind}-{payload.sha256[:16]}")
        for kind, payload in manifest.parts.items()
    }
    parts, replaces = (base.parts | new, base.name) if base else (new, None)
    name = f"{manifest.version}-{hashlib.sha256(repr([replaces, parts]).encode()).hexdigest()[:6]}"
    return Release(name=name, version=manifest.version, parts=parts, replaces=replaces)


class Releases:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._parts, self._releases, self._scratch = root / "parts", root / "releases", root / "scratch"

    def path(self, release: Release) -> Path:
        return self._releases / release.name

    def at(self, pointer: Pointer) -> Release | None:
        return _read(self.root / pointer)

    def before(self, release: Release | None) -> Release | None:
        return _read(self._releases / release.replaces) if release and release.replaces else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the update lock, waiting for any other updater. Only root can open it, so no one else can stall it."""
        for folder in (self._parts, self._releases, self._scratch):
            folder.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(self.root / "lock", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def point(self, pointer: Pointer, release: Release) -> None:
        draft = self._scratch / pointer
        draft.unlink(missing_ok=True)
        draft.symlink_to(self.path(release).relative_to(self.root))
        draft.replace(self.root / pointer)
        sync_folder(self.root)

    def end_trial(self) -> None:
        (self.root / "trial").unlink()
        sync_folder(self.root)

    def add(self, release: Release, bundle: Bundle) -> None:
        folders = {kind: self._parts / release.parts[kind].folder for kind in bundle.manifest.parts}
        missing = [kind for kind, folder in folders.items() if not folder.exists()]
        check_room(self.root, room_needed(bundle.manifest, missing))
        archives = copy_payloads(bundle, self._scratch)
        for kind in missing:
            with self._drafting(folders[kind]) as draft:
                unpack(archives[kind], draft)
        if not self.path(release).exists():
            with self._drafting(self.path(release)) as draft:
                (draft / CARD).write_text(release.model_dump_json(indent=1))
                for kind, part in release.parts.items():
                    (draft / kind).symlink_to(Path("../../parts", part.folder))
        self._empty_scratch()

    def prune(self) -> None:
        """Delete every release and part except those that are pointed at, and one release to roll back to."""
        healthy = self.at("healthy")
        kept = [release for release in (self.at("current"), self.at("trial"), healthy, self.before(healthy)) if release]
        wanted = {release.name for release in kept} | {part.folder for each in kept for part in each.parts.values()}
        self._empty_scratch()
        for folder in (self._releases, self._parts):
            for path in list(folder.iterdir()):
                if path.name not in wanted:
                    path.rename(self._scratch / path.name)
            sync_folder(folder)
        self._empty_scratch()

    @contextmanager
    def _drafting(self, folder: Path) -> Iterator[Path]:
        draft = self._scratch / folder.name
        draft.mkdir()
        yield draft
        os.sync()  # one flush is far quicker on an SD card than one for each of thousands of files
        draft.rename(folder)
        sync_folder(folder.parent)

    def _empty_scratch(self) -> None:
        shutil.rmtree(self._scratch)
        self._scratch.mkdir()


def _read(folder: Path) -> Release | None:
    return Release.model_validate_json((folder / CARD).read_bytes()) if folder.exists() else None
