"""The settings of a unit or a desk, and reading them from TOML."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from solegate.access.risk import Risks
from solegate.cipher import KEY_BYTES, Cipher
from solegate.door.osdp.keys import KeyFile
from solegate.door.settings import ControllerSettings, DoorSettings, OsdpSettings, WristbandSettings
from solegate.errors import SolegateError
from solegate.link.settings import MqttSettings
from solegate.mat.geometry import Geometry
from solegate.mat.settings import MatSettings
from solegate.schema import ANY_CASE, Label, SettingsPath, Strict, explain
from solegate.sole.settings import ScannerSettings

MOST_BYTES = 1 << 20
LANE_OPEN_S = 4  # the way from the reader to the door is a stride longer

Reader = Literal["wristband", "exit_reader"]


class Privacy(Strict):
    biometrics_days: float = Field(1, ge=0, le=36500)  # after a pass ends
    guest_days: float = Field(90, ge=0, le=36500)  # after the last pass ends. The longest of any unit holds.
    forget_old_guests: bool = False  # also those whom release 0.1 stored. One unit's word is enough.
    journal_days: float = Field(30, ge=0, le=36500)  # of rows that were delivered
    observe: bool | None = None  # keep the strides of guests who agreed to training; by default, until there is a model
    tap_first: bool = False  # compare feet only after a tap or a claim, and only with that guest


class Config(Strict):
    """The settings of a unit or, with no `unit`, of a desk, which has only the broker."""

    site: Label
    unit: Label | None = None
    operator: str | None = None  # who is named in the consents that a desk records
    role: Annotated[Literal["door", "reception"], ANY_CASE] = "door"
    state_dir: SettingsPath = Field(Path("state"), validate_default=True)
    key_file: SettingsPath | None = None
    osdp_key_file: SettingsPath = Field(Path("osdp.keys"), validate_default=True)
    model: SettingsPath | None = None
    release_dir: SettingsPath | None = None  # the running release, which may bring a model
    drop_dir: SettingsPath | None = None  # where the updater looks for bundles
    site_key: str | None = Field(None, pattern=f"^[0-9a-f]{{{2 * KEY_BYTES}}}$", repr=False)
    retired_site_keys: tuple[Label, ...] = ()  # fingerprints; what the broker holds under them is cleared
    retired_units: tuple[Label, ...] = ()  # revoked, so that a desk does not wait for them

    mat: MatSettings | None = None
    scanner: ScannerSettings | None = None
    door: DoorSettings | None = None
    wristband: WristbandSettings | None = None
    exit_reader: WristbandSettings | None = None  # a second one, on the inner side of an entrance
    controller: ControllerSettings | None = None
    mqtt: MqttSettings | None = None
    risk: Risks = Field(default_factory=Risks)
    privacy: Privacy = Field(default_factory=Privacy)

    @property
    def name(self) -> str:
        if self.unit is None:
            raise SolegateError("These settings name no unit. Add `unit`, or give --config the unit's own file.")
        return self.unit

    @property
    def geometry(self) -> Geometry:
        return self.mat.geometry if self.mat else Geometry()

    @property
    def pairs(self) -> int:
        return self.mat.pairs if self.mat else 1

    @property
    def readers(self) -> dict[Reader, WristbandSettings]:
        readers: dict[Reader, WristbandSettings | None] = {"wristband": self.wristband, "exit_reader": self.exit_reader}
        return {part: settings for part, settings in readers.items() if settings}

    @property
    def osdp_lines(self) -> dict[str, OsdpSettings]:
        lines: dict[str, OsdpSettings] = {part: each for part, each in self.readers.items() if each.protocol == "osdp"}
        return lines | ({"controller": self.controller} if self.controller else {})

    @property
    def osdp_keys(self) -> KeyFile:
        return KeyFile(_credential(self.osdp_key_file))

    @property
    def replays(self) -> bool:
        return self.mat is not None and self.mat.source == "replay"

    @property
    def has_real_sensors(self) -> bool:
        return bool((self.mat and not self.replays) or (self.scanner and self.scanner.real))

    @property
    def shares_roster(self) -> bool:
        return bool(self.site_key and self.mqtt)

    @property
    def site_cipher(self) -> Cipher | None:
        return Cipher(bytes.fromhex(self.site_key)) if self.site_key else None

    @property
    def store_key(self) -> Path:
        return _credential(self.key_file or self.state_dir / "store.key")

    @property
    def socket(self) -> Path:
        return self.state_dir / "control.sock"

    @model_validator(mode="before")
    @classmethod
    def _open_longer_on_a_lane(cls, settings: Any) -> Any:
        match settings:
            case {"mat": {"second_pair": dict()}, "door": dict(door)}:
                return settings | {"door": {"open_s": LANE_OPEN_S} | door}
        return settings

    @model_validator(mode="after")
    def _has_a_port_for_each(self) -> Self:
        users: dict[Path, str] = {}
        for part, settings in (*self.readers.items(), ("controller", self.controller)):
            if settings and users.setdefault(settings.path, part) != part:
                raise ValueError(f"[{users[settings.path]}] and [{part}] have one path. Give each its own adapter")
        return self

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if self.door is None and self.controller is None:
            return self
        opener = "[door]" if self.door else "[controller]"
        if self.replays or (self.scanner and not self.scanner.real):
            raise ValueError(f"A replay or a virtual scanner may not drive a real relay. Remove the {opener} section")
        if self.role == "reception":
            raise ValueError(f"A reception opens nothing. Remove the {opener} section, or the role")
        if self.controller and self.door and self.door.turnstile:
            raise ValueError("A controller drives its turnstile itself. Remove [door.turnstile], or [controller]")
        if self.door and self.mat and (shared := set(self.door.pins.values()) & set(self.mat.pins)):
            section = "mat.bridge" if min(shared) in self.mat.bridge.pins.values() else "mat.second_pair"
            raise ValueError(f"GPIO {min(shared)} is in both [door] and [{section}]. Move one of them")
        return self


def load_config(path: Path) -> Config:
    """Read and check settings. Those of the file that `join` names apply wherever this one has none of its own."""
    settings = _read(path)
    if (join := settings.pop("join", None)) is not None:
        joined = _read(_credential(path.parent / str(join)))
        if isinstance(settings.get("mqtt"), dict):
            settings["mqtt"] = joined.get("mqtt", {}) | settings["mqtt"]
        settings = joined | settings
    try:
        config = Config.model_validate(settings, context={"folder": path.parent})
    except ValidationError as error:
        raise SolegateError(f"{path}: {explain(error, Config, 'a setting')}") from None
    if config.release_dir is None:
        return config
    release = config.release_dir.resolve()  # once, so that an update cannot change it under a running unit
    model = config.model or (release / "model" if (release / "model").exists() else None)
    return config.model_copy(update={"release_dir": release, "model": model})


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MOST_BYTES + 1)
        if len(text) > MOST_BYTES:
            raise SolegateError(f"{path} is over 1 MB, so it is not a settings file.")
        return tomllib.loads(text)
    except OSError as error:
        raise SolegateError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SolegateError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SolegateError(f"{path} is not valid TOML: {error}.") from None


def _read(path: Path) -> dict[str, Any]:
    settings = _lower_keys(read_toml(path), path)
    # OpenSSL skips whatever surrounds a PEM block, so a file with certificates in it is also their PEM file.
    if settings.pop("pem", None) and isinstance(settings.get("mqtt"), dict):
        settings["mqtt"] |= {"ca": path.absolute(), "certificate": path.absolute()}
    return settings


def _lower_keys(table: dict[str, Any], path: Path) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        if key.lower() in lowered:
            raise SolegateError(f"{path}: {key!r} is set twice, in different letter case. Remove one.")
        lowered[key.lower()] = _lower_keys(value, path) if isinstance(value, dict) else value
    return lowered


def _credential(path: Path) -> Path:
    """Where to read a secret. systemd hands a service copies in a private folder, since the originals are root's."""
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    return Path(folder, path.name) if folder and Path(folder, path.name).exists() else path
