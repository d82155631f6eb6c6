"""The `inspect` command."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from pincite.cli import main
from pincite.cli.loading import converted, found_pdfs
from pincite.cli.options import (
    GivenPaths,
    hidden_text_option,
    json_option,
    load_options,
    paths_argument,
)
from pincite.cli.outputs import aligned, emit
from pincite.loader.export import inspection
from pincite.loader.export.escaping import for_terminal, json_line
from pincite.loader.model.json_values import Json

_MOST_FONTS = 12


@main.command()
@paths_argument
@json_option(help="Print one JSON object a file.")
@hidden_text_option(help="Also print the words that a reader cannot see.")
@load_options
def inspect(paths: GivenPaths, as_json: bool, hidden_text: bool, **options: Any) -> None:
    """Show how PDFs were read: the report, metadata, outline, fonts, elements and sizes."""
    options["audit"] = True
    summarise = partial(inspection.inspect, hidden_text=hidden_text)
    for _, summary in converted(found_pdfs(paths), summarise, **options):
        emit(json_line(summary) if as_json else "".join(_sections(summary, hidden_text)))


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _sections(summary: Json, hidden_text: bool) -> Iterator[str]:
    """The summary as text: a title and aligned rows for each part that is not empty."""
    reports, largest = summary["report"]["pages"], summary["sizes"]["largest_element"]
    sizes = {key: value and f"{value} pt" for key, value in summary["sizes"].items()}
    sizes["largest_element"] = largest and "{type} on page {page}, {width} x {height} pt".format(**largest)
    sections = {
        summary["source"]: _named_rows(_facts(summary)),
        "Outline": [
            ["  " * (mark["level"] - 1) + mark["title"], mark["page"] or ""] for mark in summary["outline"]
        ],
        "Fonts": [
            _cells(font, "{font}", "{size} pt", "{characters} characters")
            for font in summary["fonts"][:_MOST_FONTS]
        ],
        "Sizes": _named_rows(sizes),
        "Elements": [["page", "label", "size", "elements"], *map(_page_row, summary["pages"])],
        "Report": [
            ["page", "method", "tables", "characters kept", "flags", "characters set aside"],
            *map(_report_row, reports),
        ],
    }
    for kind in ("unread", "unsure"):
        sections[kind.title()] = [[f"page {page['page']}", page[kind]] for page in reports if page[kind]]
    if hidden_text:
        sections["Set aside"] = [
            _cells(page | part, "page {page}", "{reason}", "{text}")
            for page in reports
            for part in page["set_aside"]
        ]
    for title, rows in sections.items():
        if rows:
            yield f"{for_terminal(title)}\n{aligned(rows, '  ')}\n"


def _facts(summary: Json) -> Json:
    return {
        "pages": summary["page_count"],
        **summary["metadata"],
        "tagged": "yes" if summary["is_tagged"] else "no",
        "repaired by": summary["report"]["repaired"],
        "pages lost": summary["report"]["lost_pages"],
        "elements": _counts(summary["elements"]),
        **{key: summary[key] for key in ("fields", "links", "annotations")},
    }


def _named_rows(values: Json) -> list[list[str]]:
    return [[key.replace("_", " "), value] for key, value in values.items() if value]


def _cells(values: Json, *templates: str) -> list[str]:
    return [template.format(**values) for template in templates]


def _page_row(page: Json) -> list[str]:
    return [*_cells(page, "{number}", "{label}", "{width:.0f} x {height:.0f}"), _counts(page["elements"])]


def _report_row(page: Json) -> list[str]:
    method = "{reader} + OCR, {method}" if page["ocr"] else "{reader}, {method}"
    cells = _cells(page, "{page}", method, "{tables}", "{characters[kept]}")
    return [*cells, ", ".join(page["flags"]), _counts(page["characters"]["set_aside"])]
