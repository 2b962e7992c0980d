import socket
import ssl
from http.client import HTTPSConnection

import pytest

from solegate.config import load_config
from solegate.errors import SolegateError
from solegate_tools.desk.accounts import Role
from solegate_tools.desk.app import create_app
from solegate_tools.desk.desk import Desk
from solegate_tools.desk.server import Listener, serving
from solegate_tools.desk.throttle import Throttle
from solegate_tools.site.authority import Authority

KEY, PASSWORD = "a" * 32, "three plain words"
OPEN_TO_ALL = {"static", "sign_in.page", "sign_in.sign_in", "sign_in.set_up", "sandbox.enter"}
FOR_ALL_STAFF = ("sign_in.", "live.", "sandbox.")
FOR_RECEPTION = ("reception.", "passes.", "enrolment.", "rights.consent", "inside.page", "doors.open_by_hand", "guest.")


def requests_of(sandbox, person):
    """Each endpoint, with a call that has this person ask for it."""
    for rule in sandbox.app.url_map.iter_rules():
        if rule.endpoint in OPEN_TO_ALL:
            continue
        path = rule.build(dict.fromkeys(rule.arguments, KEY))[1]
        yield (
            rule.endpoint,
            lambda path=path, rule=rule: (
                person.get(path, headers={"X-Desk": "1"}) if "GET" in rule.methods else person.post(path, agree=False)
            ),
        )


def test_every_page_needs_a_sign_in(sandbox, staff):
    assert {ask().status_code for _, ask in requests_of(sandbox, staff())} == {401}


@pytest.mark.parametrize(("role", "own"), [("receptionist", FOR_RECEPTION), ("technician", ("units.", "metrics."))])
def test_a_role_reaches_only_its_own_pages(sandbox, staff, role, own):
    for endpoint, ask in requests_of(sandbox, staff(role)):
        if not endpoint.startswith(FOR_ALL_STAFF):
            is_allowed = endpoint.startswith(own) and endpoint != "guest.suspend"
            assert (ask().status_code not in (401, 403)) == is_allowed, endpoint


def test_a_receptionist_cannot_make_a_guest_staff(staff, guest, reception):
    key, person = guest("Not Staff"), staff("receptionist")
    assert person.post(f"/guests/{key}/details", name="Not Staff", groups=["staff"]).status_code == 403
    person.post(f"/guests/{key}/details", name="Not Staff", groups=["women"])
    assert reception.guest(key).groups == ["women"]


@pytest.mark.parametrize("origin", [None, "null", "http://localhost:1", "https://localhost", "http://other.test"])
def test_another_site_cannot_send_a_form(staff, origin):
    assert (
        staff("manager").client.post("/inside/clear", headers={"Origin": origin} if origin else {}).status_code == 403
    )


def test_another_host_name_gets_nothing(staff):
    assert staff().get("/sign-in", base_url="http://other.test").status_code == 421


def test_the_signed_in_person_is_the_operator_until_their_account_goes(sandbox, staff, guest):
    manager, ida, key = staff("manager"), staff(), guest("Audited Guest")
    manager.post("/staff", name="Ida", role="receptionist", password=PASSWORD)
    assert sandbox.desk.accounts.named("ida").hash.startswith("$argon2id$")
    assert ida.post("/sign-in", name="ida", password=PASSWORD, next="//other.test").request.path == "/reception"
    ida.post(f"/guests/{key}/tickets", ticket="day")
    trail = manager.get("/audit?by=Ida").text
    assert "Audited Guest</bdi></a>: Gave the ticket “day”." in trail and "Till 1" not in trail
    manager.post("/staff/remove", name="Ida")
    assert ida.get("/reception").location.startswith("/sign-in")
    assert "Removed the account of Ida." in manager.get("/audit/desk").text


def test_repeated_guesses_must_wait(staff):
    statuses = [staff().post("/sign-in", name="Guesser", password="wrong").status_code for _ in range(5)]
    assert statuses == [422] * 4 + [429]


def test_the_wait_doubles_and_an_address_cannot_try_many_names():
    now = [0]
    throttle = Throttle(lambda: now[0])
    assert [throttle.begin("Ann", "a") for _ in range(5)] == [0, 0, 0, 0, 5]
    now[0] = 5
    assert [throttle.begin("ANN", "b") for _ in range(2)] == [0, 10]
    assert [throttle.begin(str(number), "c") for number in range(21)] == [0] * 20 + [5]


def test_a_new_desk_has_no_password_and_its_link_makes_one_manager(sandbox, tmp_path):
    desk = Desk(load_config(sandbox.spa.file("desk")), tmp_path)
    client, form = (
        create_app(desk, ["localhost"]).test_client(),
        {"name": "Mo", "password": PASSWORD, "again": PASSWORD},
    )
    tries = [
        ("/sandbox/enter", form),
        ("/set-up/guess", form),
        (link := f"/set-up/{desk.setup_token}", form | {"again": ""}),
    ]
    answers = [
        client.post(path, data=data, headers={"Origin": "http://localhost"})
        for path, data in [*tries, (link, form), (link, form)]
    ]
    assert [answer.status_code for answer in answers] == [404, 404, 422, 303, 404]
    for change in (desk.accounts.remove, lambda name: desk.accounts.set_role(name, Role.TECHNICIAN)):
        with pytest.raises(SolegateError, match="only manager"):
            change("Mo")


@pytest.mark.parametrize(
    "where", [{"host": "0.0.0.0", "names": ("desk.test",)}, {"names": ("desk.test",)}, {"host": ""}]
)
def test_beyond_loopback_it_needs_tls(where):
    with pytest.raises(SolegateError, match="needs TLS"):
        Listener(**where)


def test_under_tls_a_silent_client_holds_up_nobody(sandbox, tmp_path):
    authority = Authority.found("test")
    (tmp_path / "desk.pem").write_text(authority.issue("desk", ["127.0.0.1"]))
    listener, desk = Listener(certificate=tmp_path / "desk.pem"), Desk(load_config(sandbox.spa.file("desk")), tmp_path)
    with serving(create_app(desk, listener.host_names), listener) as address:
        port, trust = int(address.rpartition(":")[2]), ssl.create_default_context(cadata=authority.certificate)
        with socket.create_connection(("127.0.0.1", port)):
            browser = HTTPSConnection("127.0.0.1", port, context=trust, timeout=9)  # the server would wait for 10 s
            form = f"name=Mo&password={'x' * 10}&again={'x' * 10}"
            headers = {"Origin": address, "Content-Type": "application/x-www-form-urlencoded"}
            browser.request("POST", f"/set-up/{desk.setup_token}", form, headers)
            assert "Secure; HttpOnly" in browser.getresponse().getheader("Set-Cookie")
            browser.close()
