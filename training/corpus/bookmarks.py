"""Headings from the bookmarks that authors gave their PDFs."""

import pymupdf

from training.corpus.truth import Block, letters

MAX_PAGES = 24
MIN_HEADINGS = 5
MIN_SHARE_PRINTED = 0.8


def read_bookmarks(pdf: pymupdf.Document) -> list[Block]:
    """The bookmarks of the first pages whose titles are printed there, or none if they cannot be trusted."""
    texts = [letters(pdf[number].get_text()) for number in range(min(len(pdf), MAX_PAGES))]
    bookmarks = [
        Block("heading", " ".join(title.split()), level=level, page=page)
        for level, title, page in pdf.get_toc()
        if 1 <= page <= len(texts) and letters(title)
    ]
    printed = [block for block in bookmarks if block.page and letters(block.text) in texts[block.page - 1]]
    trusted = len(printed) >= max(MIN_HEADINGS, MIN_SHARE_PRINTED * len(bookmarks))
    return printed if trusted else []
