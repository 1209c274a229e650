"""Which browser belongs to which reviewer. Sessions live in memory, and a restart ends them."""

import secrets
import threading
import time
from collections import OrderedDict

from starlette.responses import Response

from demur.web.sitting import Sitting

IDLE_SECONDS = 12 * 60 * 60
MOST_SESSIONS = 10_000


class Sessions:
    def __init__(self, cookie: str, *, secure: bool) -> None:
        self.cookie, self._secure = cookie, secure
        self._by_key: OrderedDict[str, tuple[Sitting, float]] = OrderedDict()
        self._lock = threading.Lock()

    def find(self, key: str) -> Sitting | None:
        with self._lock:
            sitting, last_seen = self._by_key.pop(key, (None, 0.0))
            if sitting is None or time.time() - last_seen > IDLE_SECONDS:
                return None
            self._by_key[key] = sitting, time.time()
            return sitting

    def begin(self, sitting: Sitting) -> str:
        key = secrets.token_urlsafe()
        with self._lock:
            self._by_key[key] = sitting, time.time()
            if len(self._by_key) > MOST_SESSIONS:
                self._by_key.popitem(last=False)
        return key

    def end(self, key: str) -> None:
        with self._lock:
            self._by_key.pop(key, None)

    def hand_over(self, key: str, response: Response) -> None:
        response.set_cookie(self.cookie, key, secure=self._secure, httponly=True, samesite="lax")
