"""Roles as PyMuPDF's layout model sees them: model-labelled, with boxes and without heading levels."""

import pymupdf

from training.corpus.truth import Block, Role

ROLES: dict[str, Role] = {
    "title": "title",
    "section-header": "heading",
    "text": "paragraph",
    "list-item": "list_item",
    "caption": "caption",
    "footnote": "note",
    "formula": "formula",
    "page-header": "furniture",
    "page-footer": "furniture",
    "table": "table",
    "picture": "figure",
}


def read_layout(pdf: pymupdf.Document) -> list[Block]:
    """The regions that the model finds on each page, top to bottom. A table is one block."""
    blocks = []
    for number in range(len(pdf)):
        page = pdf[number]
        page.get_layout()
        words = page.get_text("words")
        regions: list[tuple[float, float, float, float, str]] = page.layout_information or []
        for x0, y0, x1, y1, label in sorted(regions, key=lambda region: region[1]):
            inside = [w[4] for w in words if x0 <= (w[0] + w[2]) / 2 <= x1 and y0 <= (w[1] + w[3]) / 2 <= y1]
            if inside and label in ROLES:
                blocks.append(Block(ROLES[label], " ".join(inside), page=number + 1, box=(x0, y0, x1, y1)))
    return blocks
