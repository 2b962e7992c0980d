import json
from functools import partial
from typing import Annotated, Any

import typer

from solegate_tools.cli.common import INSTALLED, ConfigOption, new_app
from solegate_tools.display.terminal import local_time, printable

app = new_app()


@app.command()
def watch(
    as_json: Annotated[bool, typer.Option("--json", help="The messages as they are, one a line.")] = False,
    config: ConfigOption = INSTALLED,
    unit: Annotated[str | None, typer.Option(help="Only this unit.")] = None,
) -> None:
    """Show the site's verdicts, events and status as the server sees them, until Ctrl-C."""
    from solegate.config import load_config
    from solegate_tools.client.broker import BrokerClient

    def show(kind: str, sender: str, message: dict[str, Any]) -> None:
        if unit in (None, sender):
            line = json.dumps({"unit": sender, "topic": kind} | message) if as_json else _line(kind, sender, message)
            print(printable(line), flush=True)

    def show_change(sender: str, status: dict[str, Any]) -> None:
        gist = status.get("state"), status.get("faults")
        if gists.get(sender) != gist:
            gists[sender] = gist
            show("status", sender, status)

    gists: dict[str, object] = {}
    with BrokerClient(load_config(config)) as desk:
        for kind in ("verdict", "event"):
            desk.listen(kind, partial(show, kind))
        desk.listen("status", show_change)
        for sender, status in desk.units.items():
            show_change(sender, status.model_dump() if status else {"state": "offline"})
        while True:
            desk.wait(lambda: False, 3600)


def _line(kind: str, sender: str, message: dict[str, Any]) -> str:
    try:
        if kind == "status":
            return f"{'':8}  {sender:<10}  {message['state']} " + " ".join(
                f["cause"] for f in message.get("faults", ())
            )
        what = f"{message['decision']:<7}{message['reason']}" if kind == "verdict" else message["type"]
        details = {"score": message["score"]} if kind == "verdict" else message["detail"]
        extras = [
            f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in details.items() if value is not None
        ]
        if message["late"]:
            extras.append("late")
        start = f"{local_time(message['time'], '%H:%M:%S')}  {sender:<10}  {message['seq']:>6}"
        return f"{start}  {what:<24}{message['guest'] or '':<20} {' '.join(extras)}".rstrip()
    except (KeyError, TypeError, ValueError, AttributeError):
        return f"{'':8}  {sender:<10}  sent a {kind} that is not Solegate's"
