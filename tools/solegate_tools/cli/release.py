"""`solegate release`: signing keys and bundles."""

import re
import shutil
from pathlib import Path
from typing import Annotated, Literal

import typer

from solegate.errors import SolegateError
from solegate_tools.cli.common import new_app

app = new_app("Build a signed update bundle.")


@app.command()
def key(path: Annotated[Path, typer.Argument(help="Where to write the private key, such as release.key.")]) -> None:
    """Make the key that signs releases. Do this once."""
    from solegate_tools.release.keys import make_key

    print(f"Units get {make_key(path)}. Keep {path} secret and backed up: whoever has it is root on every unit.")


@app.command()
def build(
    version: Annotated[str, typer.Argument(help="Such as 1.4.0. A unit takes only parts that are newer than its own.")],
    key: Annotated[Path, typer.Option(help="The private key.")],
    program: Annotated[Path | None, typer.Option(help="A checkout of Solegate.", resolve_path=True)] = None,
    model: Annotated[Path | None, typer.Option(help="A model folder.")] = None,
    firmware: Annotated[Path | None, typer.Option(help="The bridge's UF2 file.")] = None,
    os: Annotated[Literal["bookworm", "trixie"], typer.Option(help="The unit's OS, for a program.")] = "trixie",
    machine: Annotated[Literal["aarch64", "x86_64"], typer.Option(help="Its processor, for a program.")] = "aarch64",
    out: Annotated[Path, typer.Option(help="The folder to write to, such as a USB stick.")] = Path("dist"),
) -> None:
    """Build one bundle of any of program, model and firmware. With a program comes the installer."""
    from solegate.update.bundle import VERSION_PATTERN
    from solegate.update.limits import MB, SUFFIX
    from solegate_tools.release.contents import gather
    from solegate_tools.release.keys import public_pem, read_key
    from solegate_tools.release.pack import write_bundle
    from solegate_tools.release.program import PYTHONS, Target

    if not re.fullmatch(VERSION_PATTERN, version):
        raise SolegateError(f"{version!r} is not a version. Use up to four numbers with dots between, such as 1.4.0.")
    if not (program or model or firmware):
        raise SolegateError("The bundle would be empty. Give --program, --model or --firmware.")
    signer = read_key(key)
    out.mkdir(parents=True, exist_ok=True)
    path = out / f"solegate-{version}{f'-{os}-{machine}' if program else ''}{SUFFIX}"
    if path.exists():
        raise SolegateError(f"{path} exists, and units may have it. Use a higher version, or delete it.")
    write_bundle(path, version, gather(program, model, firmware, Target(machine, PYTHONS[os])), signer)
    if program:
        shutil.copyfile(program / "systemd/install", out / "install")
        (out / "release.pub").write_bytes(public_pem(signer))
    print(f"Wrote {path} ({path.stat().st_size / MB:.1f} MB).")
