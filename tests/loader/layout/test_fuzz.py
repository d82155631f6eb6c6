"""Layout analysis on random pages: whatever stands on them, it finishes and loses no letter."""

import random
import unicodedata
from collections import Counter

import pytest

from pincite.loader.export.markdown import MarkdownWriter
from pincite.loader.layout.document.assemble import assemble
from pincite.loader.layout.page.analysis import analyse_page
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import PageContent, Shape, Span, Style

WORDS = [
    *(
        "the",
        "Water",
        "flows",
        "PUMP",
        "Table 1:",
        "Figure 2.",
        "1.",
        "2.1",
        "•",
        "$",
        "12,500",
        "(3.4)",
        "2019",
        "%",
    ),
    *(
        "I.",
        "a)",
        "....",
        "Abstract—",
        "Source:",
        "7",
        "שלום",
        "水",
        "´",
        "self-",
        "\xad",
        "  ",
        "x   y",
        "²",
    ),
    "and then the water runs down to the town below",
]


def random_page(rng, number):
    content = PageContent(number, 612, 792)
    columns = sorted(rng.uniform(20, 560) for _ in range(rng.randint(1, 6)))
    y = rng.uniform(10, 80)
    while y < 780 and rng.random() < 0.97:
        size = rng.choice([10, 10, 10, 10, 6, 14, 30])
        style = Style(rng.choice(["Serif", "CMMI"]), size, 0, rng.random() < 0.2, False, rng.random() < 0.1)
        for x in (x for x in columns if rng.random() < 0.8):
            text = " ".join(rng.choices(WORDS, k=rng.choice([1, 1, 1, 2, 4])))
            top = y + rng.choice([0, 0, 0, 0, -3, 5])
            rotation = rng.choice([1, 3, 4]) if rng.random() < 0.03 else 0
            content.spans.append(Span(text, x, top, x + 0.45 * size * len(text), top + size, style, rotation))
        if rng.random() < 0.4:
            content.shapes.append(
                Shape(rng.choice(columns) - 5, y - 2, 590, y + rng.choice([-1.5, 12]), True, False, 99)
            )
        y += rng.choice([4, 12, 12, 12, 18, 40])
    for x in (x for x in columns if rng.random() < 0.4):
        content.shapes.append(Shape(x - 4, rng.uniform(0, y), x - 3.5, y, True, True, 0))
    if rng.random() < 0.3:
        content.images.append(Rect(100, 100, rng.uniform(100, 500), rng.uniform(100, 500)))
    return content


def letters(texts):
    return Counter(
        char for text in texts for char in unicodedata.normalize("NFD", text) if char in "bdfghkmpqvwxW水"
    )


@pytest.mark.parametrize("seed", range(150))
def test_no_letter_is_lost_or_invented(seed):
    pages = [random_page(random.Random(seed * 3 + number), number) for number in (1, 2, 3)]
    printed = letters(span.text for page in pages for span in page.spans)
    elements = assemble([analyse_page(page).blocks for page in pages], [])
    assert letters(element.text for element in elements) == printed
    for element in elements:
        MarkdownWriter().write(element)
        assert all(0 <= line.start <= line.end <= len(element.text) for line in element.lines)
        assert all(
            0 <= left <= right <= 612 and 0 <= low <= high <= 792
            for _, (left, low, right, high), *_ in element.lines
        )
        for row in getattr(element, "grid", list)():
            assert len(row) == element.column_count
