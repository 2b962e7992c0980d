"""The MQTT interface as an AsyncAPI 3.0 document, made from the models that the unit itself uses."""

import inspect
from typing import Any, Literal

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from solegate import __version__
from solegate.link.topics import unit_topic
from solegate.protocol.commands import COMMANDS
from solegate.protocol.messages import Event, Presence, Progress, Reply, Status, Verdict

PUBLISHED: dict[str, tuple[type[BaseModel], ...]] = {
    "verdict": (Verdict,),
    "event": (Event,),
    "status": (Status, Presence),
    "reply": (Reply,),
    "progress": (Progress,),
}
_SCHEMAS = "#/components/schemas/"


def document() -> dict[str, Any]:
    commands = {name: command for name, command in COMMANDS.items() if not command.local_only}
    published = [model for models in PUBLISHED.values() for model in models]
    results = [command.result_type() for command in commands.values()]
    models: list[tuple[type[BaseModel], Literal["validation", "serialization"]]] = [
        *((model, "serialization") for model in (*published, *results)),
        *((command, "validation") for command in commands.values()),
    ]
    references, schemas = models_json_schema(models, ref_template=_SCHEMAS + "{model}")
    reference = {model: schema for (model, _), schema in references.items()}
    channels = {
        level: _channel(level, {m.__name__: reference[m] for m in models}) for level, models in PUBLISHED.items()
    }
    operations = {level: {"action": "send", "channel": {"$ref": f"#/channels/{level}"}} for level in PUBLISHED}
    for name, command in commands.items():
        payload = {"allOf": [reference[command], {"required": ["id"]}]}
        result = {"allOf": [reference[Reply], {"properties": {"result": _nullable(reference[command.result_type()])}}]}
        channels[f"command_{name}"] = _channel(f"command/{name}", {name: payload})
        channels[f"reply_{name}"] = _channel("reply", {name: result})
        operations[f"command_{name}"] = {
            "action": "receive",
            "description": inspect.cleandoc(command.__doc__ or ""),
            "channel": {"$ref": f"#/channels/command_{name}"},
            "reply": {"channel": {"$ref": f"#/channels/reply_{name}"}},
        }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "A Solegate unit", "version": __version__, "description": "MQTT 5, QoS 1."},
        "defaultContentType": "application/json",
        "channels": channels,
        "operations": operations,
        "components": {"schemas": schemas["$defs"]},
    }


def _channel(levels: str, payloads: dict[str, Any]) -> dict[str, Any]:
    return {
        "address": unit_topic("{site}", "{unit}", levels),
        "parameters": {"site": {}, "unit": {}},
        "messages": {name: {"payload": payload} for name, payload in payloads.items()},
    }


def _nullable(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [schema, {"type": "null"}]}
