"""Scores the tables that a parser makes of charts, point by point."""

import json
import re
from collections.abc import Iterator

from rapidfuzz import fuzz

from eval import markdown
from eval.structure_metrics import Share, plain

_SAME_NAME = 85
_ESTIMATE_SLACK = 0.02  # of the chart's largest value
_NUMBER = re.compile(r"(?P<minus>[-–−(])?[$€£¥]?(?P<digits>\d[\d,]*(?:\.\d+)?)")

Point = tuple[str, str, float]  # category, series and value


def charts(truth: str, output: str) -> dict[str, Share]:
    """A point is given if a table has a number under its category and series, either way round."""
    found = list(_points(output))
    total = given = right = 0
    for chart in json.loads(truth):
        slack = (
            1e-9 if chart["printed"] else _ESTIMATE_SLACK * max(abs(point[2]) for point in chart["points"])
        )
        for category, series, value in chart["points"]:
            numbers = [number for row, column, number in found if _names(row, column, category, series)]
            total += 1
            given += bool(numbers)
            right += any(abs(number - value) <= slack for number in numbers)
    shares = {"recall": Share(right, total), "precision": Share(right, given)}
    return shares if total else {"no false chart": Share(int("\n> |" not in output), 1)}


def as_labels(output: str) -> str:
    """For other scores, a chart's table is just the words that are printed in it."""

    def labels(table: re.Match[str]) -> str:
        return "".join(f" {cell}" for cell in re.findall(r"(?<=\| )(?!≈|--- |\|)[^|\n]+(?= \|)", table[0]))

    return re.sub(r"\n>(?:\n> \|.*)+(?:\n\n> Labels:)?", labels, output)


def _points(output: str) -> Iterator[Point]:
    for header, *rows in markdown.tables(re.sub(r"(?m)^> ?", "", output)):
        for label, *cells in filter(None, rows):
            for name, cell in zip(header[1:], cells, strict=False):
                if match := _NUMBER.search(cell.text):
                    value = float(match["digits"].replace(",", "")) * (-1 if match["minus"] else 1)
                    yield label.text, name.text, value
                    yield name.text, label.text, value


def _names(row: str, column: str, category: str, series: str) -> bool:
    return _is_same(row, category) and (not series or _is_same(column, series))


def _is_same(found: str, true: str) -> bool:
    found, true = plain(found), plain(true)
    has_same_digits = re.findall(r"\d+", found) == re.findall(r"\d+", true)
    return found == true or (has_same_digits and fuzz.ratio(found, true) >= _SAME_NAME)
