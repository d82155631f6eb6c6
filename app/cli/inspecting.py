"""The `inspect` command."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Unpack

import click

from pincite.cli.loading import converted, found_pdfs
from pincite.cli.options import (
    GivenPaths,
    hidden_text_option,
    json_option,
    load_options,
    paths_argument,
)
from pincite.cli.outputs import aligned, emit
from pincite.loader import LoadOptions
from pincite.loader.export import inspection
from pincite.loader.export.escaping import for_terminal, json_line

_MOST_FONTS = 12


@click.command()
@paths_argument
@json_option(help="Print one JSON object a file.")
@hidden_text_option(help="Also print the words that a reader cannot see.")
@load_options
def inspect(
    paths: GivenPaths,
    as_json: bool,
    hidden_text: bool,
    workers: int | None,
    **options: Unpack[LoadOptions],
) -> None:
    """Show how PDFs were read: the report, metadata, outline, fonts, elements and sizes."""
    options["audit"] = True
    summarise = partial(inspection.inspect, hidden_text=hidden_text)
    for _, summary in converted(found_pdfs(paths), summarise, workers, **options):
        emit(json_line(summary) if as_json else "".join(_sections(summary, hidden_text)))


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _sections(summary: dict[str, Any], hidden_text: bool) -> Iterator[str]:
    """The summary as text: a title and aligned rows for each part that is not empty."""
    page_reports = summary["report"]["pages"]
    sections = {
        summary["source"]: _fact_rows(summary),
        "Outline": [
            ["  " * (mark["level"] - 1) + mark["title"], mark["page"] or ""] for mark in summary["outline"]
        ],
        "Fonts": [
            [font["font"], f"{font['size']} pt", f"{font['characters']} characters"]
            for font in summary["fonts"][:_MOST_FONTS]
        ],
        "Sizes": _size_rows(summary["sizes"]),
        "Elements": [["page", "label", "size", "elements"], *map(_page_row, summary["pages"])],
        "Report": [
            ["page", "method", "tables", "characters kept", "flags", "characters set aside"],
            *map(_report_row, page_reports),
        ],
        "Unread": [[f"page {page['page']}", page["unread"]] for page in page_reports if page["unread"]],
        "Unsure": [[f"page {page['page']}", page["unsure"]] for page in page_reports if page["unsure"]],
    }
    if hidden_text:
        sections["Set aside"] = [
            [f"page {page['page']}", part["reason"], part["text"]]
            for page in page_reports
            for part in page["set_aside"]
        ]
    for title, rows in sections.items():
        if rows:
            yield f"{for_terminal(title)}\n{aligned(rows, '  ')}\n"


def _fact_rows(summary: dict[str, Any]) -> list[list[Any]]:
    facts = {
        "pages": summary["page_count"],
        **summary["metadata"],
        "tagged": "yes" if summary["is_tagged"] else "no",
        "repaired by": summary["report"]["repaired"],
        "pages lost": summary["report"]["lost_pages"],
        "elements": _counts(summary["elements"]),
        **{key: summary[key] for key in ("fields", "links", "annotations")},
    }
    return [[key.replace("_", " "), value] for key, value in facts.items() if value]


def _size_rows(sizes: dict[str, Any]) -> list[list[Any]]:
    rows = [
        [key.replace("_", " "), f"{value} pt"] for key, value in sizes.items() if isinstance(value, float)
    ]
    if largest := sizes["largest_element"]:
        rows.append(["largest element", "{type} on page {page}, {width} x {height} pt".format(**largest)])
    return rows


def _page_row(page: dict[str, Any]) -> list[Any]:
    size = f"{page['width']:.0f} x {page['height']:.0f}"
    return [page["number"], page["label"], size, _counts(page["elements"])]


def _report_row(page: dict[str, Any]) -> list[Any]:
    reader = f"{page['reader']} + OCR" if page["ocr"] else page["reader"]
    method = f"{reader}, {page['method']}"
    counted = page["characters"]
    return [
        page["page"],
        method,
        page["tables"],
        counted["kept"],
        ", ".join(page["flags"]),
        _counts(counted["set_aside"]),
    ]


COMMANDS = [inspect]
