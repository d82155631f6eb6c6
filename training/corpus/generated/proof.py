"""Checks a set document against its model, and finds the page on which each block starts."""

import re
from dataclasses import replace

import pymupdf

from training.corpus.generated.model import Document, Page, blocks_of
from training.corpus.truth import Block, letters

START_LETTERS = 14
# A block's start is missed where a footnote cuts it. More, and text has run off the page.
MAX_SHARE_MISSED = 0.03
# Engines draw these in an order, or with characters, of their own.
UNCHECKED = ("formula", "figure")


def printed_blocks(document: Document, pdf: pymupdf.Document, last_page: int) -> list[Block]:
    """The furniture and then the blocks, up to a page, with each page's footnotes last.

    None at all if the PDF lacks some of the document's text.
    """
    pages = [_read_page(pdf[index], document.page) for index in range(len(pdf))]
    text = "".join(body for body, _ in pages)
    page_at = [number for number, (body, _) in enumerate(pages, 1) for _ in body]
    placed: list[tuple[int, bool, Block]] = []
    cursor, missed, page = 0, 0, 1
    for block in blocks_of([node for part in document.parts for node in (*part.banner, *part.body)]):
        whole = letters(block.text)
        if block.role in UNCHECKED or not whole:
            placed.append((page, False, block))
            continue
        at = _find(text, whole, cursor, nearest=block.role != "note")
        if at < 0:
            missed += 1
            placed.append((page, False, block))
            continue
        is_footnote = block.role == "note" and at > cursor
        placed.append((page_at[at], is_footnote, replace(block, page=page_at[at])))
        if not is_footnote:
            page, cursor = page_at[at], at + (len(whole) if text.startswith(whole, at) else 1)
    if missed > MAX_SHARE_MISSED * len(placed):
        return []
    furniture = dict.fromkeys(Block("furniture", line) for _, lines in pages[:last_page] for line in lines)
    placed.sort(key=lambda entry: entry[:2])
    return [*furniture, *(block for start, _, block in placed if start <= last_page)]


def _find(text: str, whole: str, cursor: int, nearest: bool) -> int:
    """Where a block starts. A footnote is looked for whole, as the sentences before it may start alike."""
    return text.find(whole[:START_LETTERS] if nearest else whole[: 5 * START_LETTERS], cursor)


def _read_page(page: pymupdf.Page, design: Page) -> tuple[str, list[str]]:
    """The letters of the body in the order drawn, and the lines of the margins, cut at the page number."""
    top, bottom = design.margin_y - 4, design.height - design.margin_y + 6
    page_number = re.compile(rf"(?<!\S){design.first_number + (page.number or 0)}(?!\S)")
    body: list[str] = []
    margins: list[str] = []
    for block in page.get_text("dict", flags=pymupdf.TEXT_MEDIABOX_CLIP)["blocks"]:
        for line in block["lines"]:
            text = "".join(span["text"] for span in line["spans"])
            if top <= (line["bbox"][1] + line["bbox"][3]) / 2 <= bottom:
                body.append(text)
            else:
                margins += (" ".join(piece.split()).strip("|-/ ") for piece in page_number.split(text))
    return letters("".join(body)), [line for line in margins if line]
