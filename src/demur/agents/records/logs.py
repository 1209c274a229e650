"""From the runs that an importer finds in a log to items."""

from collections import Counter
from collections.abc import Iterable, Iterator

from demur.agents.records import grades
from demur.agents.records.items import RawItem, item_from
from demur.agents.records.lines import exceeds_item_limit
from demur.agents.records.messages import as_text
from demur.agents.records.options import ReadOptions
from demur.core import limits
from demur.core.errors import InputError
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Item, Json, Work
from demur.core.location import Location
from demur.core.unread import Unread


def logged_items(
    importer: Importer, parts: Iterable[Record | Unread], options: ReadOptions
) -> Iterator[Item]:
    uses = Counter[str]()
    for run in _runs(importer, parts):
        if isinstance(run, Unread):
            yield Item.for_unread(run)
            continue
        name = _name(run.id)
        uses[name] += 1
        fields = {
            "id": f"{name}~{uses[name]}" if name and uses[name] > 1 else name,
            "class": _name(run.item_class),
            "case": _name(run.case),
            "task": run.task,
            "output": run.output,
            "diff": run.diff,
            "messages": list(run.messages),
            "model": _name(run.model),
            "votes": list(_votes(run, options)),
        }
        if run.note:
            options.note(run.note)
        item = item_from(RawItem(fields, run.location, True, run.cut_off, run.unread, run.skipped), options)
        if exceeds_item_limit(*_texts(item.work)):
            raise InputError(f"a run is limited to {limits.ITEM_BYTES // limits.MB} MB", run.location)
        yield item


def _texts(work: Work) -> Iterator[str]:
    """A task or an output that repeats a message counts once."""
    said = [turn.content for turn in work.messages]
    yield from said
    yield from (text for text in (work.task, work.output, work.diff) if text and text not in said)
    yield from (as_text(call.arguments) for turn in work.messages for call in turn.tool_calls)


def _runs(importer: Importer, parts: Iterable[Record | Unread]) -> list[LoggedRun | Unread]:
    """A damaged line is left unchecked, and the importer reads the rest."""
    damaged: list[Unread] = []
    reached: Location | None = None

    def records() -> Iterator[Record]:
        nonlocal reached
        for part in parts:
            if isinstance(part, Unread):
                damaged.append(part)
            else:
                reached = part[1]
                yield part

    given = records()
    try:
        found = list(importer.runs(given))
    except InputError as error:
        raise InputError(error.problem, error.location or reached) from error
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else "a field has an unexpected type"
        raise InputError(f"looks like {importer.title}, but {cause}", reached) from error
    if rest := next(given, None):
        raise InputError(f"the importer of {importer.title} stopped before this record", rest[1])
    return [*found, *damaged]


def _votes(run: LoggedRun, options: ReadOptions) -> Iterator[Json]:
    for grade in run.grades:
        if grades.is_ignored(grade, options.grades):
            continue
        verdict = grades.passed(grade, options.grades)
        if verdict is None and grade.value is not None and grade.grader not in options.grades:
            options.note(
                "A score counts as a verdict only where its meaning is known. "
                "Say which values pass under [grades] in the config."
            )
        yield {"judge": _name(grade.grader)} | grades.vote(grade, verdict)


def _name(text: object) -> str:
    """Another tool's label is cut to fit, with room for a suffix."""
    return " ".join(str(text or "").replace("\0", "").split())[: limits.NAME_CHARS // 2]
