"""`serve --web-app`, through plain HTTP: the page's files, and which pages may call."""

import http.client
import json
import socket
import ssl
from contextlib import closing
from importlib.resources import files
from urllib.parse import urlsplit

import pytest

from tablefold.service import Settings
from tests.support.login import LOGIN_FLAGS, signed_in
from tests.support.processes import wait_until
from tests.support.sockets import play_socket
from tests.support.tools import make_certificate
from tests.web.test_socket import refusal_of
from tests.web.test_web_port import JSON, fetch, path_of

STATIC = files("tablefold.service") / "web_app/static"


def get(server, path, verb="GET", **headers):
    return fetch(server.web_port, path, headers=headers, verb=verb)


def test_every_built_file_is_served_under_a_strict_policy(web_app):
    kinds = {
        "html": "text/html",
        "js": "text/javascript",
        "css": "text/css",
        "svg": "image/svg+xml",
    }
    for file in STATIC.iterdir():
        status, headers, text = get(web_app, f"/{file.name.removesuffix('index.html')}?from=mail")
        assert (status, text) == (200, file.read_text())
        assert headers.get_content_type() == kinds[file.name.rpartition(".")[2]]
        policy = dict(each.split(None, 1) for each in headers["content-security-policy"].split(";"))
        assert {policy[each] for each in ("default-src", "base-uri", "frame-ancestors")} == {
            "'none'"
        }
        assert set(policy.values()) == {"'none'", "'self'"}
        assert headers["x-content-type-options"] == "nosniff"
        assert headers["referrer-policy"] == "no-referrer"
    assert f"Serving the page on {web_app.url}/\n" in web_app.log()


def test_a_file_is_sent_again_only_if_it_has_changed(web_app):
    _, headers, text = get(web_app, "/page.js", "HEAD")
    assert (text, headers["cache-control"]) == ("", "no-cache")
    assert int(headers["content-length"]) == len((STATIC / "page.js").read_bytes())
    for held in (headers["etag"], f'"old", W/{headers["etag"]}'):
        status, again, text = get(web_app, "/page.js", **{"if-none-match": held})
        assert (status, again["etag"], text) == (304, headers["etag"], "")
    assert get(web_app, "/page.css", **{"if-none-match": headers["etag"]})[0] == 200


@pytest.mark.parametrize("path", ["/other.js", "/../settings.py", "/%2e%2e/py.typed", "/page.js/"])
def test_no_other_file_is_served(web_app, path):
    assert get(web_app, path)[0] == 404


def test_the_page_is_served_only_when_asked_for(web):
    assert [get(web, path)[0] for path in ("/", "/page.js")] == [404, 404]


def test_the_page_has_a_port_by_default():
    ports = [Settings(web_app=True, web_port=port).web_port for port in (None, 0, 81)]
    assert (ports, Settings().web_port) == ([8080, 0, 81], None)


@pytest.mark.parametrize(
    ("host", "origin", "is_let_in"),
    [
        ("127.0.0.1:8080", "http://127.0.0.1:8080", True),
        ("localhost:8080", "http://localhost:8080", True),
        ("[::1]:8080", "http://[::1]:8080", True),
        ("cards.example", "https://cards.example", True),
        ("listed.example", "http://listed.example", True),
        ("rebound.example:8080", None, True),
        ("rebound.example:8080", "http://rebound.example:8080", False),
        ("rebound.example:8080", "null", False),
        ("localhost.example", "http://localhost.example", False),
        ("127.0.0.1.example", "http://127.0.0.1.example", False),
        ("127.0.0.1:8080", "http://127.0.0.1:8000", False),
        ("127.0.0.1:8080", "https://other.example", False),
    ],
)
async def test_which_pages_may_call_and_open_a_socket(web_app, host, origin, is_let_in):
    headers = JSON | {"host": host} | ({"origin": origin} if origin else {})
    status, _, text = fetch(web_app.web_port, path_of("ListGames"), "{}", headers)
    connected = socket.create_connection(("127.0.0.1", web_app.web_port))
    url = urlsplit(f"//{host}")
    name = host.removesuffix(f":{url.port}")
    opening = play_socket(url.port or 80, host=name, sock=connected, origin=origin)
    if is_let_in:
        assert status == 200
        async with opening as opened:
            assert (await opened.read()).server_time_micros
    else:
        assert (status, "--cors-origins" in text) == (403, True)
        assert (await refusal_of(opening))[0] == 403


def test_over_tls_with_a_key_and_a_login_a_verified_player_needs_no_key(start_web, tmp_path):
    cert, key = make_certificate(tmp_path)
    access = "--api-key", "the-api-key", *LOGIN_FLAGS, "--open-to-verified"
    server = start_web("--web-app", "--tls-cert", cert, "--tls-key", key, *access)
    origin, trusting = (
        f"https://127.0.0.1:{server.web_port}",
        ssl.create_default_context(cafile=cert),
    )
    wait_until(lambda: f"Serving the page on {origin}/\n" in server.log())

    def ask(verb, path, body=None, headers=()):
        https = http.client.HTTPSConnection("127.0.0.1", server.web_port, context=trusting)
        with closing(https):
            https.request(verb, path, body, JSON | {"origin": origin} | dict(headers))
            response = https.getresponse()
            return response.status, response.read()

    assert ask("GET", "/") == (200, (STATIC / "index.html").read_bytes())
    for name in ("CreateMatch", "ListMatches"):
        call = "POST", path_of(name), json.dumps({"game": "takeover"})
        assert (ask(*call)[0], ask(*call, signed_in("zoe"))[0]) == (401, 200)
