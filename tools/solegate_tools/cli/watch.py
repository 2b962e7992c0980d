import json
import time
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
    from solegate_tools.client.watcher import Watcher

    def show(kind: str, sender: str, message: dict[str, Any]) -> None:
        if unit in (None, sender):
            line = json.dumps({"unit": sender, "topic": kind} | message) if as_json else _line(kind, sender, message)
            print(printable(line), flush=True)

    def tell(news: str) -> None:
        typer.echo(f"{time.strftime('%H:%M:%S')}  {printable(news)}", err=as_json)

    with BrokerClient(load_config(config)) as desk:
        desk.went_away.subscribe(lambda cause: tell(f"The broker is away, and is being tried again. {cause}"))
        desk.came_back.subscribe(lambda: tell("The broker is back. `solegate log` has what was missed."))
        Watcher(desk, show).follow()


def _line(kind: str, sender: str, message: dict[str, Any]) -> str:
    try:
        if kind == "status" and message.get("silent"):
            return f"{'':8}  {sender:<10}  offline It does not answer. Check its power and network."
        if kind == "status":
            return f"{'':8}  {sender:<10}  {message['state']} " + " ".join(
                f["cause"] for f in message.get("faults", ())
            )
        what = f"{message['decision']:<7}{message['reason']}" if kind == "verdict" else message["type"]
        details = (
            {name: message.get(name) for name in ("score", "wristband", "card")}
            if kind == "verdict"
            else message["detail"]
        )
        extras = [
            f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in details.items() if value is not None
        ]
        if message["late"]:
            extras.append("late")
        start = f"{local_time(message['time'], '%H:%M:%S')}  {sender:<10}  {message['seq']:>6}"
        return f"{start}  {what:<24}{message['guest'] or '':<20} {' '.join(extras)}".rstrip()
    except (KeyError, TypeError, ValueError, AttributeError):
        return f"{'':8}  {sender:<10}  sent a {kind} that is not Solegate's"
