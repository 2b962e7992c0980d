"""A site's rules as a TOML file."""

import json
import re
from collections.abc import Iterator
from datetime import date, time
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from solegate.config import read_toml
from solegate.errors import ErrorCode, Refused
from solegate.roster.rules import SiteRules
from solegate.schema import explain


def read_rules_file(path: Path) -> SiteRules:
    try:
        return SiteRules.model_validate(_with_dates_as_text(read_toml(path)))
    except ValidationError as error:
        raise Refused(ErrorCode.INVALID_RULE, f"{path}: {explain(error, SiteRules, 'a rule')}") from None


def rules_as_toml(rules: SiteRules) -> str:
    """A file that reads as the same rules."""
    return "\n".join(_lines({"closing_time": rules.closing_time} | rules.to_fact())) + "\n"


def _with_dates_as_text(value: Any) -> Any:
    """TOML has dates and times of its own, which need no quotes."""
    match value:
        case dict():
            return {key: _with_dates_as_text(each) for key, each in value.items()}
        case list():
            return [_with_dates_as_text(each) for each in value]
        case time():
            return value.isoformat().removesuffix(":00")
        case date():
            return value.isoformat()
    return value


def _lines(rules: dict[str, Any]) -> Iterator[str]:
    yield from _pairs({name: rules[name] for name in ("time_zone", "closing_time", "groups") if name in rules})
    for name, zone in rules.get("zones", {}).items():
        yield from ("", f"[zones.{_key(name)}]", *_pairs(zone))
    if "doors" in rules:
        yield from ("", "[doors]", *_pairs(rules["doors"]))
    for name, ticket in rules.get("tickets", {}).items():
        yield from ("", f"[tickets.{_key(name)}]", *_pairs(ticket))


def _pairs(table: dict[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        written = f"{{ {', '.join(_pairs(value))} }}" if isinstance(value, dict) else _as_json(value)
        yield f"{_key(key)} = {written}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _as_json(name)


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
