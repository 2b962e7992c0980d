import ssl
import subprocess
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

from solegate.errors import SolegateError
from solegate.update import download as module
from solegate.update import limits
from solegate.update.download import download

BODY = bytes(range(256)) * 1000


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers = {
            "/whole": (200, {"Content-Length": len(BODY)}),
            "/unannounced": (200, {}),
            "/cut": (200, {"Content-Length": len(BODY) + 1}),
            "/huge": (200, {"Content-Length": 10**12}),
            "/moved": (302, {"Location": "/whole"}),
            "/to-http": (302, {"Location": f"http://127.0.0.1:{self.server.server_port}/whole"}),
        }.get(self.path, (404, {}))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):  # the client may have seen enough
            self.wfile.write(BODY if status == 200 else b"")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    command = "openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=updates -addext"
    subprocess.run([*command.split(), "subjectAltName=IP:127.0.0.1"], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")
    with HTTPServer(("127.0.0.1", 0), Pages) as http:
        http.socket = context.wrap_socket(http.socket, server_side=True)
        Thread(target=http.serve_forever, args=[0.01]).start()
        yield SimpleNamespace(url=f"https://127.0.0.1:{http.server_port}", ca=(folder / "cert").read_text())
        http.shutdown()


@pytest.mark.parametrize("page", ["whole", "unannounced", "moved"])
def test_a_download_arrives_whole(server, tmp_path, page):
    path = download(f"{server.url}/{page}", tmp_path, server.ca)
    assert list(tmp_path.iterdir()) == [path]
    assert (path.suffix, path.read_bytes()) == (".bundle", BODY)


@pytest.mark.parametrize(
    ("page", "cause"),
    [("cut", "cut short"), ("huge", "over 1000 MB"), ("to-http", "unknown url type: http"), ("absent", "Not Found")],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, page, cause):
    with pytest.raises(SolegateError, match=cause):
        download(f"{server.url}/{page}", tmp_path, server.ca)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("owner", "limit", "value", "cause"),
    [
        (module, "MAX_BUNDLE_BYTES", len(BODY) - 1, "not a bundle"),
        (module, "DEADLINE_S", -1, "took over"),
        (limits, "RESERVE_BYTES", 10**18, "too full"),
    ],
)
def test_limits_hold_when_no_length_is_announced(server, tmp_path, monkeypatch, owner, limit, value, cause):
    monkeypatch.setattr(owner, limit, value)
    with pytest.raises(SolegateError, match=cause):
        download(f"{server.url}/unannounced", tmp_path, server.ca)
    assert not list(tmp_path.iterdir())


def test_an_unknown_authority_is_refused(server, tmp_path):
    with pytest.raises(SolegateError, match="certificate verify failed"):
        download(f"{server.url}/whole", tmp_path)


def test_only_https_is_fetched(server, tmp_path):
    for url in (f"{server.url}/whole".replace("https", "http"), tmp_path.as_uri(), ""):
        with pytest.raises(SolegateError, match="must start with https"):
            download(url, tmp_path)
