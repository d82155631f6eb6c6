"""The commands that tell about PDFs: `inspect` and `diff`."""

from collections.abc import Iterator
from dataclasses import asdict
from difflib import SequenceMatcher
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from pincite.cli.common import (
    converted,
    found_pdfs,
    hidden_text_option,
    json_option,
    load_options,
    paths_argument,
)
from pincite.cli.outputs import aligned, emit
from pincite.loader.document import whole
from pincite.loader.export import inspection
from pincite.loader.export.escaping import for_terminal, json_line
from pincite.loader.query import comparison

_MOST_FONTS = 12


@click.command()
@paths_argument
@json_option(help="Print one JSON object a file.")
@hidden_text_option(help="Also print the words that a reader cannot see.")
@load_options
def inspect(paths: tuple[Path, ...], as_json: bool, hidden_text: bool, **options: Any) -> None:
    """Show how PDFs were read: the report, metadata, outline, fonts, elements and sizes."""
    summarise = partial(inspection.inspect, hidden_text=hidden_text)
    for _, summary in converted(found_pdfs(paths), summarise, audit=True, **options):
        emit(json_line(summary) if as_json else "".join(_sections(summary, hidden_text)))


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _sections(summary: dict[str, Any], hidden_text: bool) -> Iterator[str]:
    report, sizes = summary["report"], summary["sizes"]
    largest = sizes["largest_element"]
    facts = {
        "pages": summary["page_count"],
        **summary["metadata"],
        "tagged": "yes" if summary["is_tagged"] else "no",
    }
    facts |= {"repaired by": report["repaired"], "pages lost": report["lost_pages"]}
    facts["elements"] = _counts(summary["elements"])
    facts |= {key: summary[key] for key in ("fields", "links", "annotations")}
    measures = {key: f"{value} pt" for key, value in sizes.items() if isinstance(value, float)}
    if largest:
        measures["largest element"] = "{type} on page {page}, {width} x {height} pt".format(**largest)
    pages = list(zip(summary["pages"], report["pages"], strict=True))
    tables = {
        summary["source"]: [[key.replace("_", " "), value] for key, value in facts.items() if value],
        "Outline": [
            ["  " * (mark["level"] - 1) + mark["title"], mark["page"] or ""] for mark in summary["outline"]
        ],
        "Fonts": [
            [f["font"], f"{f['size']} pt", f"{f['characters']} characters"]
            for f in summary["fonts"][:_MOST_FONTS]
        ],
        "Sizes": [[key.replace("_", " "), value] for key, value in measures.items()],
        "Elements": [["page", "label", "size", "elements"]]
        + [
            [p["number"], p["label"], f"{p['width']:.0f} x {p['height']:.0f}", _counts(p["elements"])]
            for p, _ in pages
        ],
        "Report": [["page", "method", "tables", "characters kept", "flags", "characters set aside"]]
        + [_report_row(page) for _, page in pages],
        "Unread": [[f"page {page['page']}", page["unread"]] for _, page in pages if page["unread"]],
    }
    if hidden_text:
        tables["Set aside"] = [
            [f"page {page['page']}", part["reason"], part["text"]]
            for page in report["pages"]
            for part in page["set_aside"]
        ]
    for title, rows in tables.items():
        if rows:
            yield f"{for_terminal(title)}\n{aligned(rows, '  ')}\n"


def _report_row(page: dict[str, Any]) -> list[Any]:
    method = f"{page['reader']}{' + OCR' * page['ocr']}, {page['method']}"
    counted = page["characters"]
    return [
        page["page"],
        method,
        page["tables"],
        counted["kept"],
        ", ".join(page["flags"]),
        _counts(counted["set_aside"]),
    ]


@click.command()
@click.argument("old", type=click.Path(path_type=Path, readable=False))
@click.argument("new", type=click.Path(path_type=Path, readable=False))
@json_option(help="One change a line.")
@load_options
def diff(old: Path, new: Path, as_json: bool, **options: Any) -> None:
    """Show what was added, removed and changed between two PDFs, by section."""
    versions = [document for _, document in converted([old, new], whole, **options)]
    if len(versions) < 2:
        return
    changes = comparison.diff(*versions)
    if as_json:
        emit("".join(json_line(asdict(change)) for change in changes))
        return
    for section, group in groupby(changes, key=lambda change: change.section):
        click.secho(for_terminal(" > ".join(section) or "(before the first heading)"), bold=True)
        for change in group:
            pages = {"old": change.old_page, "new": change.new_page}
            click.echo(f"  {change.kind}: {', '.join(f'{side} page {n}' for side, n in pages.items() if n)}")
            for sign, text, other, color in (
                ("-", change.old, change.new, "red"),
                ("+", change.new, change.old, "green"),
            ):
                if text:
                    click.echo(f"    {sign} {_marked(for_terminal(text), other, color)}")
        click.echo()
    if not changes:
        click.echo("No changes.")


def _marked(text: str, other: str, color: str) -> str:
    """The text, with the words that the other lacks in colour."""
    words = text.split()
    edits = SequenceMatcher(None, words, other.split()).get_opcodes()
    runs = ((" ".join(words[start:stop]), tag) for tag, start, stop, _, _ in edits if stop > start)
    return " ".join(run if tag == "equal" else click.style(run, fg=color) for run, tag in runs)


COMMANDS = [inspect, diff]
