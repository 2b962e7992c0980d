"""Debian with its own kernel and systemd, under qemu, with no network. Images are cached under build/."""

import hashlib
import json
import mmap
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.arm64 import REPOSITORY, debian_source
from tests.support.device_key import write_rpi_fw_crypto

PACKAGES = "linux-image-amd64,systemd-sysv,udev,dbus,kmod,procps,python3,openssl,mosquitto,mosquitto-clients"
BLANK_OTP = bytes(512)
# The test's way in: a line of JSON with a shell command, and a line back with its outcome.
AGENT = """
import json, subprocess
with open("/dev/virtio-ports/agent", "r+b", buffering=0) as port:
    def send(message):
        data = json.dumps(message).encode() + b"\\n"
        while data:
            data = data[port.write(data):]
    send("ready")
    for line in port:
        done = subprocess.run(["bash", "-ec", json.loads(line)], stdout=-1, stderr=-2, text=True, errors="replace")
        send([done.returncode, done.stdout])
"""
AGENT_UNIT = "[Service]\nExecStart=python3 /root/agent.py\nRestart=always\nRestartSec=1\nEnvironment=LANG=C.UTF-8\n"
FILES = {
    "root/agent.py": AGENT,
    "etc/systemd/system/agent.service": f"[Unit]\nStartLimitIntervalSec=0\n{AGENT_UNIT}",
    "etc/systemd/system/multi-user.target.d/agent.conf": "[Unit]\nWants=agent.service\n",
    "etc/initramfs-tools/conf.d/small": "MODULES=list\n",
    "etc/initramfs-tools/modules": "virtio_pci\nvirtio_blk\next4\ncrc32c_generic\n",
    "etc/dpkg/dpkg.cfg.d/small": "".join(
        f"path-exclude=*/{folder}/*\n"
        for folder in ("share/doc", "share/locale", "drivers/gpu", "drivers/net", "sound")
    ),
    "etc/hosts": "127.0.0.1 localhost\n",
}
AS_SERVER = "-h 127.0.0.1 -p 8883 -V 5 -q 1 --cafile {0} --cert {0} --key {0}".format("/srv/server.toml")
START_BROKER = """
install -D --owner=mosquitto -t /var/lib/mosquitto/solegate /media/site/broker/*
chown mosquitto /var/lib/mosquitto/solegate
cp /media/site/broker/mosquitto.conf /etc/mosquitto
cp /media/site/server.toml /srv
systemctl restart mosquitto
"""
# Emulation is some twenty times slower than a PC, so starting gets longer. The watchdog is as shipped.
ALLOW_FOR_EMULATION = """
mkdir -p /etc/solegate /etc/systemd/system/solegate.service.d
printf '[Service]\\nTimeoutStartSec=300\\n' >/etc/systemd/system/solegate.service.d/slow.conf
"""
WITH_NO_DEVICES = "sed '/^.mat.$/,$d' /media/unit.toml >/etc/solegate/unit.toml"


def image(release: str) -> Path:
    """A folder with a disk, a kernel and its initrd."""
    recipe = hashlib.sha256(repr([PACKAGES, FILES]).encode()).hexdigest()[:8]
    folder = REPOSITORY / f"build/vm/{release}-{recipe}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _build(release, Path(scratch)).rename(folder)
    return folder


def _build(release: str, scratch: Path) -> Path:
    overlay, root, out = scratch / "overlay", scratch / "root", scratch / "out"
    for name, text in FILES.items():
        (overlay / name).parent.mkdir(parents=True, exist_ok=True)
        (overlay / name).write_text(text)
    options = ["--variant=apt", f"--include={PACKAGES}", f'--essential-hook=cp -r {overlay}/. "$1"']
    options += ["--dpkgopt=force-confold"]
    subprocess.run(["mmdebstrap", "--quiet", *options, release, root, debian_source(release)], check=True)
    out.mkdir()
    for name in ("vmlinuz", "initrd.img"):
        (root / name).resolve().rename(out / name)
    subprocess.run(["mkfs.ext4", "-q", "-d", root, out / "disk", "4G"], check=True)
    return out


class Machine:
    """`shelf` is a folder that the machine sees, read-only, under /media."""

    def __init__(self, release: str, folder: Path, shelf: Path) -> None:
        self.image, self.folder, self.shelf = image(release), folder, shelf
        subprocess.run(["cp", "--sparse=always", self.image / "disk", folder], check=True)
        self.otp = folder / "otp"  # the Pi's one-time memory, which is no part of its card
        self.otp.write_bytes(BLANK_OTP)
        write_rpi_fw_crypto(shelf, "/dev/vdc")

    def boot(self) -> None:
        port = self.folder / "agent"
        port.unlink(missing_ok=True)
        with socket.create_server(str(port), family=socket.AF_UNIX) as server:
            self._qemu = subprocess.Popen(self._command(port), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
            server.settimeout(60)
            with server.accept()[0] as connection:
                self._agent = connection.makefile("rw")
        assert json.loads(self._agent.readline()) == "ready"
        self.run("mount -o ro /dev/vdb1 /media; install /media/rpi-fw-crypto /usr/bin")

    def start_broker(self) -> None:
        """The same machine plays the broker and the central server, which writes what it hears to /run/heard."""
        self.run(START_BROKER)
        self.listen()

    def listen(self) -> None:
        output = "-p Restart=always -p StandardOutput=append:/run/heard"
        self.run(f"systemd-run {output} mosquitto_sub {AS_SERVER} -t solegate/+/+/+")

    def status(self) -> dict:
        return json.loads(self.attempt("solegate status --json")[1])

    def guests(self) -> list[str]:
        return [json.loads(line)["guest"] for line in self.run("solegate guests --json").splitlines()]

    def on_the_card(self, wanted: list[bytes]) -> list[bytes]:
        """Those that lie anywhere on the disk, in a file or in its free space."""
        with (self.folder / "disk").open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as disk:
            return [each for each in wanted if disk.find(each) >= 0]

    def cut_power(self) -> None:
        self._qemu.kill()
        self._qemu.communicate()
        self._agent.close()

    def insert_stick(self, folder: Path) -> None:
        self._monitor(f"drive_add 0 if=none,id=stick,format=raw,readonly=on,file=fat:{folder}")
        self._monitor("device_add usb-storage,id=stick,drive=stick")

    def remove_stick(self) -> None:
        self._monitor("device_del stick")

    def plug_in_adapter(self, name: str) -> socket.socket:
        """A USB serial adapter, whose other end is the socket. The first is /dev/ttyUSB0."""
        with socket.create_server(str(self.folder / name), family=socket.AF_UNIX) as server:
            self._monitor(f"chardev-add socket,id={name},path={self.folder / name}")
            self._monitor(f"device_add usb-serial,chardev={name}")
            return server.accept()[0]

    def wire_uart(self) -> socket.socket:
        """The other end of /dev/ttyS0."""
        wire = socket.socket(socket.AF_UNIX)
        wire.connect(str(self.folder / "uart"))
        return wire

    def attempt(self, command: str) -> tuple[int, str]:
        print(json.dumps(command), file=self._agent, flush=True)
        status, output = json.loads(self._agent.readline())
        print(f"{time.strftime('%X')} $ {command}\n{output}", end="", flush=True)
        return status, output

    def run(self, command: str) -> str:
        status, output = self.attempt(command)
        assert status == 0, output + self.attempt("journalctl --lines=40 --no-hostname --unit=solegate*")[1]
        return output

    def wait_for(self, condition: str, timeout_s: int = 900) -> None:
        self.run(f"until {condition}; do ((SECONDS < {timeout_s})); sleep 1; done")

    def _monitor(self, command: str) -> None:
        self._qemu.stdin.write(f"{command}\n".encode())
        self._qemu.stdin.flush()

    def _command(self, port: Path) -> list[str]:
        # Software emulation works everywhere; nested KVM can open and then never boot.
        return [
            *("qemu-system-x86_64", "-nodefaults", "-nic", "none", "-display", "none", "-monitor", "stdio"),
            *("-accel", "tcg", "-cpu", "Nehalem", "-m", "2048"),
            *("-serial", f"unix:{self.folder / 'uart'},server=on,wait=off"),
            *("-serial", f"file:{self.folder / 'console'}"),
            *("-kernel", str(self.image / "vmlinuz"), "-initrd", str(self.image / "initrd.img")),
            *("-append", "root=/dev/vda rw console=ttyS1 quiet mitigations=off"),
            *("-drive", f"if=virtio,format=raw,cache=unsafe,file={self.folder / 'disk'}"),
            *("-drive", f"if=virtio,format=raw,readonly=on,file=fat:{self.shelf}"),
            *("-drive", f"if=virtio,format=raw,file={self.otp}"),
            *("-device", "qemu-xhci", "-device", "virtio-serial", "-chardev", f"socket,id=agent,path={port}"),
            *("-device", "virtserialport,chardev=agent,name=agent"),
        ]
