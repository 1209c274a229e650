"""The formats of a run's report. Each writer loads only when it is chosen."""

from enum import StrEnum
from pkgutil import resolve_name
from typing import IO, TYPE_CHECKING, cast

if TYPE_CHECKING:
    from demur.reports.run import RunReport


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    HTML = "html"
    MARKDOWN = "markdown"
    JUNIT = "junit"
    SARIF = "sarif"
    CSV = "csv"


_WRITERS = {
    ReportFormat.TEXT: "text:write_text",
    ReportFormat.JSON: "as_json:write_json",
    ReportFormat.HTML: "as_html:write_html",
    ReportFormat.MARKDOWN: "as_markdown:write_markdown",
    ReportFormat.JUNIT: "as_junit:write_junit",
    ReportFormat.SARIF: "as_sarif:write_sarif",
    ReportFormat.CSV: "as_csv:write_csv",
}


def write_report(report: "RunReport", chosen: ReportFormat, file: IO[str]) -> None:
    resolve_name(f"demur.reports.{_WRITERS[chosen]}")(report, file)


def print_report(report: "RunReport", chosen: ReportFormat, stream: IO[str]) -> None:
    """Writes to a stream that may end in a CI job's log. The text format guards its own lines."""
    from demur.reports import ci_logs

    if chosen is ReportFormat.TEXT:
        write_report(report, chosen, stream)
        return
    escapes = {
        **dict.fromkeys((ReportFormat.JSON, ReportFormat.SARIF), ci_logs.JSON),
        **dict.fromkeys((ReportFormat.HTML, ReportFormat.JUNIT), ci_logs.MARKUP),
    }
    with ci_logs.LogStream(stream, escapes.get(chosen, ci_logs.PLAIN)) as guarded:
        write_report(report, chosen, cast("IO[str]", guarded))
