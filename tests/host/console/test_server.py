import http.client
import json
import threading
from urllib.parse import urlsplit

import pytest

from lingodroids.errors import UserError
from lingodroids.host.console import server
from lingodroids.host.console.server import Console
from lingodroids.host.console.view import Exchange

ELSEWHERE = "127.0.0.2"  # stands in for an address on the network


@pytest.fixture
def console(monkeypatch):
    monkeypatch.setattr(server, "FAREWELL_S", 0)
    monkeypatch.setattr(server, "PATIENCE_S", 0.05)
    with Console("A run") as console:
        yield console


def ask(link, path="", body=None, address=None, **headers):
    url = urlsplit(link)
    if body is not None:
        headers = {"Origin": f"http://{url.netloc}"} | headers
    headers = {name: value for name, value in headers.items() if value}
    connection = http.client.HTTPConnection(address or url.hostname, url.port, timeout=10)
    try:
        target = path if path.startswith("/") else url.path + path
        connection.request("GET" if body is None else "POST", target, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()
    finally:
        connection.close()


def obeyed(console):
    verbs = []
    console.serve(lambda command: verbs.append(command.verb) or "")
    return verbs


def test_every_request_needs_the_token_and_our_own_origin(console):
    [link], stop = console.links, '{"verb": "stop"}'
    token = urlsplit(link).path.strip("/")
    assert ask(link)[0] == ask(link, "style.css")[0] == ask(link, "news", "0")[0] == 200
    for path in ("/", "/style.css", f"/{token[:-1]}/", f"/{token}x/", "/%C3%A9/"):
        assert ask(link, path)[0] == 403
    for path, body in (("", None), ("news", "0"), ("command", stop)):
        assert ask(link, f"/wrong/{path}", body)[0] == 403
        for origin in ("http://example.test", "http://127.0.0.1:1", "null"):
            assert ask(link, path, body, Origin=origin)[0] == 403
        assert ask(link, path, body, Host="example.test", Origin="http://example.test")[0] == 403
    assert ask(link, "command", stop, Origin="")[0] == 403
    assert ask(link, "../server.py")[0] == ask(link, "server.py")[0] == 404
    assert obeyed(console) == []


def test_it_listens_only_where_it_is_told_to(console):
    with pytest.raises(ConnectionRefusedError):
        ask(console.links[0], address=ELSEWHERE)
    with Console("A run", addresses=[ELSEWHERE]) as shared:
        assert [ask(link)[0] for link in shared.links] == [200, 200]
    port = urlsplit(console.links[0]).port
    with pytest.raises(UserError, match="Give another --port"), Console("Another", port):
        pass


@pytest.mark.parametrize(
    "body",
    [b"", b"\xff", b'{"verb": "fly"}', b'{"verb": "note", "text": "%s"}' % (b"x" * 2001)],
    ids=["empty", "not text", "unknown", "long"],
)
def test_a_malformed_command_is_refused(console, body):
    assert ask(console.links[0], "command", body)[0] == 400
    assert obeyed(console) == []


def test_of_commands_that_the_run_was_too_busy_for_only_the_stop_still_counts(console):
    for verb in ("stop", "release", "start"):
        assert ask(console.links[0], "command", json.dumps({"verb": verb}))[0] == 503
    assert obeyed(console) == ["stop"]


def test_a_refusal_reaches_the_page(console, monkeypatch):
    def refuse(command):
        raise UserError(f"No place is called {command.text}.")

    monkeypatch.setattr(server, "PATIENCE_S", 10)
    replies, body = [], '{"verb": "go", "text": "kuzo"}'
    page = threading.Thread(target=lambda: replies.append(ask(console.links[0], "command", body)))
    page.start()
    while page.is_alive():
        console.serve(refuse)
        page.join(0.01)
    assert replies == [(409, "No place is called kuzo.")]


def test_a_page_gets_only_what_has_changed_since_it_asked(console):
    def news(since):
        return json.loads(ask(console.links[0], "news", str(since))[1])

    for second in range(30):
        console.say(Exchange(second, "Game"))
    first = news(0)
    assert [len(first["panels"][name]) for name in ("talk/0", "talk/1")] == [25, 5]
    console.show("title", "A run")
    console.say(Exchange(30, "Game"))
    assert list(news(first["version"])["panels"]) == ["talk/1"]
