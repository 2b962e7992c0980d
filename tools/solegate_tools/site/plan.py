"""A site as it is kept in `site.json`. Every other file in its folder is made from this."""

import secrets
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from solegate.cipher import KEY_BYTES, Cipher
from solegate.errors import SolegateError
from solegate.protocol.key_notice import write_notice
from solegate.schema import Label, explain
from solegate_tools.site.authority import Authority, serial_of

FILE = "site.json"
FORMAT = 1

Role = Literal["door", "reception", "desk", "server"]
Host = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9.:-]{1,253}$")]


class Member(BaseModel):
    name: Label
    role: Role
    identity: str = ""

    @property
    def is_unit(self) -> bool:
        return self.role in ("door", "reception")


class Plan(BaseModel):
    format: int = FORMAT
    oldest_reader: int = 1
    site: Label
    hosts: list[Host] = Field(min_length=1)  # the broker's names. Members use the first.
    port: int = Field(ge=1, le=65535)
    broker_folder: Annotated[str, StringConstraints(pattern=r"^/[^\x00-\x1f]*$")]
    site_key: str = Field(default_factory=lambda: secrets.token_hex(KEY_BYTES))
    authority: str = ""
    broker: str = ""
    members: list[Member] = []
    revoked: list[Member] = []
    retired_site_keys: list[str] = []

    @classmethod
    def new(cls, site: str, hosts: list[str], port: int, broker_folder: Path) -> Self:
        try:
            plan = cls(site=site, hosts=hosts, port=port, broker_folder=str(broker_folder.absolute()))
        except ValidationError as error:
            raise SolegateError(explain(error, cls, "an argument")) from None
        authority = Authority.found(site)
        plan.authority, plan.broker = authority.identity, authority.issue("broker", hosts)
        plan.add("desk", "desk")
        plan.add("server", "server")
        return plan

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            plan = cls.model_validate_json((folder / FILE).read_bytes())
        except FileNotFoundError:
            raise SolegateError(f"{folder} holds no site. Give --dir, or run `solegate site init`.") from None
        except ValidationError:
            raise SolegateError(f"{folder / FILE} is damaged. Put back your copy of it.") from None
        if plan.oldest_reader > FORMAT:
            raise SolegateError(f"{folder / FILE} is from a newer Solegate. Update this one.")
        return plan

    @property
    def revoked_serials(self) -> list[int]:
        return [serial_of(member.identity) for member in self.revoked]

    @property
    def retired_units(self) -> list[str]:
        return sorted({each.name for each in self.revoked if each.is_unit} - {each.name for each in self.members})

    def key_notice(self) -> str:
        """The site key, in a form that only the site's units can read."""
        units = {member.name: member.identity for member in self.members if member.is_unit}
        key, authority = bytes.fromhex(self.site_key), Authority(self.authority).key
        return write_notice(self.site, key, self.retired_site_keys, self.retired_units, units, authority)

    def add(self, name: str, role: Role) -> None:
        try:
            member = Member(name=name, role=role)
        except ValidationError as error:
            raise SolegateError(explain(error, Member, "an argument")) from None
        if any(other.name.lower() == name.lower() for other in self.members):
            raise SolegateError(f"The site already has {name}. Choose another name, or revoke that one first.")
        member.identity = Authority(self.authority).issue(name)
        self.members.append(member)

    def revoke(self, name: str) -> bool:
        """Take a member out. Returns whether the site key had to change, because this member held it."""
        member = next((member for member in self.members if member.name == name), None)
        if member is None:
            raise SolegateError(f"The site has no {name!a}. It has: {', '.join(each.name for each in self.members)}.")
        self.members.remove(member)
        self.revoked.append(member)
        if member.role != "server":
            self.retired_site_keys.append(Cipher(bytes.fromhex(self.site_key)).fingerprint)
            self.site_key = secrets.token_hex(KEY_BYTES)
        return member.role != "server"
