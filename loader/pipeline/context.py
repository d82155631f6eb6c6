"""The other pages that a load of only some pages looks at, to learn the document's styles and repeats."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from pincite.loader.layout.blocks import Block
from pincite.loader.model.limits import PageLimitError
from pincite.loader.model.options import Options
from pincite.loader.pdf.source import OpenPdf
from pincite.loader.pipeline.page import PageReader

MOST_PAGES = 24
_NEIGHBOURS = 10  # for running headers, and the headings that are open
_FIRST_PAGES = 5  # for the title and the contents


def context_numbers(wanted: list[int], page_count: int) -> list[int]:
    """All other pages of a short file; of a long one the nearest, the first, and some from all over."""
    taken = set(wanted)
    if page_count - len(taken) <= MOST_PAGES:
        return [number for number in range(1, page_count + 1) if number not in taken]
    near = [number + step for step in (-1, 1, -2, 2, -3, 3, -4, 4, -5, -6) for number in wanted]
    chosen = list(dict.fromkeys(n for n in near if 0 < n <= page_count and n not in taken))[:_NEIGHBOURS]
    chosen += range(1, _FIRST_PAGES + 1)
    count = MOST_PAGES - len(chosen)
    chosen += [page_count * step // (count + 1) for step in range(1, count + 1)]
    return sorted(set(chosen) - taken)


def read_context(
    file: OpenPdf, options: Options, wanted: list[int], before_page: Callable[[], None]
) -> list[list[Block]]:
    """Those pages' blocks, read the quickest way. One that is past a limit is left out."""
    pages: list[list[Block]] = []
    if numbers := context_numbers(wanted, file.pdf.page_count):
        reader = PageReader(file, replace(options, ocr="off"))
        for number in numbers:
            before_page()
            with suppress(PageLimitError):
                pages.append(reader.read(number).layout.blocks)
    return pages
