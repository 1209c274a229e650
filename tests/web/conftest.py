import html
import re
import threading
import time
from contextlib import ExitStack, contextmanager
from html.parser import HTMLParser
from pathlib import Path

import httpx2
import pytest

from demur.cli.running import open_workspace
from demur.web.access import access_for
from demur.web.app import create_app
from demur.web.server import http_server, listen


class Forms(HTMLParser):
    """A page's buttons by their labels, each with its form's attributes and fields."""

    def __init__(self, page):
        super().__init__()
        self.buttons, self.by_id, self._form, self._open = {}, {}, ({}, {}), ("", {})
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self._open = tag, (attributes := dict(attrs))
        if tag == "form":
            self._form = self.by_id[attributes.get("id")] = attributes, {}
        elif tag == "input" and "name" in attributes:
            self._form[1][attributes["name"]] = attributes.get("value", "")
        elif tag == "option" and "selected" in attributes:
            self._form[1]["only"] = attributes["value"]

    def handle_endtag(self, tag):
        self._open = "", {}

    def handle_data(self, data):
        tag, attributes = self._open
        if tag == "button":
            self.buttons.setdefault(data.strip(), (self._form, attributes))
        elif tag == "textarea":
            self._form[1][attributes["name"]] = data


class Reviewer:
    """A browser without JavaScript: it keeps its cookie and its page, and sends that page's forms."""

    def __init__(self, http):
        self.http = http

    def _land(self, response):
        self.status, self.html, self.path = response.status_code, response.text, response.url.path
        self.text = " ".join(html.unescape(re.sub("<[^>]*>", " ", self.html)).split())
        return self

    def get(self, path, **query):
        return self._land(self.http.get(path, params=query or None))

    def post(self, path, **form):
        return self._land(self.http.post(path, data=form))

    def open(self, item_id):
        return self.get("/items", id=item_id)

    def press(self, label, **typed):
        forms = Forms(self.html)
        assert label in forms.buttons, f"no button says {label} in: {self.text}"
        owner, button = forms.buttons[label]
        form, fields = forms.by_id[button["form"]] if "form" in button else owner
        pressed = {button["name"]: button["value"]} if "name" in button else {}
        return self.post(button.get("formaction", form["action"]), **fields | pressed | typed)

    def upload(self, files):
        """Sends files by name, and waits until they are checked."""
        csrf = re.search('name="csrf" value="(.*?)"', self.get("/papers").html)[1]
        parts = [("papers", part) for part in (files.items() if isinstance(files, dict) else files)]
        self._land(self.http.post("/uploads", data={"csrf": csrf}, files=parts))
        while self.status == 200 and self.path.startswith("/uploads/"):
            time.sleep(0.2)
            self.get(self.path)
        return self

    def follow(self, text):
        return self.get(
            html.unescape(re.search(f'<a href="([^"]*)"[^>]*>{re.escape(text)}</a>', self.html)[1])
        )

    @property
    def heading(self):
        return html.unescape(re.search("<h1>(.*?)</h1>", self.html)[1])

    @property
    def listed(self):
        return [html.unescape(name) for name in re.findall("data-stop>(.*?)</a>", self.html)]


class RunningServer:
    def __init__(self, url, stack):
        self.url, self._stack = url, stack
        self.api = self.client()

    def client(self, **options):
        client = httpx2.Client(
            base_url=self.url, follow_redirects=True, trust_env=False, timeout=60, **options
        )
        return self._stack.enter_context(client)

    def visitor(self):
        return Reviewer(self.client())

    def reviewer(self, name="first"):
        return self.visitor().post("/sign-in", name=name)

    def submit(self, *items, **options):
        return self.api.post("/api/v1/runs", json={"items": items}, **options)

    def story(self, item_id):
        return self.api.get(f"/api/v1/items/{item_id}").json()


@contextmanager
def _running(url=None, consent=None):
    with ExitStack() as stack:
        workspace = stack.enter_context(open_workspace(None, None, consent))
        listener = stack.enter_context(listen("127.0.0.1", 0))
        port, tokens = listener.getsockname()[1], workspace.config.tokens
        access = access_for(tokens, "127.0.0.1", url, None if tokens else "local")
        workspace.ledger.entries.last_number()
        server = http_server(create_app(workspace, access, port))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        yield RunningServer(f"http://127.0.0.1:{port}", stack)


@pytest.fixture
def serve():
    """Starts a real server on a free loopback port, with the folder's config and ledger."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(_running(**options))


@pytest.fixture
def desk(serve):
    Path("demur.toml").write_text("[routing]\naudit = 0\n")
    return serve()


@pytest.fixture
def token(demur):
    """Adds a token to the config as a user would, and gives it."""

    def make(*arguments):
        ran = demur("token", *arguments)
        with Path("demur.toml").open("a", encoding="utf-8") as config:
            config.write(ran.out)
        return ran.err.split()[-1]

    return make
