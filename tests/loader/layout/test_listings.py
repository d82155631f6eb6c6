"""`listing.pdf` is `listing.tex` by pdflatex."""

from pathlib import Path

import pincite
from tests.pdfs import PROSE, Pdf, only

HERE = Path(__file__).parent


def test_a_latex_listing_is_as_typed_and_without_its_numbers():
    typed = (HERE / "listing.tex").read_text().split("{lstlisting}")[1].strip("\n").removesuffix("\n\\end")
    assert only(pincite.load(HERE / "listing.pdf"), "code").text == typed


def test_inline_code_gets_backticks_in_markdown_only():
    doc = pincite.load(HERE / "listing.pdf")
    assert "Call `make_all(x, y)` first, and then edit the file `debian/control` so" in doc.to_markdown()
    assert "`" not in doc.to_text()
    assert pincite.Document.from_json(doc.to_json()).to_markdown() == doc.to_markdown()


def test_printed_spaces_are_kept():
    lines = ["width  = 10    # cm", "if width:", "    height = 2", "    depth  = 3"]
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(90, PROSE[0])
    for number, line in enumerate(lines):
        page.text(72, y + 20 + 12 * number, line, "cour")
    page.prose(y + 90, PROSE[1])
    assert only(pdf.load(), "code").text == "\n".join(lines)


def test_markup_within_inline_code_is_not_escaped():
    pdf = Pdf()
    page = pdf.page()
    x = page.text(72, 90, "To match any file, write ")
    x = page.text(x, 90, "*_`a`_*", "cour")
    page.text(x, 90, " in the box at the top of the window.")
    page.prose(120, PROSE[0])
    assert "write `` *_`a`_* `` in the box" in pdf.load().to_markdown()
