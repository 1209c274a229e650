"""The formats of a run's report. Each writer loads only when it is chosen."""

from enum import StrEnum
from pkgutil import resolve_name
from typing import IO, TYPE_CHECKING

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
