import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


async def in_background(job: Callable[[], T]) -> T:
    """Unlike the threads of `asyncio.to_thread`, this one is not waited for after Ctrl-C."""
    outcome = Future[T]()

    def work() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(job())
            except BaseException as error:
                outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    waiting = asyncio.wrap_future(outcome)
    # A Ctrl-C that lands just as the loop goes to sleep is seen only when it next wakes.
    try:
        while not waiting.done():
            await asyncio.wait([waiting], timeout=0.5)
    finally:
        waiting.cancel()
    return waiting.result()
