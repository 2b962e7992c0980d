import os
import zipfile

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from solegate.protocol import commands
from solegate_tools.sandbox.people import Person
from solegate_tools.site.local_site import wait_for


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def agree(page, name):
    page.get_by_role("dialog").get_by_role("button", name=name, exact=True).click()


def check_accessible(page):
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def test_a_newcomer_is_added_consents_enrols_live_and_walks_in(page, sandbox, reception):
    nina = Person("Nina Newcomer")
    page.get_by_role("searchbox").fill(nina.name)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Name", exact=True)).to_have_value(nina.name)
    page.get_by_label("day", exact=True).check()
    wait_for("the desk to wait for a tap", lambda: sandbox.stage.act("tap", nina, "reception") == [] and tapped(page))
    check_accessible(page)
    press(page, "Add the guest")
    expect(page.locator(".result")).to_contain_text("May come in.")

    page.get_by_role("link", name="Ask for consent").click()
    page.get_by_label("Recognise me by my feet").check()
    check_accessible(page)
    press(page, "Save my answers")
    press(page, "Enrol their stride")
    expect(page.locator("#enrolment")).to_contain_text("0 of 5")
    mat = sandbox.spa.unit("reception").mat
    for _ in range(2):
        mat.play(lambda doorway: doorway.walk(nina.walker), hurried=True)
    expect(page.locator(".prints img").first).to_be_visible()
    assert page.locator(".prints img").count() < 5
    for _ in range(2):
        sandbox.stage.act("walk", nina, "reception")
    expect(page.locator("#enrolment")).to_contain_text("Enrolled.")
    expect(page.locator(".prints img")).to_have_count(5)

    (stored,) = reception.guests(guest=nina.name)
    assert (stored.wristband, stored.strides, stored.passes[0].ticket) == (nina.wristband, 5, "day")
    assert (stored.recognition.operator, stored.learning.given, stored.training.given) == (
        "Sandbox manager",
        False,
        False,
    )
    wait_for(
        "her to get in", lambda: any(m.get("reason") == "verified" for m in sandbox.stage.act("tap", nina, "entrance"))
    )
    expect(page.locator(".verdicts li").first).to_contain_text("Let in Nina Newcomer")


def tapped(page):
    page.wait_for_timeout(300)
    return page.get_by_label("Wristband").last.input_value()


def test_a_refusal_says_why_and_its_cure_lets_the_guest_in(page, guest):
    guest("Rex Refused")
    page.locator("#panel summary").click()
    page.get_by_label("Who").fill("Rex Refused")
    press(page, "Tap")
    refusal = page.locator(".verdicts li", has_text="Rex Refused").first
    expect(refusal).to_contain_text("They have no ticket.")
    refusal.get_by_role("link", name="Give a ticket").click()
    expect(page.locator(".result")).to_contain_text("Cannot come in.")
    press(page, "Give day")
    expect(page.locator(".result")).to_contain_text("May come in.")
    page.evaluate("addEventListener('submit', () => (window.isSent = true))")
    page.get_by_role("button", name="Give day").dispatch_event("click", {"detail": 2})
    assert not page.evaluate("window.isSent")
    press(page, "Tap")
    expect(refusal).to_contain_text("Let in")


def test_a_queue_is_served_by_keyboard_and_by_a_reader_that_types(page, guest):
    guest("Queenie Müller", "day"), guest("Queenie Quick")
    page.keyboard.type("queenie")
    expect(page.locator(".found a")).to_have_count(2)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".result h2")).to_have_text("Queenie Müller")
    page.keyboard.type(Person("Queenie Quick").wristband + "\n")
    expect(page.locator(".result h2")).to_have_text("Queenie Quick")
    page.keyboard.press("Escape")
    expect(page.locator(".result")).to_have_count(0)
    expect(page.get_by_role("searchbox")).to_be_focused()
    press(page, "New guest")
    page.get_by_label("Name", exact=True).fill("Typed Tap")
    page.get_by_label("day", exact=True).check()
    page.keyboard.type("7A9ED1\n")
    expect(page.locator("#guest")).to_contain_text("7A9ED1")


def test_with_the_broker_away_it_says_so_and_keeps_what_was_typed(page, away, reception):
    press(page, "New guest")
    page.get_by_label("Name", exact=True).fill("Pat Patient")
    with away("broker"):
        expect(page.locator("#banner")).to_contain_text("cannot reach the doors")
        press(page, "Add the guest")
        expect(page.locator("[data-problem]")).to_contain_text("Nothing was changed.")
    expect(page.locator("#banner")).to_have_text("")
    press(page, "Add the guest")
    expect(page.locator(".result h2")).to_have_text("Pat Patient")
    assert len(reception.guests(guest="Pat Patient")) == 1


def test_a_name_stays_text_and_erasure_asks_first_and_leaves_nothing(page, sandbox, guest, reception):
    name = "<img src=x onerror=boom()> {{7*7}}"
    key = guest(name, "day")
    sandbox.stage.act("tap", Person(name), "entrance")
    expect(page.locator(".verdicts")).to_contain_text(name)
    own = page.context.new_page()
    own.goto(f"/guests/{key}")
    own.get_by_label("Customer number").fill("half typed")
    reception.ask(commands.EditPass(guest=key, ticket="sauna"))
    expect(own.locator(".rows summary", has_text="sauna")).to_be_visible()
    expect(own.get_by_label("Customer number")).to_have_value("half typed")
    with own.expect_download() as download:
        press(own, "Export their data")
    assert name in zipfile.ZipFile(download.value.path()).read("guest.json").decode()

    consent = page.context.new_page()
    consent.goto(f"/guests/{key}/consent")
    press(own, "Erase")
    expect(own.get_by_role("dialog")).to_contain_text(f"Erase {name} for good?")
    agree(own, "Cancel")
    assert reception.guest(key)
    press(own, "Erase")
    agree(own, "Erase")
    expect(own.locator("[data-notice]")).to_contain_text("Every unit has confirmed.")
    expect(page.locator("body")).not_to_contain_text("onerror")
    expect(consent.locator("body")).not_to_contain_text("onerror")
    assert key not in repr(sandbox.desk.feed.recent.messages)
    assert not any(word.encode() in (sandbox.spa.folder / "desk/desk.db").read_bytes() for word in (key, "onerror"))


def test_an_import_is_checked_first(page, reception, tmp_path):
    rows = "\ufeffMembers\r\n\r\nCustomer ID;Name;Valid until\r\nI-1;Zoë Imported;never\r\nI-2;Bad Date;01/02/2099\r\n"
    page.goto("/import")
    (file := tmp_path / "members.csv").write_text("Kunde,Vorname\n1,Uwe\n")
    page.get_by_label("File").set_input_files(file)
    press(page, "Check the file")
    expect(page.locator("[data-problem]")).to_contain_text("Start it with “customer,name")
    file.write_bytes(rows.encode())
    os.utime(file, (1e9, 1e9))
    press(page, "Check the file")
    expect(page.locator("[data-problem]")).to_contain_text("Choose it again.")
    page.get_by_label("File").set_input_files(file)
    press(page, "Check the file")
    expect(page.locator("#imported")).to_contain_text("Checked.")
    page.get_by_text("More options", exact=True).click()
    page.get_by_label("Replace wristbands").check()
    expect(page.locator("#imported")).to_be_empty()
    press(page, "Check the file")
    expect(page.locator("#imported")).to_contain_text("Line 5, Valid until")
    assert "--" not in page.locator("#imported").inner_text() and not reception.guests(customer="I-1")
    press(page, "Import 1 guest")
    agree(page, "Import")
    expect(page.locator("#imported h2")).to_have_text("Imported")
    assert reception.guests(customer="I-1")[0].guest == "Zoë Imported"


def test_the_mat_shows_its_pressure_live(page, sandbox):
    page.goto("/units/sauna")
    expect(page.locator("#pressure")).to_contain_text("Nothing is on the mats.")

    def is_seen():
        sandbox.stage.act("walk", Person("A stranger"), "sauna")
        page.wait_for_timeout(400)
        return "Hardest on channel" in page.locator("#pressure").inner_text()

    assert wait_for("the pressure to show", is_seen)


def test_every_page_is_accessible_fits_a_phone_and_shows_no_key(page, sandbox, guest):
    key = guest("Axel " + "Long" * 20, "day")
    sandbox.stage.act("tap", Person("Axel " + "Long" * 20), "entrance")
    page.set_viewport_size({"width": 360, "height": 740})
    names = "inside report rules lockdown recognition conflicts import staff audit audit/desk units units/entrance"
    names += " units/entrance/doctor"
    for path in (f"reception/{key}", f"guests/{key}", *names.split(), "password", "sandbox", "sign-in"):
        assert page.goto(f"/{path}").ok, path
        page.evaluate("document.querySelectorAll('main details:first-of-type').forEach(each => each.open = true)")
        check_accessible(page)
        assert key not in page.locator("body").inner_text()
        expect(page.locator(".sandbox")).to_contain_text("Simulated")
