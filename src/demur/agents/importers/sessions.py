"""What the logs of interactive agents share: the harness's own messages, turns, and how a session ends."""

from dataclasses import replace

from demur.agents.records.endings import open_turn
from demur.agents.records.leftovers import holds_actions, unread
from demur.agents.records.transcript import Transcript
from demur.core.importer import LoggedRun
from demur.core.items import Item, Json, Message
from demur.core.location import Location

SENT_BACK = "demur checked this turn and did not accept it."
"""Opens the hook's feedback. Some logs record that as the user's words, which it must never become."""
SUBAGENTS_ELSEWHERE = "Subagents keep logs of their own. To check their calls too, name the logs' folder."


class Session(Transcript):
    """A transcript that is gathered line by line, with what its log says about it."""

    def __init__(self, location: Location) -> None:
        super().__init__(location)
        self.start = location
        self.model: str | None = None
        self.task: str | None = None
        self.cut_off: str | None = None
        self.note: str | None = None

    def add(self, *turns: Message) -> None:
        """A session that goes on has recovered from whatever cut an earlier turn short."""
        self.messages += turns
        if any(turn.role == "assistant" for turn in turns):
            self.cut_off = None

    def skip(self, line: Json, location: Location) -> None:
        """Pass over a line of a type that holds no message. One without a type belongs to no such log."""
        if isinstance(kind := line.get("type"), str):
            self.skipped.append(({kind: line}, location))
        else:
            problem = "the line is not in the format of the rest of the log"
            self.unread.append(unread("unknown-line", problem, "mend or remove it", location, line))

    def as_run(self, name: str | None, item_class: str | None, *, ends_in_text: bool) -> LoggedRun:
        """With `ends_in_text`, a finished run always closes with a reply to the user."""
        return LoggedRun(
            self.start,
            self.messages,
            id=name,
            item_class=item_class,
            task=self.task,
            model=self.model,
            cut_off=self.cut_off or (open_turn(self.messages) if ends_in_text else None),
            unread=self.unread,
            skipped=self.skipped,
            note=self.note,
        )

    @property
    def has_work(self) -> bool:
        if self.unread or self.cut_off or any(turn.role != "system" for turn in self.messages):
            return True
        return any(holds_actions(record) for record, _ in self.skipped)


def last_turn(item: Item) -> Item:
    """Cut a session down to its latest turn, whose first request becomes the task.

    A message that the user typed while the agent worked starts no turn.
    """
    messages, start, answered = item.work.messages, 0, False
    for step, turn in enumerate(messages):
        if turn.role == "user" and answered:
            start = step
        if turn.role != "system":
            answered = turn.role == "assistant" and not turn.tool_calls
    if not start:
        return item
    turns = messages[start:]
    said = (turn.content for turn in reversed(turns) if turn.role == "assistant" and turn.content)
    return replace(
        item, work=replace(item.work, task=turns[0].content, messages=turns, output=next(said, None))
    )
