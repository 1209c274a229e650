"""An item's own text in the terminal, for the person who decides it."""

import json
from collections.abc import Set

from demur.core.items import Item, Message
from demur.reports.terminal import Page

BRIEF_CHARS = 600
BRIEF_STEPS = 4


def draw_work(page: Page, item: Item, suspect_steps: Set[int], *, whole: bool = False) -> None:
    """Unless `whole`, a transcript shows only its suspect steps, the ones before them, and its end."""
    work = item.work

    def section(title: str, text: str | None, style: str = "bold") -> None:
        if text is not None:
            page.line(title, 2, style)
            cut = not whole and len(text) > BRIEF_CHARS
            page.block(
                text[:BRIEF_CHARS] + f" … [{len(text) - BRIEF_CHARS:,} more characters]" if cut else text, 4
            )

    section("Task", work.task)
    section("Source", work.source)
    shown = {*suspect_steps, *(step - 1 for step in suspect_steps)}
    steps = [
        step
        for step in range(len(work.messages))
        if whole or step in shown or step >= len(work.messages) - BRIEF_STEPS
    ]
    if len(steps) < len(work.messages):
        page.line(
            f"[{len(work.messages) - len(steps)} of {len(work.messages)} messages are left out]", 2, "dim"
        )
    for step in steps:
        mark, style = (" ◀ suspect", "bold yellow") if step in suspect_steps else ("", "bold")
        section(f"Message {step + 1}, {work.messages[step].role}{mark}", _said(work.messages[step]), style)
    section("Diff", work.diff)
    if not work.messages or work.messages[-1].content != work.output:
        section(item.kind.value.capitalize(), work.output)


def _said(message: Message) -> str:
    calls = (f"→ {call.name} {json.dumps(call.arguments, ensure_ascii=False)}" for call in message.tool_calls)
    return "\n".join(filter(None, (message.content, *calls)))
