"""Install and roll back. Killed at any line, it leaves a whole release current, and its next run puts things right."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from solegate.errors import SolegateError
from solegate.update.bundle import THIS_PLATFORM, Manifest, open_bundle, version_order
from solegate.update.health import Proof, ServiceHealth
from solegate.update.history import History
from solegate.update.releases import Release, Releases, compose


class Unit(Protocol):
    """The service and the bridge. A `release` is its folder. The first four raise SolegateError when they fail."""

    def prepare(self, release: Path) -> None: ...
    def stop(self) -> None: ...
    def flash(self, release: Path) -> None: ...
    def restart(self) -> None: ...
    def health(self) -> ServiceHealth | None: ...
    def report(self, step: str, release: str, detail: str) -> None: ...


@dataclass(frozen=True)
class Updater:
    releases: Releases
    trusted_keys: Path
    unit: Unit
    say: Callable[[str], None]
    proof: Proof = field(default_factory=Proof)

    @property
    def history(self) -> History:
        return History(self.releases.root / "history.json")

    def install(self, path: Path, force: bool = False) -> bool:
        """Install a bundle, and return whether the unit now runs it. `force` allows an older or rolled-back version."""
        with self._in_charge():
            healthy = self.releases.at("healthy")
            try:
                with open_bundle(path, self.trusted_keys) as bundle:
                    release = compose(bundle.manifest, healthy)
                    if healthy and release.parts == healthy.parts:
                        self._report("installed", release.version, "It was already installed.")
                        return True
                    _check_fit(bundle.manifest, release)
                    if healthy and not force:
                        self._check_order(bundle.manifest, healthy)
                    self._report("preparing", release.version, f"It holds: {', '.join(bundle.manifest.parts)}.")
                    self.releases.add(release, bundle)
                self.unit.prepare(self.releases.path(release))
            except (SolegateError, OSError) as error:
                self._refuse(ascii(path.name)[1:-1], error)  # the sender chose that name
                return False
            return self._try(release)

    def roll_back(self) -> bool:
        """Go back to the previous release, and return whether that worked.

        It must prove itself like a new one, so this cannot make matters worse.
        """
        with self._in_charge():
            healthy = self.releases.at("healthy")
            if not healthy or not (earlier := self.releases.before(healthy)):
                raise SolegateError("No earlier release is kept. Install its bundle with --force.")
            try:
                self.unit.prepare(self.releases.path(earlier))
            except (SolegateError, OSError) as error:
                self._refuse(earlier.version, error)
                return False
            if succeeded := self._try(earlier):
                self.history.add("withdrawn", healthy.version, "It was rolled back at the unit.")
            return succeeded

    def recover(self) -> None:
        """Finish or undo whatever an interrupted run left."""
        with self._in_charge():
            pass

    @contextmanager
    def _in_charge(self) -> Iterator[None]:
        with self.releases.locked():
            if trial := self.releases.at("trial"):
                if trial == self.releases.at("healthy"):
                    self._keep(trial, "It had proved itself when the updater was interrupted.")
                else:
                    self._go_back(trial, "The update was interrupted.")
            self.releases.prune()
            yield

    def _refuse(self, name: str, error: Exception) -> None:
        self.releases.prune()
        self._conclude("refused", name, str(error))

    def _check_order(self, manifest: Manifest, healthy: Release) -> None:
        cure = "To install it anyway, run `solegate update install --force` at the unit."
        for kind, part in healthy.parts.items():
            if kind in manifest.parts and version_order(manifest.version) <= version_order(part.version):
                raise SolegateError(f"Its {kind} ({manifest.version}) is not newer than {part.version}. {cure}")
        if self.history.has_given_up_on(manifest.version):
            raise SolegateError(f"It was rolled back here before. {cure}")

    def _try(self, release: Release) -> bool:
        before = self.unit.health()
        self._report("switching", release.version, "")
        self.releases.point("trial", release)
        try:
            switch_s = self._switch(release, self.releases.at("healthy"))
            self.proof.demand(self.unit.health, release.name, before.working if before else frozenset())
        except (SolegateError, OSError) as error:
            self._go_back(release, str(error))
            return False
        self.releases.point("healthy", release)
        self._keep(release, f"The switch took {switch_s:.1f} s.")
        return True

    def _switch(self, release: Release, old: Release | None) -> float:
        started = time.monotonic()
        self.releases.point("current", release)
        try:
            # With no old release this is a first installation, and the installer sees to the bridge.
            if old and release.folder_of("firmware") not in (None, old.folder_of("firmware")):
                self.unit.stop()
                self.unit.flash(self.releases.path(release))
        finally:
            self.unit.restart()  # even with no mat, wristbands and the scanner still open the door
        return time.monotonic() - started

    def _keep(self, release: Release, detail: str) -> None:
        self._conclude("installed", release.version, detail)
        self.releases.end_trial()

    def _go_back(self, failed: Release, cause: str) -> None:
        outcome = "There is no earlier release. Run `solegate doctor`, then the installer again."
        if healthy := self.releases.at("healthy"):
            outcome = f"The unit is back on {healthy.version}."
            if "firmware" in failed.parts and "firmware" not in healthy.parts:
                outcome += " That holds no firmware to put back: load one with `solegate bridge flash`."
            try:
                self._switch(healthy, failed)
            except SolegateError as error:
                outcome += f" It has a fault too: {error}"
        self._conclude("rolled_back", failed.version, f"{cause} {outcome}")
        self.releases.end_trial()

    def _conclude(self, outcome: str, version: str, detail: str) -> None:
        self.history.add(outcome, version, detail)
        self._report(outcome, version, detail)

    def _report(self, step: str, version: str, detail: str) -> None:
        with suppress(OSError):  # the technician's terminal may have gone
            self.say(f"{version}: {step.replace('_', ' ')}. {detail}".rstrip())
        self.unit.report(step, version, detail)


def _check_fit(manifest: Manifest, release: Release) -> None:
    if "program" not in release.parts:
        raise SolegateError("It holds no program, and a first installation needs one.")
    for payload in manifest.parts.values():
        if payload.platform not in (None, THIS_PLATFORM):
            raise SolegateError(f"It is for {payload.platform}, and this unit has {THIS_PLATFORM}. Build it for that.")
