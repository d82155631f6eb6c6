"""The `outline` command."""

from typing import Any

import click

from pincite.cli import main
from pincite.cli.loading import converted, found_pdfs
from pincite.cli.messages import say
from pincite.cli.options import GivenPaths, json_option, load_options, paths_argument
from pincite.cli.outputs import emit, emit_json
from pincite.loader import Document
from pincite.loader.export.escaping import for_terminal
from pincite.loader.model.report import page_ranges
from pincite.loader.query.sections import Section


@main.command()
@paths_argument
@click.option("--depth", type=click.IntRange(1), help="Show only this many levels of headings.")
@json_option(help="A line a file, with its sections.")
@load_options
def outline(paths: GivenPaths, depth: int | None, as_json: bool, **options: Any) -> None:
    """Print the tree of headings, with each section's pages and words."""
    is_several = len(paths) > 1 or paths[0].is_dir()
    for path, sections in converted(found_pdfs(paths), Document.sections, **options):
        shown = [section for section in sections if depth is None or len(section.path) <= depth]
        if as_json:
            emit_json({"source": str(path), "sections": [section.to_dict() for section in shown]})
        elif is_several:
            emit(f"{for_terminal(str(path))}\n" + "".join(f"  {_line(section)}" for section in shown))
        elif shown:
            emit("".join(map(_line, shown)))
        else:
            say(f"{path}: no headings were found")


def _line(section: Section) -> str:
    pages = page_ranges(list(range(section.first_page, section.last_page + 1)))
    words = "1 word" if section.words == 1 else f"{section.words:,} words"
    return f"{'  ' * (len(section.path) - 1)}{for_terminal(section.title)}  ({pages}, {words})\n"
