"""Elements as Markdown. What the PDF says stays text: it never becomes markup."""

import html
import re
from collections.abc import Sequence
from urllib.parse import quote

from pincite.loader.model.elements import Element, Heading, Image, ListBlock, ListItem, Table
from pincite.loader.model.formulas import Formula, formula_ranges

# Only what could start markup is escaped, so that ordinary text reads as it is printed.
_INLINE = re.compile(r"\\(?=[\0!-/:-@\[-`{-~]|$)|`|<(?=[A-Za-z/!?])|&(?=#?\w+;)|\](?=[(\[:])")
_STARS = re.compile(r"\*")
_EDGE_UNDERSCORES = re.compile(r"(?<!\w)_+(?=[^\s_].*_)")
_LINE_START = re.compile(r"(?m)^(\s*)(#{1,6}(?= |$)|>|[-+*](?= |$)|[-=_*](?=[-=_* ]*$)|\|)")
_NUMBER_START = re.compile(r"(?m)^(\d{1,9})(?=[.)](?: |$))")
_ORDERED = re.compile(r"\d+[.)]")
_SPECIAL = re.compile(r"[\\`<&\]~*_$]")
_KEPT = "\0"  # holds the place of markup while the text around it is escaped; no text has it


def escape(text: str, formulas: Sequence[Formula] = (), *, stars_around: int = 0) -> str:
    """Text that is safe within a line, with its formulas as they are."""
    ranges = formula_ranges(text, formulas) if formulas else []
    if not ranges:
        return _escape_plain(text, stars_around)
    ends = [0, *(end for _, end, _ in ranges)]
    starts = [*(start for start, _, _ in ranges), len(text)]
    plain = _escape_plain(
        _KEPT.join(text[end:start] for end, start in zip(ends, starts, strict=True)), stars_around
    )
    kept = [*(formula.markup for _, _, formula in ranges), ""]
    return "".join(part + markup for part, markup in zip(plain.split(_KEPT), kept, strict=True))


def _escape_plain(text: str, stars_around: int) -> str:
    """A single star, tilde or dollar sign has nothing to pair with."""
    if not _SPECIAL.search(text):
        return text
    text = _INLINE.sub(r"\\\g<0>", text)
    if text.count("$") > 1 or _KEPT in text:
        text = text.replace("$", r"\$")
    if text.count("~") > 1:
        text = text.replace("~", r"\~")
    if text.count("*") + stars_around > 1:
        text = _STARS.sub(r"\\*", text)
    return _EDGE_UNDERSCORES.sub(lambda match: r"\_" * len(match[0]), text) if "_" in text else text


def _escape_block(text: str, formulas: Sequence[Formula]) -> str:
    text = escape(text, formulas)
    if text[:1].isalpha() and "\n" not in text:
        return text
    return _NUMBER_START.sub(r"\1\\", _LINE_START.sub(r"\1\\\2", text))


def element_markdown(element: Element) -> str:
    if isinstance(element, Heading) and element.run_in:  # Markdown has no such heading: it stays as printed
        return f"**{escape(element.text, element.formulas, stars_around=4)}**"
    if isinstance(element, Heading):
        return (
            "#" * element.level
            + " "
            + re.sub(r"(?<![^ ])#+$", r"\\\g<0>", escape(element.text, element.formulas))
        )
    if isinstance(element, Table):
        return table_markdown(element)
    if isinstance(element, ListBlock):
        return _list_markdown(element.items)
    if isinstance(element, Image):
        alt = re.sub(r"[][\\`<&*_~]", r"\\\g<0>", element.alt)
        target = quote(element.source or "")
        return "\n\n".join(
            filter(
                None,
                [
                    f"![{alt}]({target})" if alt or target else "",
                    _escape_block(element.text, element.formulas),
                ],
            )
        )
    if element.type == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", element.text))])
        return f"{fence}\n{element.text}\n{fence}"
    return _escape_block(element.text, element.formulas)


def _list_markdown(items: list[ListItem]) -> str:
    lines = []
    indents = [0]
    depth = 0
    for item in items:
        is_ordered = _ORDERED.fullmatch(item.marker)
        # Markdown has no letters or brackets for markers, so those stay in the item's text.
        is_kept = not is_ordered and len(item.marker) > 1
        marker = item.marker if is_ordered else "-"
        text = item.text if is_kept else item.text[len(item.marker) :].lstrip()
        # Only a list that starts at 1 may follow text directly; any other would be read as more of that text.
        if item.depth > depth and is_ordered and int(marker[:-1]) != 1:
            lines.append("")
        depth = item.depth
        indents[item.depth + 1 :] = [indents[item.depth] + len(marker) + 1]
        lines.append(f"{' ' * indents[item.depth]}{marker} {_escape_block(text, item.formulas)}")
    return "\n".join(lines)


def table_markdown(table: Table) -> str:
    """A pipe table, or an HTML table where cells are merged."""
    if any(cell.row_span > 1 or cell.column_span > 1 for row in table.rows for cell in row.cells):
        return table_html(table)
    rows = [
        "| "
        + " | ".join([escape(cell.text, table.formulas).replace("|", r"\|") for cell in row.cells])
        + " |"
        for row in table.rows
    ]
    rows.insert(1, "|" + " --- |" * table.column_count)
    return "\n".join(rows)


def table_html(table: Table) -> str:
    lines = ["<table>"]
    for row in table.rows:
        cells = []
        for cell in row.cells:
            tag = "th" if cell.is_header else "td"
            spans = f' rowspan="{cell.row_span}"' if cell.row_span > 1 else ""
            spans += f' colspan="{cell.column_span}"' if cell.column_span > 1 else ""
            cells.append(f"<{tag}{spans}>{html.escape(cell.text, quote=False)}</{tag}>")
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join([*lines, "</table>"])
