"""The PDFs that `eval.growth` times. Each function makes one of a given size, the same in every run."""

import random
from functools import cache

import pymupdf
import typst

from eval.running import PROJECT

WORDS = "rain that falls on the northern hills drains into two reservoirs above the town and flows on".split()  # noqa: SIM905
LINES = 50  # a page


def sentence(number: int) -> str:
    """No two are alike."""
    words = random.Random(number).sample(WORDS, 12)
    return f"Meter {number} shows {' '.join(words)}."


def _written(contents: list[str], height: int = 842) -> pymupdf.Document:
    pdf = pymupdf.open()
    for content in contents:
        page = pdf.new_page(height=height)
        page.insert_text((0, 0), " ")
        pdf.update_stream(page.get_contents()[0], content.encode())
    return pdf


def _printed(x: float, line: int, text: str) -> str:
    return f"BT /helv 9 Tf {x} {780 - 14 * (line % LINES)} Td ({text}) Tj ET\n"


def _in_pages(lines: list[str]) -> bytes:
    pages = ["".join(lines[start : start + LINES]) for start in range(0, len(lines), LINES)]
    return bytes(_written(pages).tobytes())


def _typeset(parts: list[str], separator: str) -> bytes:
    """Without tags or bookmarks, as most files are."""
    settings = '#set heading(numbering: "1.1", bookmarked: false)\n#set super(typographic: false)\n'
    source = settings + separator.join(parts)
    pdf = pymupdf.open(stream=typst.compile(source.encode()))
    pdf.xref_set_key(pdf.pdf_catalog(), "StructTreeRoot", "null")
    return bytes(pdf.tobytes())


def pages(count: int) -> bytes:
    """The example paper and report, again and again."""
    pdf = pymupdf.open()
    samples = [pymupdf.open(PROJECT / "examples" / name) for name in ("paper.pdf", "report.pdf")]
    while len(pdf) < count:
        for sample in samples:
            pdf.insert_pdf(sample, to_page=min(count - len(pdf), len(sample)) - 1, final=False)
    pdf.select(range(count))
    return bytes(pdf.tobytes())


@cache
def manual(sections: int) -> bytes:
    """Each section has five sentences, a footnote, two formulas and a figure with its caption."""
    parts = [
        f"{'=' if number % 10 == 0 else '=='} District {number}\n\n"
        f"{' '.join(sentence(5 * number + n) for n in range(5))} It loses $x_{number} + alpha^2$ a day."
        f"#footnote[{sentence(-1 - number)}]\n\n$ q = (a + {number}) / sqrt(b) $\n\n"
        f"#figure(circle(radius: {25 + number % 7}pt, fill: teal), caption: [The tank of district {number}])"
        for number in range(sections)
    ]
    return _typeset(parts, "\n\n")


@cache
def formulas(count: int) -> bytes:
    """One paragraph, with a formula in each sentence."""
    return _typeset(
        [f"{sentence(number)[:-1]} at $x_{number} + alpha^2$ a day." for number in range(count)], " "
    )


@cache
def footnotes(count: int) -> bytes:
    """One paragraph, with a footnote after each third sentence."""
    texts = (" ".join(sentence(3 * number + n) for n in range(3)) for number in range(count))
    return _typeset([f"{text}#footnote[{sentence(-1 - n)}]" for n, text in enumerate(texts)], " ")


@cache
def table(rows: int) -> bytes:
    """One table over many pages."""
    chance = random.Random(1)
    cells = ([f"Meter {row}", *(f"{chance.uniform(0, 999):.1f}" for _ in range(4))] for row in range(rows))
    return _in_pages(
        ["".join(_printed(72 + 95 * n, i, text) for n, text in enumerate(row)) for i, row in enumerate(cells)]
    )


@cache
def paragraph(lines: int, changed_every: int = 0) -> bytes:
    """One paragraph with no stop in it. Each `changed_every`th line has another word."""
    chance = random.Random(1)
    texts = [" ".join([*chance.sample(WORDS, 16), f"m{line % 997:03}"]) for line in range(lines)]
    if changed_every:
        texts[::changed_every] = [text.replace("the", "one") for text in texts[::changed_every]]
    return _in_pages([_printed(72, line, text) for line, text in enumerate(texts)])


def paths(count: int) -> bytes:
    """One page with so many strokes."""
    chance = random.Random(1)
    places = [(chance.randrange(20, 570), chance.randrange(20, 700)) for _ in range(count)]
    drawing = "".join(f"{x} {y} m {x + 5} {y + 9} l S\n" for x, y in places)
    return bytes(_written([_printed(72, 0, " ".join(WORDS)) + drawing]).tobytes())


def scattered(words: int) -> bytes:
    """One page with so many words and numbers, in no rows or columns."""
    chance, height = random.Random(1), words + 20
    content = "".join(
        f"BT /helv 6 Tf {chance.uniform(20, 540):.1f} {chance.uniform(10, height - 10):.1f} Td "
        f"({chance.choice((*WORDS[:3], '12.5', '340'))}) Tj ET\n"
        for _ in range(words)
    )
    return bytes(_written([content], height).tobytes())


def fields(count: int) -> bytes:
    """One tall page of filled fields, three in a row, each on a blank after its label."""
    height = 100 + 14 * count // 3
    places = [(30 + 180 * (number % 3), height - 50 - 14 * (number // 3)) for number in range(count)]
    labels = (f"BT /helv 9 Tf {x} {y} Td (Meter {n}: {'_' * 18}) Tj ET\n" for n, (x, y) in enumerate(places))
    pdf = _written(["".join(labels)], height)
    references = []
    for number, (x, y) in enumerate(places):
        place = f"/Rect[{x + 58} {y - 3} {x + 150} {y + 9}]"
        xref = pdf.get_new_xref()
        pdf.update_object(xref, f"<</Subtype/Widget /FT/Tx /T(m{number}) /V({number} litres) /F 4 {place}>>")
        references.append(f"{xref} 0 R")
    pdf.xref_set_key(pdf.page_xref(0), "Annots", f"[{' '.join(references)}]")
    pdf.xref_set_key(pdf.pdf_catalog(), "AcroForm", f"<</Fields[{' '.join(references)}]>>")
    return bytes(pdf.tobytes())


def letter(number: int) -> bytes:
    """A page of ten sentences, for a library of many files."""
    return _in_pages([_printed(72, line, sentence(10 * number + line)) for line in range(10)])
