"""Highlighted pictures and PDF copies."""

import io

import pikepdf
import pymupdf
import pytest
from PIL import Image

import pincite
from pincite.loader.highlight import MOST_PIXELS, highlight_pdf, highlight_png
from tests.commands import EXAMPLES
from tests.pdfs import PROSE, Pdf
from tests.servers import TURNS, assert_only_black_is_highlighted, colours, turned_pdf


def chunk_with(words, source, **options):
    chunks = pincite.chunk(pincite.load(source, **options), max_tokens=90)
    return next(chunk for chunk in chunks if words in chunk.text)


def size(png):
    return Image.open(io.BytesIO(png)).size


@pytest.mark.parametrize("turn", TURNS, ids=str)
def test_the_highlight_lies_on_the_chunks_words(turn):
    data = turned_pdf(*turn)
    locations = chunk_with("Chlorine", data).locations
    assert_only_black_is_highlighted(highlight_png(data, locations))
    copy = highlight_pdf(data, locations)
    assert_only_black_is_highlighted(pymupdf.open(stream=copy)[0].get_pixmap(dpi=144).tobytes())
    (annotation,) = pincite.load(copy).annotations
    assert annotation.text.split() == f"Chlorine {PROSE[3]}".split()
    assert pikepdf.open(io.BytesIO(copy)).check_pdf_syntax() == []


def test_a_chunk_over_a_page_break_is_one_picture():
    paper = EXAMPLES / "paper.pdf"
    chunk = chunk_with("Peak pavement temperature fell", paper)
    assert chunk.pages == [1, 2]
    whole, cropped = (highlight_png(paper, chunk.locations, crop=crop) for crop in (False, True))
    *_, yellow = colours(whole)
    assert yellow[: len(yellow) // 2].any() and yellow[len(yellow) // 2 :].any()
    assert size(cropped)[1] < size(whole)[1] / 3
    assert colours(cropped)[2].sum() == pytest.approx(yellow.sum(), rel=0.01)


def test_a_huge_page_is_drawn_smaller():
    pdf = Pdf()
    pdf.page(14000, 14000).text(100, 100, "A poster")
    header = highlight_png(pdf.to_bytes(), pdf.load(ocr="off").elements[0].locations)
    width, height = size(header)
    assert MOST_PIXELS / 2 < width * height < MOST_PIXELS * 1.01


def test_a_locked_files_copy_stays_locked():
    locked = pymupdf.open(stream=turned_pdf(*TURNS[0])).tobytes(
        encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret", owner_pw="other"
    )
    copy = highlight_pdf(
        locked, chunk_with("Chlorine", locked, password="secret").locations, password="secret"
    )
    pdf = pymupdf.open(stream=copy)
    assert pdf.needs_pass and pdf.authenticate("secret")
    assert_only_black_is_highlighted(pdf[0].get_pixmap(dpi=144).tobytes())


def test_the_source_is_never_overwritten_and_a_missing_page_is_named(tmp_path):
    (path := tmp_path / "works.pdf").write_bytes(data := turned_pdf(*TURNS[0]))
    with pytest.raises(pincite.WriteError, match="is the PDF itself"):
        highlight_pdf(path, chunk_with("Chlorine", path).locations, tmp_path / "." / "works.pdf")
    assert path.read_bytes() == data
    with pytest.raises(pincite.PageRangeError, match=r"works\.pdf: has no page 2"):
        highlight_png(path, [pincite.Location(2, (0, 0, 9, 9))])
