"""The tables and headings of any parser's Markdown."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple

HEADING = re.compile(r"^(#{1,6})[ \t]+(.*)$", re.MULTILINE)
_PIPE_TABLE = re.compile(
    r"^(?P<header>.*\|.*)\n(?=.*\|)(?=.*-)[ \t:|-]+$(?P<body>(?:\n.*\|.*)*)", re.MULTILINE
)
_HTML_TABLE = re.compile(r"<table\b.*?</table>", re.DOTALL | re.IGNORECASE)
_CODE_FENCE = re.compile(r"^ {0,3}(```+|~~~+)[^`\n]*\n.*?^ {0,3}\1", re.DOTALL | re.MULTILINE)
_FORMULA = re.compile(r"\\.|\$\$((?:\\.|[^\\$])+)\$\$|\$((?:\\.|(?!\n\n)[^\\$])+)\$", re.DOTALL)


class Cell(NamedTuple):
    text: str
    row_span: int = 1
    column_span: int = 1


Table = list[list[Cell]]


def collapse(text: str) -> str:
    return " ".join(text.split())


def with_html_tables(markdown: str) -> str:
    """Pipe tables as bare HTML, with `<th>` in the first row. All else stays as written."""

    def as_html(table: re.Match[str]) -> str:
        body = (_html_row(line, "td") for line in table["body"].split("\n")[1:])
        return f"<table>{_html_row(table['header'], 'th')}{''.join(body)}</table>"

    return _PIPE_TABLE.sub(as_html, markdown)


def _html_row(line: str, tag: str) -> str:
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    texts = (text.strip().replace(r"\|", "|") for text in re.split(r"(?<!\\)\|", inner))
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"


def tables(markdown: str) -> list[Table]:
    """Pipe and HTML tables alike. In a cell, entities are decoded and tags are dropped."""
    found = []
    for html in _HTML_TABLE.findall(with_html_tables(markdown)):
        reader = _TableReader()
        reader.feed(html)
        found.append([[cell._replace(text=collapse(cell.text)) for cell in row] for row in reader.rows])
    return found


class _TableReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Table = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th") and self.rows:
            spans = {name: int(value) for name, value in attrs if value and value.isdecimal()}
            self.rows[-1].append(Cell("", spans.get("rowspan", 1), spans.get("colspan", 1)))
        elif tag == "br":
            self.handle_data(" ")

    def handle_data(self, data: str) -> None:
        if self.rows and (row := self.rows[-1]):
            row[-1] = row[-1]._replace(text=row[-1].text + data)


def headings(markdown: str) -> Iterator[tuple[int, str]]:
    """The level and title of each heading outside code fences, without HTML tags such as `<u>`."""
    for marks, title in HEADING.findall(_CODE_FENCE.sub("", markdown)):
        yield len(marks), re.sub(r"(?<!\\)</?[a-z][^<>]*>", "", title)


def formulas(markdown: str) -> list[str]:
    """The LaTeX between `$` or `$$`, outside code fences."""
    matches = _FORMULA.finditer(_CODE_FENCE.sub("", markdown))
    return [latex for match in matches if (latex := match[1] or match[2])]
