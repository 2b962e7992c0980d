"""The files of a site's folder: one for each member, and the broker's."""

import json
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from string import Template

from solegate.files import write_atomically
from solegate.link.session import MOST_BYTES, SAVE_AFTER_CHANGES
from solegate.link.settings import is_loopback
from solegate.link.topics import ANY_UNIT, roster_topic, unit_topic
from solegate_tools.site.authority import Authority
from solegate_tools.site.plan import FILE, Member, Plan

BROKER = "broker"


def write_site(folder: Path, plan: Plan) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / BROKER).mkdir(mode=0o700, exist_ok=True)
    authority = Authority(plan.authority)
    contents = {
        FILE: plan.model_dump_json(indent=1),
        f"{BROKER}/mosquitto.conf": _broker_settings(plan),
        f"{BROKER}/acl": "\n".join(_acl(plan)),
        f"{BROKER}/ca.pem": authority.certificate,
        f"{BROKER}/broker.pem": plan.broker,
        f"{BROKER}/revoked.pem": authority.revocation_list(plan.revoked_serials),
        **{f"{member.name}.toml": _join_file(plan, member, authority) for member in plan.members},
    }
    for name, content in contents.items():
        write_atomically(folder / name, content.encode(), mode=0o600)
    for name in {f"{member.name}.toml" for member in plan.revoked} - contents.keys():
        (folder / name).unlink(missing_ok=True)


def _broker_settings(plan: Plan) -> str:
    listener = f"{plan.port} {plan.hosts[0]}" if all(map(is_loopback, plan.hosts)) else plan.port
    template = Template((files(__package__) / "mosquitto.conf").read_text())
    return template.substitute(
        site=plan.site,
        listener=listener,
        folder=plan.broker_folder,
        most_bytes=MOST_BYTES,
        save_after_changes=SAVE_AFTER_CHANGES,
    )


def _acl(plan: Plan) -> Iterator[str]:
    """The broker's ACL. A unit speaks only as itself and cannot command; a desk or a server can only command."""
    site = plan.site
    for member in plan.members:
        yield f"user {member.name}"
        if member.is_unit:
            for level in ("verdict", "event", "status", "reply", "progress"):
                yield f"topic write {unit_topic(site, member.name, level)}"
            for addressee in (member.name, ANY_UNIT):
                yield f"topic read {unit_topic(site, addressee, 'command', '+')}"
            yield f"topic read {unit_topic(site, '+', 'status')}"
            yield f"topic readwrite {roster_topic(site, '#')}"
        else:
            yield f"topic read {unit_topic(site, '+', '+')}"
            yield f"topic write {unit_topic(site, '+', 'command', '+')}"
        yield ""


def _join_file(plan: Plan, member: Member, authority: Authority) -> str:
    settings: dict[str, object] = {"site": plan.site, "retired_units": plan.retired_units}
    if member.is_unit:
        settings |= {"unit": member.name, "role": member.role, "retired_site_keys": plan.retired_site_keys}
    else:
        settings["operator"] = member.name
    if member.role != "server":  # which never needs to read biometric data
        settings["site_key"] = plan.site_key
    return "\n".join(
        [
            f"# Secret: whoever holds this file is {member.name} of {plan.site}.",
            *(f"{name} = {json.dumps(value)}" for name, value in settings.items()),
            f'pem = """\n{member.identity}{authority.certificate}"""',
            f'\n[mqtt]\nhost = "{plan.hosts[0]}"\nport = {plan.port}\n',
        ]
    )
