"""Which browser belongs to which reviewer. Sessions live in memory, and a restart ends them."""

import secrets
import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field

from starlette.responses import Response

from demur.review.session import ReviewSession

IDLE_SECONDS = 12 * 60 * 60
MOST_SESSIONS = 10_000
MOST_DRAFTS = 50


@dataclass(slots=True)
class BrowserSession(ReviewSession):
    """A review session in a browser, where every form carries the session's secret."""

    csrf: str = field(default_factory=secrets.token_urlsafe)
    drafts: dict[int, str] = field(default_factory=dict)
    """By entry, the notes that were typed and have not yet gone with a decision."""

    def keep_draft(self, entry: int, note: str) -> None:
        self.drafts.pop(entry, None)
        if note.strip():
            self.drafts[entry] = note
        for oldest in list(self.drafts)[:-MOST_DRAFTS]:
            self.drafts.pop(oldest, None)

    def gave(self, csrf: str) -> bool:
        """Tells whether a form with this secret came from one of the session's own pages."""
        return secrets.compare_digest(csrf.encode(errors="replace"), self.csrf.encode())


class Sessions:
    def __init__(self, cookie: str, *, secure: bool) -> None:
        self.cookie, self._secure = cookie, secure
        self._by_key: OrderedDict[str, tuple[BrowserSession, float]] = OrderedDict()
        self._lock = threading.Lock()

    def find(self, key: str) -> BrowserSession | None:
        with self._lock:
            session, last_seen = self._by_key.pop(key, (None, 0.0))
            if session is None or time.time() - last_seen > IDLE_SECONDS:
                return None
            self._by_key[key] = session, time.time()
            return session

    def begin(self, session: BrowserSession) -> str:
        key = secrets.token_urlsafe()
        with self._lock:
            self._by_key[key] = session, time.time()
            if len(self._by_key) > MOST_SESSIONS:
                self._by_key.popitem(last=False)
        return key

    def end(self, key: str) -> None:
        with self._lock:
            self._by_key.pop(key, None)

    def hand_over(self, key: str, response: Response) -> None:
        response.set_cookie(self.cookie, key, secure=self._secure, httponly=True, samesite="lax")
