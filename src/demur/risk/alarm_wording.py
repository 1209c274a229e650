import shlex

from demur.risk.clusters import Alarm


def alarm_in_words(alarm: Alarm) -> str:
    return (
        f"Common-cause alarm on {alarm.source}: {alarm.wrong:,} of the latest {alarm.items:,} items that "
        f"rest on it were refuted or reversed, against {alarm.wrong_elsewhere:,} of "
        f"{alarm.items_elsewhere:,} others. A confirmation that depends on it no longer passes an item "
        f"alone. Once it is mended, run `demur probes --clear {shlex.quote(alarm.source)}`."
    )
