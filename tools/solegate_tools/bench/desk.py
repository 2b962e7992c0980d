"""The desk with 100,000 guests, and the start of a sandbox. The desk and both units are processes of their own."""

import re
import secrets
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from solegate.config import Config, load_config
from solegate.protocol import commands
from solegate.roster.dossier import Dossier
from solegate.roster.guest import Changes, Wristband, to_facts
from solegate.roster.passes import Pass
from solegate.roster.record import Record
from solegate.roster.roster import MAX_GUESTS
from solegate.roster.rules import SiteRules
from solegate.roster.versions import Author, changed
from solegate.store.store import Store
from solegate_tools.bench.browser import chromium
from solegate_tools.bench.crowd import SOLEGATE, status_of, unit_process
from solegate_tools.bench.figures import Figure
from solegate_tools.client import local_socket
from solegate_tools.sandbox.devices import Reader
from solegate_tools.sandbox.people import day_guest
from solegate_tools.site.folder import write_site
from solegate_tools.site.local_site import free_port, private_broker, wait_for
from solegate_tools.site.plan import Plan

INSIDE, ROUNDS, VERDICTS = 600, 7, 20
SEARCHES = ("a", "zoe mul", "hugo fern 17", "C-99999", "0001869F", "nobody")
PAGES = "reception inside report rules lockdown recognition conflicts import staff audit units units/entrance metrics"
RULES = {"time_zone": "UTC", "zones": {"spa": {}}, "doors": {"entrance": {"leaves": "outside", "enters": "spa"}}}
_TIME_OF_REQUEST = """async ([path, text]) => {
    const began = performance.now();
    const answer = await fetch(path, text ? {method: "POST", body: new URLSearchParams({text})} : {});
    if (!answer.ok) throw Error(await answer.text());
    await answer.text();
    return performance.now() - began;
}"""
_NOTE_NEXT_VERDICT = """() => {
    window.painted = new Promise((resolve) => {
        const observer = new MutationObserver(() => requestAnimationFrame(() => resolve(Date.now())));
        observer.observe(document.getElementById("verdicts"), {childList: true});
    });
}"""


def run() -> Iterator[Figure]:
    yield from with_guests(MAX_GUESTS)
    started = time.perf_counter()
    with _command("sandbox", "--port", "0", until=r"ready at (\S+)"):
        yield Figure("A new sandbox is ready", time.perf_counter() - started, "s", at_most=60)


def with_guests(guests: int) -> Iterator[Figure]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="solegate-bench-")))
        reader = stack.enter_context(closing(Reader(folder / "reader")))
        door = stack.enter_context(_site(folder, guests))
        for number in range(INSIDE):
            _tap(door, reader, number)
        link = stack.enter_context(
            _command("desk", "--config", folder / "site/desk.toml", "--port", "0", until=r"first at (\S+)")
        )
        page = _signed_in(stack.enter_context(chromium()).new_page(), link)
        key = local_socket.ask(door, commands.Guests(customer="C-1")).guests[0].guest_key
        first_ms = page.evaluate(_TIME_OF_REQUEST, ["/reception/search", "nobody"])
        yield Figure("Desk: the first search after signing in", first_ms, "ms")
        slowest, text = max((_median_ms(page, "/reception/search", text), text) for text in SEARCHES)
        yield Figure(f"Desk, {guests:,} guests: the slowest search", slowest, "ms", at_most=100, note=text)
        for path in (*PAGES.split(), "reception/KEY", "guests/KEY"):
            yield Figure(f"Desk: /{path}", _median_ms(page, f"/{path.replace('KEY', key)}"), "ms", at_most=100)
        delays = [_verdict_delay_ms(page, door, reader, INSIDE + number) for number in range(VERDICTS)]
        note = f"median {median(delays):.0f} ms"
        yield Figure(f"Desk: a verdict on the screen, longest of {VERDICTS}", max(delays), "ms", at_most=200, note=note)


@contextmanager
def _site(folder: Path, guests: int) -> Iterator[Config]:
    """Run a reception and an entrance that hold every guest, and give the entrance's settings."""
    plan, dossiers = (
        Plan.new("spa", ["127.0.0.1"], free_port(), folder / "site/broker"),
        list(map(_guest, range(guests))),
    )
    plan.add("reception", "reception")
    plan.add("entrance", "door")
    write_site(folder / "site", plan)
    with ExitStack() as stack:
        stack.enter_context(private_broker(folder, plan.port, (folder / "site/broker/mosquitto.conf").read_text()))
        for unit, devices in (("reception", ""), ("entrance", 'wristband = { path = "reader" }')):
            (settings := folder / f"{unit}.toml").write_text(
                f'join = "site/{unit}.toml"\nstate_dir = "{unit}"\n{devices}'
            )
            _fill_store(load_config(settings), dossiers)
            _await_caught_up(config := stack.enter_context(unit_process(settings)))
        local_socket.ask(config, commands.SetRules(rules=SiteRules.model_validate(RULES)))
        yield config


def _guest(number: int) -> Dossier:
    changes: Changes = {"name": day_guest(number).name, "customer": f"C-{number}", "passes": (Pass(until_s=4e9),)}
    changes["wristband"] = Wristband(f"{number:08X}")
    return Dossier(changed(Record(secrets.token_hex(16), {}), Author("desk", ""), to_facts(changes)))


def _fill_store(config: Config, dossiers: list[Dossier]) -> None:
    config.state_dir.mkdir()
    with closing(Store.open(config.state_dir, config.store_key)) as store, store.transaction():
        for dossier in dossiers:
            store.guests.save(None, dossier)


def _await_caught_up(unit: Config) -> None:
    while not ((status := status_of(unit)) and status.caught_up):
        time.sleep(0.5)


@contextmanager
def _command(*arguments: object, until: str) -> Iterator[str]:
    """Run `solegate`, and give what the pattern finds in its output."""
    with subprocess.Popen([*SOLEGATE, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[1] for line in process.stdout or () if (found := re.search(until, line)))
        finally:
            process.terminate()


def _signed_in(page: Page, link: str) -> Page:
    page.goto(link)
    for name in ("name", "password", "again"):
        page.locator(f"input[name={name}]").fill("the benchmark")
    page.get_by_role("button").click()
    page.wait_for_selector(".verdicts .good", timeout=120_000)
    return page


def _tap(door: Config, reader: Reader, number: int) -> float:
    """Tap a wristband, and return the time of its verdict."""
    only = commands.ReadHistory(wristband=f"{number:08X}", topic="verdicts")
    reader.tap(f"{number:08X}")
    verdict = wait_for("a verdict", lambda: local_socket.ask(door, only).messages)[0]
    return datetime.fromisoformat(verdict["time"]).timestamp()


def _median_ms(page: Page, path: str, text: str = "") -> float:
    return float(median(page.evaluate(_TIME_OF_REQUEST, [path, text]) for _ in range(ROUNDS)))


def _verdict_delay_ms(page: Page, door: Config, reader: Reader, number: int) -> float:
    page.evaluate(_NOTE_NEXT_VERDICT)
    decided_s = _tap(door, reader, number)
    return float(page.evaluate("painted")) - 1000 * decided_s
