"""Small signed bundles, and a unit that does whatever its release's files say."""

import io
import json
import tarfile
from pathlib import Path

from solegate.errors import SolegateError
from solegate.update.bundle import THIS_PLATFORM
from solegate.update.health import Proof, ServiceHealth
from solegate.update.releases import Releases
from solegate.update.updater import Updater
from solegate_tools.release.keys import make_key, read_key
from solegate_tools.release.pack import Archive, write_bundle

FILES = {"program": "bin/solegate", "model": "model.json", "firmware": "bridge.uf2"}


def archive(files, platform=None):
    """`files` maps a name, or a whole TarInfo, to its text."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for name, text in files.items():
            member = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    gzipped = content.getvalue()
    return Archive(gzipped[:4] + bytes(4) + gzipped[8:], sum(map(len, files.values())), platform)  # with no time


class FakeUnit:
    """systemd, the service and the bridge. Its state is in files, so that it outlives a killed updater."""

    def __init__(self, folder, root):
        self.folder, self.root = folder, root
        self.reports, self.flashes = [], 0

    def read(self, name):
        return (self.folder / name).read_text() if (self.folder / name).exists() else None

    def prepare(self, release):
        if any((release / kind / name).read_text() == "fails its test" for kind, name in self._files(release)):
            raise SolegateError("Its self-test failed.")

    def stop(self):
        (self.folder / "running").write_text("")

    def flash(self, release):
        assert not self.read("running"), "the service holds the bridge"
        self.flashes += 1
        firmware = (release / "firmware/bridge.uf2").read_text()
        (self.folder / "bridge").write_text("half written")
        if firmware == "is rejected":
            raise SolegateError("The bridge did not take its firmware.")
        (self.folder / "bridge").write_text(firmware)

    def restart(self):
        self.stop()
        release = (self.root / "current").resolve()
        program = (release / "program/bin/solegate").read_text()
        if program == "crashes":
            raise SolegateError("The service did not start.")
        (self.folder / "running").write_text(json.dumps([release.name, program]))

    def health(self):
        release, program = json.loads(self.read("running") or '["", "hangs"]')
        lost = {"broker"} if program == "loses the broker" else set()
        lost |= {"mat"} if self.read("bridge") in ("is silent", "half written") else set()
        return None if program == "hangs" else ServiceHealth(1, release, frozenset({"mat", "broker"} - lost))

    def report(self, step, release, detail):
        self.reports.append((step, release, detail))

    def _files(self, release):
        return [(kind, name) for kind, name in FILES.items() if (release / kind).exists()]


class Site:
    """A signing key, and a unit that trusts it."""

    def __init__(self, folder: Path):
        self.folder, self.root = folder, folder / "opt"
        make_key(folder / "trusted/release.key")
        self.key = read_key(folder / "trusted/release.key")
        self.unit = FakeUnit(folder, self.root)
        proof = Proof(steady_s=0, deadline_s=0, interval_s=0)
        self.updater = Updater(Releases(self.root), folder / "trusted", self.unit, lambda line: None, proof)

    def bundle(self, version, key=None, **parts):
        """A part is an Archive, or the text of its one file."""
        archives = {
            kind: part
            if isinstance(part, Archive)
            else archive({FILES[kind]: part}, THIS_PLATFORM * (kind == "program") or None)
            for kind, part in parts.items()
        }
        path = self.folder / f"{version}.bundle"
        write_bundle(path, version, archives, key or self.key)
        return path

    def install(self, version, force=False, **parts):
        return self.updater.install(self.bundle(version, **parts), force)

    def current(self):
        """The text of each part of the current release."""
        release = self.root / "current"
        return {kind: (release / kind / FILES[kind]).read_text() for kind in FILES if (release / kind).is_symlink()}

    def running(self):
        return json.loads(self.unit.read("running"))[1]

    def snapshot(self):
        """Everything that a refusal must leave alone."""
        paths = [path for path in self.root.rglob("*") if path.name != "history.json"]
        contents = {
            path: path.readlink() if path.is_symlink() else path.is_dir() or path.read_bytes() for path in paths
        }
        return contents, self.unit.read("running"), self.unit.read("bridge")
