"""One sandbox and one browser for all of these tests. Each test brings its own guests, and puts back what it breaks."""

import html
import os
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from solegate.protocol import commands
from solegate_tools.bench.browser import chromium
from solegate_tools.sandbox.guests import welcome
from solegate_tools.sandbox.people import Person
from solegate_tools.sandbox.sandbox import open_sandbox
from solegate_tools.site.local_site import wait_for

expect.set_options(timeout=30_000)


class Staff:
    """Someone at the desk with no browser. They agree to every question, unless told otherwise."""

    def __init__(self, app, role=None):
        self.client, self.asked = app.test_client(), []
        if role:
            self.post("/sandbox/enter", role=role)

    def get(self, path, **options):
        return self.client.get(path, **options)

    def post(self, path, agree=True, **form):
        headers = {"Origin": "http://localhost", "X-Desk": "1", "Referer": "http://localhost/password"}
        answer = self.client.post(path, data=form, headers=headers, follow_redirects=True)
        if answer.status_code == 409 and agree:
            self.asked.append(html.unescape(answer.text.split('id="question">')[1].split("<")[0]))
            return self.post(path, **form | {"confirmed": self.asked})
        return answer


@pytest.fixture(scope="package")
def sandbox(tmp_path_factory, spa_model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", os.environ.get("TZ", ":/etc/localtime"))  # the desk sets it
        with open_sandbox(tmp_path_factory.mktemp("sandbox"), 0, print, spa_model, has_past=False) as running:
            running.stage.hurried = True
            yield running
    time.tzset()


@pytest.fixture(scope="package")
def browser(sandbox):
    with chromium() as running:
        yield running


@pytest.fixture
def page(sandbox, browser):
    """The manager's, at Reception. An error in a script, or anything that the page's policy refuses, fails the test."""
    context, errors = browser.new_context(base_url=sandbox.address), []
    page = context.new_page()
    page.on("pageerror", errors.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
    page.goto("/")
    page.get_by_role("button", name="Enter as manager").click()
    page.wait_for_url("**/reception")
    yield page
    context.close()
    assert errors == []


@pytest.fixture
def staff(sandbox):
    return lambda role=None, app=sandbox.app: Staff(app, role)


@pytest.fixture
def reception(sandbox):
    return sandbox.spa.unit("reception").client


@pytest.fixture
def guest(sandbox):
    return lambda name, *tickets: welcome(sandbox.spa, Person(name), f"T-{Person(name).seed}", tickets, enrols=False)


@pytest.fixture
def away(sandbox):
    def is_whole():
        statuses = [unit.client.ask(commands.Status()) for unit in sandbox.spa.units.values()]
        feed = sandbox.desk.feed
        time.sleep(0.1)
        return (
            all(s.caught_up and not s.missing for s in statuses)
            and not feed.broker_fault
            and all(feed.is_online.values())
        )

    @contextmanager
    def without(part):
        sandbox.spa.switch(part, False)
        try:
            yield
        finally:
            sandbox.spa.switch(part, True)
            wait_for("the site to be whole", is_whole, 90)

    return without
