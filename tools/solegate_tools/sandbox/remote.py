"""Working the panel of a running sandbox from another process."""

from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode

from solegate.errors import SolegateError

PATIENCE_S = 120


def press(port: int, control: str, fields: dict[str, str]) -> str:
    """Send one of the panel's forms, and return what came of it."""
    try:
        status, cookie, _ = _post(port, "enter", {"role": "technician"})
        if status != 303:
            raise SolegateError(f"What listens on port {port} is no sandbox. Give the sandbox's --port.")
        status, _, text = _post(port, control, fields, cookie)
    except (OSError, HTTPException):
        raise SolegateError(f"No sandbox answers on port {port}. Start one with `solegate sandbox`.") from None
    if status != 200:
        raise SolegateError(text)
    return text


def _post(port: int, control: str, fields: dict[str, str], cookie: str = "") -> tuple[int, str, str]:
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
    headers = {"Origin": f"http://127.0.0.1:{port}", "Cookie": cookie, "Accept": "text/plain"}
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    try:
        connection.request("POST", f"/sandbox/{control}", urlencode(fields), headers)
        answer = connection.getresponse()
        return answer.status, answer.getheader("Set-Cookie", "").partition(";")[0], answer.read().decode()
    finally:
        connection.close()
