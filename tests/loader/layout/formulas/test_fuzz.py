"""Glyphs and bars thrown on a page at random still give LaTeX that is well formed, and lose no glyph."""

import random
import re

import pytest

from pincite.loader.layout.formulas.page import read_formulas
from pincite.loader.layout.page.analysis import analyse_page
from pincite.loader.model.formulas import InkedGlyph
from pincite.loader.model.geometry import Rect
from pincite.loader.model.page_content import PageContent, Span, Style
from pincite.loader.text.words import Printed

SIGNS = [*"xyn12=+−,.()[]{}|∑∫√ˆ′→⏟⎛⎝∈α°’$%\\\ufffd\u0338", "sin", "lim", "where", "mod"]


def random_page(seed):
    chance = random.Random(seed)
    glyphs, spans, bars = [], [], []
    x, line = 50.0, 100.0
    for _ in range(120):
        text, size = chance.choice(SIGNS), chance.choice([10, 10, 10, 7, 5])
        x += chance.choice([0, 0, 0, 1.7, 2.8, 10, -5])
        if chance.random() < 0.06:
            x, line = 50.0, line + chance.choice([12, 30])
        y = line + chance.choice([0, 0, 0, 0, -4, 2, -7, 7])
        half = chance.choice([12, 4]) if text in "()[]{}|∑∫√" else 0.35 * size
        right = x + 0.5 * size * len(text)
        alphabet = chance.choice(["italic", "upright"])
        middle = y - 0.26 * size
        glyphs.append(
            InkedGlyph(
                text, x, middle - half, right, middle + half, y, size, alphabet, chance.random() < 0.7, text
            )
        )
        spans.append(Span(text, x, y - 0.8 * size, right, y + 0.22 * size, Style("CMMI10", size)))
        if chance.random() < 0.15:
            top = chance.choice([middle - half, y + 2])
            bars.append(
                Rect(start := chance.choice([x, right]), top, start + chance.choice([5, 12]), top + 0.4)
            )
        x = right
    return PageContent(1, 612, 792, spans), glyphs, bars


@pytest.mark.parametrize("seed", range(40))
def test_any_glyphs_give_balanced_latex(seed):
    content, glyphs, bars = random_page(seed)
    read = read_formulas(content, glyphs, bars)
    assert set(Printed.of(read.spans).text.split()) == {glyph.text for glyph in glyphs}
    for formula in [
        mark for block in analyse_page(read).blocks for line in block.lines for mark in line.marks
    ]:
        bare = re.sub(r"\\[\\{}$%]", " ", formula.latex)
        assert bare.count("{") == bare.count("}") and not set("$%") & set(bare)
        assert len(re.findall(r"\\left\b", bare)) == len(re.findall(r"\\right\b", bare))
