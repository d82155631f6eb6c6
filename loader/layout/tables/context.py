"""What a table needs to be understood on its own: its headings, title, unit and decimal mark."""

import re
from collections.abc import Iterator
from itertools import islice

from pincite.loader.layout.tables.row_parents import set_row_parents
from pincite.loader.model.elements import FURNITURE, Cell, Element, Table, with_headings
from pincite.loader.model.numbers import amounts_in, decimal_mark

_SCALE = r"(?:thousands?|millions?|billions?|lakhs?|crores?|milliers|millones|miles|tausend|millionen|mio\.?)"
_MONEY = r"(?:(?:U\.?S\.? ?)?(?:[$€£¥₹]|dollars)|euros?|pounds|USD|EUR|GBP|CHF)"
_UNIT = re.compile(
    rf"(?i)(?:{_MONEY} (?:and shares |amounts )?)?\b(?:in|en) (?:{_MONEY} ?)?{_SCALE}(?!\w)(?: of {_MONEY})?"
    rf"|(?:(?<=\()|^)(?:{_MONEY} ?)?{_SCALE}(?: of {_MONEY})?(?=[),]|$| except)"
    rf"|{_MONEY} ?(?:['’]?000s?|m|bn|mn)(?=\)|$)|\bin {_MONEY}(?=\)|$)"
)
_DATE_LINE = re.compile(r"(?i)(?:for the|as (?:of|at)|(?:fiscal )?years? end|at |\w+ \d\d?, \d{4})")
_COMPANY = re.compile(r"(?i).{1,60} (?:inc\.?|corporation|company|plc|ltd\.?|limited|subsidiaries|companies)")
_WORD = re.compile(r"[^\W\d]{2}")
_MOST_LINES_ABOVE = 4  # elements between a table and its title: the unit, the period, "(unaudited)"
_MOST_ON_A_PAGE = 60  # elements
_LONGEST_TITLE = 120  # characters
_LONGEST_LEAD_IN = 250
_ENOUGH_NUMBERS = 100  # to tell a document's decimal mark


def describe_tables(elements: list[Element]) -> None:
    """Fills in what each table among the elements knows of its surroundings."""
    if not any(isinstance(element, Table) for element in elements):
        return
    content = [element for element in elements if element.type not in FURNITURE]
    mark = decimal_mark(islice(_numbers(content), _ENOUGH_NUMBERS))
    for index, (table, path) in enumerate(with_headings(content)):
        if isinstance(table, Table):
            before = content[max(index - _MOST_LINES_ABOVE, 0) : index]
            if table.type == "chart":
                before = _standing_over(
                    table, content[max(index - _MOST_ON_A_PAGE, 0) : index + _MOST_ON_A_PAGE]
                )
            above = list(_lines_above(table, before))
            table.headings = path
            table.title = table.caption or _title_inside(table) or _title(above)
            table.unit = table.unit or _unit(table, above)
            table.decimal_mark = mark
            set_row_parents(table)


def _standing_over(chart: Table, others: list[Element]) -> list[Element]:
    """Charts often stand side by side, so their titles are known by their place, not by the order."""
    left, _, right, top = chart.bbox
    over = [
        element
        for element in others
        if element.page == chart.page and element.bbox[0] < right and left < element.bbox[2]
        if top < element.bbox[3] and (element.type == "image" or _WORD.search(element.text))
    ]
    over.sort(key=lambda element: -element.bbox[1])
    figures = [place for place, element in enumerate(over[:-1]) if element.type == "image"]
    if figures and _gap(*over[figures[-1] : figures[-1] + 2]) < _gap(over[-1], chart):
        return []  # the text is the caption of the figure above
    return over


def _gap(upper: Element, lower: Element) -> float:
    return upper.bbox[1] - lower.bbox[3]


def _lines_above(table: Table, before: list[Element]) -> Iterator[Element]:
    """What introduces the table, nearest first: short lines, up to a heading or a paragraph."""
    for element in reversed(before):
        is_near = element.page == table.page or element.type == "heading" or element.text.endswith(":")
        if element.type not in ("heading", "paragraph", "caption") or not is_near:
            return
        yield element
        if not _is_remark(element.text):
            return


def _is_remark(text: str) -> bool:
    """Whether a line above a table only gives its unit, period or company, or is an aside in brackets."""
    before_brackets = text.partition("(")[0].strip() if text.endswith(")") else text
    is_aside = not before_brackets or _COMPANY.fullmatch(before_brackets) or _COMPANY.fullmatch(text)
    return len(text) <= _LONGEST_LEAD_IN and bool(is_aside or _UNIT.match(text) or _DATE_LINE.match(text))


def _is_all_remark(element: Element) -> bool:
    """A title's line may be joined to the company and unit under it, and end like them."""
    first_line = element.text[: element.lines[0].end] if element.lines else element.text
    return _is_remark(element.text) and (first_line.startswith("(") or _is_remark(first_line))


def _title_inside(table: Table) -> str:
    """The first of the rows at its top that span it, and are no mere remark."""
    texts = (row.text for row in table.rows[: table.title_rows])
    return next((text for text in texts if not _is_remark(text)), "")


def _title(above: list[Element]) -> str:
    """The heading or short line over the table, or the sentence that leads into it."""
    if not above:
        return ""
    text = " ".join(above[-1].text.split())
    last_sentence = re.split(r"(?<=[a-z\d)][.!?]) (?=[A-Z])", text)[-1]
    leads_in = text.endswith(":") or re.search(r"(?i)following table|table below", last_sentence)
    if leads_in:
        return last_sentence if len(last_sentence) <= _LONGEST_LEAD_IN else ""
    is_label = len(text) <= _LONGEST_TITLE and not text.endswith(".") and not _is_all_remark(above[-1])
    return text if is_label or above[-1].type == "heading" else ""


def _unit(table: Table, above: list[Element]) -> str:
    """A unit over just one of several columns is that column's, and stays in its name."""
    top = table.rows[: table.header_rows + 1]
    cells = [cell for row in top for cell in row.cells if cell.text and len(cell.text) <= _LONGEST_LEAD_IN]
    texts = [
        c.text
        for c in cells
        if c.column == 0 or 2 * c.column_span >= table.column_count or _is_alone(c, table)
    ]
    texts += [table.caption, *(element.text[-_LONGEST_LEAD_IN:] for element in above)]
    return next((unit for text in texts if (unit := _unit_in(text))), "")


def _is_alone(cell: Cell, table: Table) -> bool:
    return not any(other.text for other in table.rows[cell.row].cells if other is not cell)


def _unit_in(text: str) -> str:
    """The unit as printed, with any exception that follows it: "in millions, except per share data"."""
    if not (match := _UNIT.search(text)):
        return ""
    exception = re.match(r"(?i)[,;]? except [^():.]*", text[match.end() :])
    return " ".join((match[0] + (exception[0] if exception else "")).split())


def _numbers(content: list[Element]) -> Iterator[str]:
    """Texts that may show the decimal mark. A table's first column may hold section numbers instead."""
    for element in content:
        if isinstance(element, Table):
            texts = (cell.text for row in element.rows for cell in row.cells[1:])
            yield from (text for text in texts if re.search(r"\d[.,]\d", text))
        elif any(sign in element.text for sign in "%$€£"):
            yield from amounts_in(element.text)
