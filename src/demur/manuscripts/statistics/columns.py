"""Spells out the results that a table spreads over columns, so that they are read as prose is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from demur.core.manuscript import Row, Sentence, Table
from demur.manuscripts.scanning import OUTSIDE_PARAGRAPHS, Paper, table_context
from demur.manuscripts.statistics.estimates import (
    Quantity,
    ReportedEstimate,
    quantity_named,
    reported_estimates,
)
from demur.manuscripts.statistics.symbols import SIGNED, VALUE, standard_notation

_MOST_HEADER_ROWS = 4
_FOOTNOTE = r"(?:\s?\^?[a-e†‡§#¶]{1,2})?"  # P^a
_TEST = re.compile(
    r"""
    (?P<name> [tFzZ] | [χX]\^?2 | [Cc]hi-?[Ss]q(?:uared?)? )
    (?: [\s-] (?i: value | statistic | stat | ratio ) )?                               # t value
    (?: (?P<df> \s? \( [\d,\s]+ \) ) | \s? (?P<df_in_cells> \( d\.?f\.? \) ) )?        # F(1, 62), t (df)
    """,
    re.X,
)
_DF = re.compile(r"(?:(?P<pair>num|den)\.?\s?)?d\.?f\.?\s?(?P<number>[12])?", re.I)  # df, NumDF, df2
_WITH_DF = re.compile(r"(?P<value>[^()]+?)\s?(?P<df>\([\d.,\s]+\))")  # 2.20 (28)
_P = re.compile(
    rf"""
    (?: p (?: [\s-]{{0,3}} values? )? | sig\.? (?: \s \( (?:2|two)-(?:tailed|sided) \) )?  # Sig. (2-tailed)
      | Pr? \s? \(? > \s? \|? (?: [tzF] | Chi(?:sq)? ) \|? \)?                             # Pr(>|t|)
    ) {_FOOTNOTE}
    """,
    re.I | re.X,
)
_CONFIDENCE = re.compile(
    r"(?:\b(9\d(?:\.\d+)?)\s?%\s?)?(?:\bCIs?\b|(?<=%)CI|C\.I\.|[Cc]onfidence [Ii]nterval)"
)
_END_OF_INTERVAL = re.compile(r"\b(?:(?:low(?:er)?|upper|high)(?: bound| limit)?|[LU]L)\b", re.I)
_BARE_END = re.compile(
    r"""
      (?: lower | upper ) (?: \s (?: bound | limit ) )? | [LU]L?C[IL]     # Lower, LLCI
    | (?: 2\.5 | 97\.5 ) \s? % | [lu]-95% \s Cr?I                         # as R prints them
    """,
    re.I | re.X,
)
_RANGE = re.compile(r"\b(?:IQR|(?i:range|quartiles?|min.{1,3}max)|Q1|P25)\b")
_WITH_ERROR = re.compile(r"(?:[(\[]|±\s?)(?:SE|S\.E\.|s\.e\.)(?:[)\]]|$)")
_IS_NUMERIC = re.compile(r"[(\[<>≤≥=\s]*[-+]?\.?\d[^A-Za-z]*(?:to[^A-Za-z]*)?[a-e]?")
_P_CELL = re.compile(rf"(?P<relation>[<>≤≥])?\s?(?P<p>-?{VALUE}){_FOOTNOTE}")
_WITH_BRACKETS = re.compile(
    rf"(?P<value>{SIGNED}\s?%?){_FOOTNOTE}"
    rf"(?:\s?[(\[](?P<inside>[^()\[\]]+)[)\]]|\s?±\s?(?P<spread>{VALUE}))?{_FOOTNOTE}"
)
_DECIMAL = r"(-?\d{1,9}\.\d{1,9})"
_WITH_ENDS = re.compile(rf"{_DECIMAL} ?[(\[]{_DECIMAL}(?: ?[-,;] ?| to ){_DECIMAL}[)\]]")  # 1.5 (1.1-2.1)
_LEAST_INSIDE, _SHARE_INSIDE = 4, 0.8
_OF_UNKNOWN_LEVEL = "CrI"
"""An interval under this name must hold its estimate, and gives no p."""
_COMMA = re.compile(r"(?<=^\d),(?=\d+$)|(?<=^-\d),(?=\d+$)")
_PLAIN = (None, Quantity.CENTRE)
_SYMBOLS = {
    Quantity.RATIO: "OR",
    Quantity.DIFFERENCE: "MD",
    Quantity.COEFFICIENT: "b",
    Quantity.BETA: "β",
    Quantity.EFFECT_SIZE: "d",
    Quantity.CORRELATION: "r",
    Quantity.CENTRE: "M",
}


@dataclass(frozen=True, slots=True)
class TabledEstimate:
    estimate: ReportedEstimate
    row: Row
    text: str
    """The row's label and the cells that gave the estimate."""
    column: tuple[int, int]
    """The places of its table and of its column."""
    table: str


@dataclass(slots=True)
class _Group:
    """The column of an estimate, and those to its right that belong to it."""

    place: int
    heading: str
    quantity: Quantity | None
    parts: dict[str, list[int]] = field(default_factory=dict)
    interval_name: str = ""
    is_twin: bool = False
    """It follows a column like itself, so an interval after the two may be that of their difference."""


def spelt_out_tests(paper: Paper) -> Iterator[tuple[Sentence, str]]:
    """Gives each test with its table. It needs each column once, so that nothing is paired wrongly."""
    for table in paper.manuscript.tables:
        headings, body = _split(table)
        found = [
            [
                (place, named)
                for place, labels in enumerate(headings)
                if (named := pattern.fullmatch(labels[-1]))
            ]
            for pattern in (_TEST, _DF, _P)
        ]
        tests, dfs, ps = found
        is_a_pair = len(dfs) == 2 and all(df["pair"] or df["number"] for _, df in dfs)
        if len(tests) != 1 or len(ps) != 1 or (len(dfs) > 1 and not is_a_pair):
            continue
        (at, test), context = tests[0], table_context(table)
        for row, cells in body:
            df = f"({', '.join(cells[place].strip('()') for place, _ in dfs)})" if dfs else test["df"] or ""
            value, p = cells[at].strip("()"), _p_text(cells[ps[0][0]])
            if test["df_in_cells"] and (both := _WITH_DF.fullmatch(cells[at])):
                value, df = both["value"], both["df"]
            if p and (df or test["name"] in "zZ") and re.fullmatch(SIGNED, value):
                # A column is padded with zeros to one width, and programs print 0.000 for a small p.
                value = re.sub(r"(\.\d\d*?)0+$", r"\1", value)
                p = re.sub(r"= 0?\.(0+)0$", r"< .\g<1>1", p)
                name = "χ2" if test["name"].endswith("q") else test["name"]
                text = f"{name}{df} = {value}, {p}"
                yield Sentence(text, row.location, paragraph=OUTSIDE_PARAGRAPHS), context


def tabled_estimates(paper: Paper) -> list[TabledEstimate]:
    found = []
    for number, table in enumerate(paper.manuscript.tables):
        headings, body = _split(table)
        context = ""
        for group in _groups(headings):
            if not group.interval_name and _holds_intervals([cells[group.place] for _, cells in body]):
                group.interval_name = _OF_UNKNOWN_LEVEL
            for place, (row, cells) in enumerate(body):
                for estimate in list(reported_estimates(_spell(group, cells)))[:1]:
                    if _p_is_shared(
                        group, [cells for _, cells in body[max(0, place - 1) : place + 2]], cells
                    ):
                        estimate = replace(estimate, p=None)
                    columns = sorted({0, group.place, *(at for each in group.parts.values() for at in each)})
                    text = " | ".join(filter(None, (row.cells[at] for at in columns)))
                    context = context or table_context(table)
                    found.append(TabledEstimate(estimate, row, text, (number, group.place), context))
    return found


def _holds_intervals(column: Sequence[str]) -> bool:
    """A column shows by itself that it holds intervals, if nearly all its figures lie between their ends."""
    cells = [[*map(float, found.groups())] for cell in column if (found := _WITH_ENDS.fullmatch(cell))]
    inside = sum(low <= value <= high for value, low, high in cells)
    return inside >= max(_LEAST_INSIDE, _SHARE_INSIDE * len(cells))


def _split(table: Table) -> tuple[list[list[str]], list[tuple[Row, list[str]]]]:
    """Gives each column's labels from the top down, and the rows below them that are as wide."""
    rows = [(row, [standard_notation(cell).replace("∗", "") for cell in row.cells]) for row in table.rows]
    if not rows:
        return [], []
    # A lone "1,01" does not show what its comma is, but the table does.
    if _has_decimal_commas(table):
        rows = [(row, [_COMMA.sub(".", cell) for cell in cells]) for row, cells in rows]
    width, depth = len(rows[0][1]), 1
    while depth < min(len(rows), _MOST_HEADER_ROWS) and _is_header(rows[depth][1], width):
        depth += 1
    headings = [[cells[at] for _, cells in rows[:depth] if cells[at]] or [""] for at in range(width)]
    return headings, [(row, cells) for row, cells in rows[depth:] if len(cells) == width]


def _has_decimal_commas(table: Table) -> bool:
    text = " ".join(cell for row in table.rows[1:] for cell in row.cells[1:])
    return "0," in text and not re.search(r"\.\d", text) and bool(re.search(r"(?<![\d,])0,\d", text))


def _is_header(cells: Sequence[str], width: int) -> bool:
    is_subheading = set(cells[1:]) <= {"", *cells[:1]}
    return len(cells) == width and not is_subheading and not any(map(_IS_NUMERIC.fullmatch, cells[1:]))


def _groups(headings: Sequence[Sequence[str]]) -> Iterator[_Group]:
    group = None
    for place, labels in enumerate(headings):
        heading, quantity = " ".join(labels), quantity_named(labels[-1])
        if labels[-1] == "Effect" and any("LLCI" in each for each in headings):  # as PROCESS prints it
            quantity = Quantity.COEFFICIENT
        part = _part(labels, quantity)
        if group and group.quantity not in _PLAIN and _BARE_END.fullmatch(labels[-1]):
            part = "interval"
        is_standardised_twin = quantity is Quantity.BETA and group and group.quantity is Quantity.COEFFICIENT
        if group and part and len(group.parts.get(part, ())) < (2 if part == "interval" else 1):
            group.parts.setdefault(part, []).append(place)
            group.interval_name = group.interval_name or _interval_name(heading)
            if part == "interval" and not group.interval_name:
                group.interval_name = _OF_UNKNOWN_LEVEL if "CrI" in heading else "95% CI"
        elif place and not (part or is_standardised_twin or quantity is Quantity.ASIDE):
            if group:
                yield group
            is_twin = bool(group and not group.parts and group.quantity is quantity and quantity in _PLAIN)
            group = _Group(place, heading, quantity, interval_name=_interval_name(heading), is_twin=is_twin)
            # A p that stands first, with no other in the table, can belong to nothing else.
            if place == 2 and [at for at, each in enumerate(headings) if _P.fullmatch(each[-1])] == [1]:
                group.parts["p"] = [1]
    if group:
        yield group


def _part(labels: Sequence[str], quantity: Quantity | None) -> str | None:
    """Names the part of an estimate that a column holds, unless it holds the estimate itself."""
    label = labels[-1]
    bare = _END_OF_INTERVAL.sub("", label).strip(" ()[],")
    if _CONFIDENCE.fullmatch(bare) or (not bare and _CONFIDENCE.search(" ".join(labels))):
        return "interval"
    if _P.fullmatch(label):
        return "p"
    return {Quantity.STANDARD_ERROR: "SE", Quantity.T_OR_Z: "z"}.get(quantity or Quantity.UNNAMED)


def _interval_name(heading: str) -> str:
    if confidence := _CONFIDENCE.search(heading):
        return f"{confidence[1] or 95}% CI"
    return "range" if _RANGE.search(heading) else ""


def _spell(group: _Group, cells: Sequence[str]) -> str:
    if not (own := _WITH_BRACKETS.fullmatch(cells[group.place])):
        return ""
    quantity, name = group.quantity, group.interval_name
    if not name and _RANGE.search(cells[0]) and quantity_named(cells[0]) is Quantity.CENTRE:
        quantity, name = Quantity.CENTRE, "range"
    parts = {
        part: " to ".join(cells[at].strip("()[]") for at in places) for part, places in group.parts.items()
    }
    if group.is_twin:
        parts.clear()
    if own["inside"]:
        parts.setdefault("SE" if _WITH_ERROR.search(group.heading) else "interval", own["inside"])
    if own["spread"] and _WITH_ERROR.search(group.heading):
        parts.setdefault("SE", own["spread"])
    spelt = [f"{_SYMBOLS[quantity]} = {own['value']}" if quantity in _SYMBOLS else own["value"]]
    spelt += (f"{part} = {parts[part]}" for part in ("SE", "z") if re.fullmatch(SIGNED, parts.get(part, "")))
    if name and parts.get("interval"):
        spelt.append(f"{name} {parts['interval']}")
    return "; ".join(filter(None, (*spelt, _p_text(parts.get("p", "")))))


def _p_text(cell: str) -> str:
    found = _P_CELL.fullmatch(cell)
    return f"p {found['relation'] or '='} {found['p']}" if found else ""


def _p_is_shared(group: _Group, around: Sequence[Sequence[str]], own: Sequence[str]) -> bool:
    """One p for all the levels of a factor spans their rows, or stands in one of them alone."""
    if "p" not in group.parts:
        return False
    at = group.parts["p"][0]
    others = [cells for cells in around if cells is not own and re.search(r"\d\.\d", cells[group.place])]
    with_estimates = [cells for cells in others if not re.fullmatch(r"1\.0+\D*", cells[group.place])]
    return any(
        not cells[at] or (cells[at] == own[at] and own[at][:1] not in "<≤") for cells in with_estimates
    )
