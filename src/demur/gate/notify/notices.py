"""What is new to one recipient. The ledger records what each was told, so that processes tell it once."""

from dataclasses import asdict, dataclass, replace

from demur.codec import content_key
from demur.config.notify import NoticeEvent, NotifyConfig
from demur.core.entries import Entry
from demur.core.items import Json
from demur.core.runs import counted
from demur.ledger import Ledger
from demur.ledger.tickets import Selection
from demur.risk.alarms import CLEARANCES, AlarmMonitor
from demur.risk.clusters import Alarm

TOPIC = "notified"
MOST_LISTED = 20


@dataclass(frozen=True, slots=True)
class Told:
    """How far a recipient has been told."""

    opened_until: float = 0.0
    alarms: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Notification:
    body: Json
    before: Told
    after: Told


def claim_notice(
    ledger: Ledger, recipient: NotifyConfig, *, alarms: bool, everything: bool = False
) -> Notification | None:
    """Gathers the news and marks it as told. If it cannot be delivered, call `give_back`.

    The alarms are looked at only if `alarms` says that they may have changed.
    """
    standing = AlarmMonitor(ledger).standing() if alarms and NoticeEvent.ALARM in recipient.events else None
    with ledger.database.write():
        before = _told(ledger, recipient)
        known = Told() if everything else before
        risen = [alarm for alarm in standing or () if alarm.source not in known.alarms]
        after = (
            before if standing is None else replace(before, alarms=tuple(each.source for each in standing))
        )
        new, listed = 0, []
        if NoticeEvent.WAITING in recipient.events:
            selection = Selection(opened_after=known.opened_until)
            new, newest = ledger.tickets.count(selection), ledger.tickets.newest(selection, MOST_LISTED)
            if newest:
                after = replace(after, opened_until=max(before.opened_until, newest[0].opened_at))
                listed = list(ledger.entries.numbered([ticket.entry for ticket in newest]).values())
        if after != before:
            ledger.journal.append(TOPIC, _subject(recipient), after)
    if not (new or risen):
        return None
    waiting = ledger.tickets.count(Selection())
    return Notification(_body(new, waiting, listed, risen, with_text=recipient.include_text), before, after)


def give_back(ledger: Ledger, recipient: NotifyConfig, notice: Notification) -> None:
    """What the notice held is news again."""
    ledger.journal.append(TOPIC, _subject(recipient), notice.before)


def _told(ledger: Ledger, recipient: NotifyConfig) -> Told:
    record = ledger.journal.latest(TOPIC, _subject(recipient))
    if not record:
        return Told()
    cleared = {each.subject for each in ledger.journal.read(CLEARANCES) if each.number > record.number}
    return Told(
        record.body["opened_until"], tuple(name for name in record.body["alarms"] if name not in cleared)
    )


def _subject(recipient: NotifyConfig) -> str:
    """A hash, since the address may be a secret."""
    return content_key(
        *recipient.run, recipient.url or "", recipient.url_env or "", *sorted(recipient.events)
    )


def _body(new: int, waiting: int, listed: list[Entry], risen: list[Alarm], *, with_text: bool) -> Json:
    """`text` holds only counts, because chat services read markup in it. Nothing says which are audits."""
    sentences = (
        f"{counted(len(risen), 'common-cause alarm')} rose; see `demur status`." if risen else "",
        f"{counted(new, 'item')} joined the review queue." if new else "",
        f"It now holds {waiting:,}." if new else "",
    )
    return {
        "text": " ".join(filter(None, ("demur:", *sentences))),
        "new": new,
        "waiting": waiting,
        "items": [
            {"id": entry.id, "class": entry.item_class, "kind": entry.kind.value, "run": entry.run}
            | ({"excerpt": entry.excerpt} if with_text else {})
            for entry in sorted(listed, key=lambda entry: entry.number)
        ],
        "alarms": [asdict(alarm) for alarm in risen],
    }
