"""Every page of the desk, with 100 guests and at the limits of guests and journal, and the start of a sandbox."""

import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, datetime, timedelta
from statistics import median

from playwright.sync_api import Page

from solegate.config import Config
from solegate.protocol import commands
from solegate_tools.bench.browser import chromium
from solegate_tools.bench.commands import Seconds, judge_both
from solegate_tools.bench.crowd import SOLEGATE
from solegate_tools.bench.figures import Figure
from solegate_tools.bench.floors import python_start, stored_record
from solegate_tools.bench.stocked import JOURNAL_DAYS, LARGE, SMALL, Size, stocked
from solegate_tools.client import local_socket
from solegate_tools.sandbox.devices import Reader
from solegate_tools.site.local_site import wait_for

MOST_INSIDE, ROUNDS, VERDICTS = 600, 5, 10
SEARCHES = ("a", "zoe mul", "hugo fern 17", "C-88888", "00015B38", "nobody")
PAGES = (
    *("reception", "reception/KEY", "reception/verdicts", "live/banner", "guests/KEY", "guests/KEY/consent"),
    *("guests/KEY/enrolment", "inside", "report", "rules", "lockdown", "recognition", "conflicts", "import", "staff"),
    *("audit", "audit?by=nobody", "audit?day=LONG_AGO", "audit/desk", "units", "units/entrance", "metrics"),
)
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
    small, large = _measure(SMALL), _measure(LARGE)
    yield from judge_both("Desk: {}", stored_record().times(1000), small, large, at_most=15)
    floor, started = python_start(), time.perf_counter()
    with _command("sandbox", "--port", "0", until=r"ready at (\S+)"):
        yield floor.judge("A new sandbox is ready", time.perf_counter() - started, at_most=4000)


def _measure(size: Size) -> Seconds:
    site, inside = stocked(size), range(10, 10 + min(MOST_INSIDE, size.guests // 2))
    with ExitStack() as stack:
        door, reader = stack.enter_context(site.running())
        for number in inside:
            _tap(door, reader, number)
        link = stack.enter_context(_command("desk", "--config", site.desk_file, "--port", "0", until=r"first at (\S+)"))
        page = _signed_in(stack.enter_context(chromium()).new_page(), link)
        key = local_socket.ask(door, commands.Guests(customer="C-10")).guests[0].guest_key
        long_ago = str(date.today() - timedelta(JOURNAL_DAYS - 1))
        seconds = {"the first search": page.evaluate(_TIME_OF_REQUEST, ["/reception/search", "nobody"]) / 1000}
        seconds["the slowest search"] = max(_median_s(page, "/reception/search", text) for text in SEARCHES)
        for path in PAGES:
            seconds[f"/{path}"] = _median_s(page, "/" + path.replace("KEY", key).replace("LONG_AGO", long_ago))
        delays = [_verdict_delay_s(page, door, reader, inside.stop + number) for number in range(VERDICTS)]
        return seconds | {f"a verdict on the screen, longest of {VERDICTS}": max(delays)}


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
    only = commands.ReadJournal(
        wristband=f"{number:08X}", from_seq=local_socket.ask(door, commands.Status()).last_seq + 1
    )
    reader.tap(f"{number:08X}")
    verdict = wait_for("a verdict", lambda: local_socket.ask(door, only).messages)[0]
    return datetime.fromisoformat(verdict["time"]).timestamp()


def _median_s(page: Page, path: str, text: str = "") -> float:
    return float(median(page.evaluate(_TIME_OF_REQUEST, [path, text]) for _ in range(ROUNDS))) / 1000


def _verdict_delay_s(page: Page, door: Config, reader: Reader, number: int) -> float:
    page.evaluate(_NOTE_NEXT_VERDICT)
    decided_s = _tap(door, reader, number)
    return float(page.evaluate("painted")) / 1000 - decided_s
