"""Cited URLs. Names and sockets are mocked: whatever is dialled, only the test's own server answers."""

import socket
from types import SimpleNamespace

import pytest
from support.loopback import Answer, serving

from demur.core import limits
from demur.outbound.guard import is_public

# In 100.128.0.0/9, just past the shared address space. It is never contacted.
PUBLIC, PRIVATE = "100.128.0.1", "10.0.0.1"
TITLE = "A Synthetic Page About Nothing"
ALLOWED = ("--consent", "cited-urls")


def page(title):
    return Answer(
        f"<html><title>{title}</title><p>Text.", headers={"content-type": "text/html; charset=utf-8"}
    )


def redirect(to):
    return Answer("", 302, {"Location": to})


@pytest.fixture
def web(monkeypatch):
    """`names` gives each host's addresses, `pages` each path's answer; `dialled` is what was connected to."""
    web = SimpleNamespace(
        names={"inner.test": [PRIVATE], "0x7f.1": ["127.0.0.1"]}, pages={}, dialled=[], resolved=[]
    )
    connect = socket.socket.connect

    def resolve(host, port, *_, **__):
        web.resolved.append(host)
        addresses = web.names.get(host, [PUBLIC])
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in addresses]

    with serving(lambda request: web.pages.get(request.path, Answer("", 404))) as server:

        def divert(own, address):
            web.dialled.append(address[0])
            return connect(own, server.server_address)

        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        monkeypatch.setattr(socket.socket, "connect", divert)
        yield web


def cite(url, title=TITLE, **more):
    return {"title": title, "url": url, **more}


def test_a_page_passes_only_on_its_title(check, web):
    web.pages = {"/": page(f"Example Site | {TITLE}"), "/home": page("Welcome"), "/shut": Answer("", 403)}
    web.pages["/moved"] = redirect("http://other.test/")
    expected = [
        (cite("http://site.test/"), "verified"),
        (cite("http://site.test/moved"), "verified"),
        (cite("http://site.test/", title=None), "unchecked"),
        (cite("http://site.test/", journal="Examples"), "unchecked"),
        (cite("http://site.test/home"), "unchecked"),
        (cite("http://site.test/shut"), "unchecked"),
        (cite("http://site.test/gone"), "not_found"),
    ]
    items = check([citation for citation, _ in expected], *ALLOWED)
    assert [item["status"] for item in items] == [status for _, status in expected]


def test_a_named_host_covers_that_host_alone(check, web):
    web.pages = {"/": page(TITLE), "/moved": redirect("http://other.test/")}
    cited = [cite(url) for url in ("http://site.test/", "http://other.test/", "http://site.test/moved")]
    assert [item["status"] for item in check(cited, "--consent", "site.test")] == [
        "verified",
        *["unchecked"] * 2,
    ]
    assert set(web.resolved) == {"site.test"}


@pytest.mark.parametrize(
    "host",
    ["inner.test", PRIVATE, "127.0.0.1", "[::1]", "[::ffff:10.0.0.1]", "2130706433", "0177.0.0.1", "0x7f.1"],
)
def test_a_private_address_is_never_dialled_directly_or_by_redirect(check, web, host):
    web.pages = {"/": page(TITLE), "/moved": redirect(f"http://{host}/")}
    items = check([cite(f"http://{host}/"), cite("http://site.test/moved")], *ALLOWED)
    assert all(item["status"] == "unchecked" and "was not read" in item["said"] for item in items)
    assert web.dialled == [PUBLIC]


def test_only_the_public_one_of_a_names_addresses_is_dialled(check, web):
    web.names["site.test"], web.pages["/"] = [PRIVATE, PUBLIC], page(TITLE)
    assert check([cite("http://site.test/")], *ALLOWED)[0]["status"] == "verified"
    assert web.dialled == [PUBLIC]


def test_a_name_that_turns_private_between_hops_is_refused(check, web):
    class Rebinding(dict):
        def get(self, host, default):
            return [PRIVATE] if web.dialled else default

    web.names, web.pages = Rebinding(), {"/moved": redirect("http://site.test:81/"), "/": page(TITLE)}
    assert "private address" in check([cite("http://site.test/moved")], *ALLOWED)[0]["said"]
    assert web.dialled == [PUBLIC]


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (redirect("/"), "redirects"),
        (redirect("ftp://site.test/"), "not an http"),
        (page("x" * 5_000), "larger than"),
    ],
)
def test_a_page_past_a_limit_is_not_read(check, web, monkeypatch, answer, why):
    monkeypatch.setattr(limits, "FETCHED_BYTES", 1_000)
    web.pages["/"] = answer
    assert why in check([cite("http://site.test/")], *ALLOWED)[0]["said"]


def test_which_addresses_are_public():
    private = [
        "0.0.0.0",
        "100.64.0.1",
        "169.254.1.1",
        "192.168.0.1",
        "224.0.0.1",
        "127.1",
        "::",
        "fe80::1",
        "fd00::1",
    ]
    wrapped = ["::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::", "2001::1"]
    assert not any(map(is_public, private + wrapped))
    assert all(map(is_public, [PUBLIC, f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}", "2600::1"]))
