"""Highlighted pictures and PDF copies."""

import io

import pikepdf
import pymupdf
import pytest
from PIL import Image

import pincite
from pincite.loader.export.highlight import highlight_pdf, highlight_png
from pincite.loader.model.limits import HIGHLIGHT_PIXELS
from tests.commands import EXAMPLES, run
from tests.indexes import write_pdf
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
    png = highlight_png(pdf.to_bytes(), pdf.load(ocr="off").elements[0].locations)
    width, height = size(png)
    assert HIGHLIGHT_PIXELS / 2 < width * height < HIGHLIGHT_PIXELS * 1.01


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


@pytest.fixture
def index(tmp_path):
    (tmp_path / "works.pdf").write_bytes(turned_pdf(*TURNS[2]))
    with pincite.Index(tmp_path / "index", embedder=None, max_tokens=90) as index:
        index.sync(tmp_path / "works.pdf")
        yield index


def test_a_hit_is_drawn_in_one_call_until_its_file_changes(index, tmp_path):
    (hit,) = index.search("chlorine")
    assert hit.highlight_png(tmp_path / "out/hit.png") == (tmp_path / "out/hit.png").read_bytes()
    assert_only_black_is_highlighted(hit.chunk.highlight_png())
    assert "Chlorine" in pincite.load(hit.highlight_pdf()).annotations[0].text
    document = pincite.load(tmp_path / "works.pdf")
    assert document.highlight_png(hit.pinpoint.locations) == hit.highlight_png()
    write_pdf(tmp_path / "works.pdf", ["Chlorine"])
    for stale in (hit, index.widen(hit), pincite.Chunk.from_dict(hit.to_dict()), pincite.chunk(document)[0]):
        for draw in (stale.highlight_png, stale.highlight_pdf):
            with pytest.raises(pincite.ChangedFileError, match=r"works\.pdf: changed since"):
                draw()
    with pytest.raises(pincite.ChangedFileError):
        document.highlight_pdf(hit.chunk.locations)


def test_a_chunk_from_bytes_asks_for_them():
    chunk = chunk_with("Chlorine", data := turned_pdf(*TURNS[0]))
    with pytest.raises(pincite.LoadError, match="pass the same PDF as `source`"):
        chunk.highlight_png()
    assert_only_black_is_highlighted(chunk.highlight_png(source=data))


def test_search_saves_highlights_and_names_a_changed_file(index, tmp_path):
    index.sync(write_pdf(tmp_path / "other/works.pdf", ["Chlorine"]))
    write_pdf(tmp_path / "other/works.pdf", ["Leaks", "Chlorine"])
    query, out = "chlorine pumps", tmp_path / "out"
    ranks = [n for n, hit in enumerate(index.search(query), 1) if "other" not in hit.chunk.source]
    result = run("search", query, "--index", index.location, "--png", out, "--pdf", out)
    assert result.exit_code == 1 and result.stderr.count("other/works.pdf: changed since") == 1
    expected = {f"hit-{ranks[0]}-works.pdf", *(f"hit-{rank}-works.png" for rank in ranks)}
    assert {path.name for path in out.iterdir()} == expected and len(expected) == 3
    (annotation,) = pincite.load(out / f"hit-{ranks[0]}-works.pdf").annotations
    assert "Chlorine" in annotation.text and "pumps" in annotation.text and "silt" not in annotation.text


def test_a_notebook_shows_hits_chunks_and_documents(index, tmp_path):
    path = write_pdf(tmp_path / "<i>.pdf", {"Drought <u>": f"<script>alert(1)</script> {PROSE[7]}"})
    index.sync(path)
    hits = index.search("script drought")
    for shown in (hits, hits[0], hits[0].chunk, pincite.load(path)):
        html = shown._repr_html_()
        assert "&lt;i&gt;.pdf" in html and "Drought &lt;u&gt;" in html and "alert(1)" in html
        assert not any(tag in html for tag in ("<script", "<u>", "<i>"))
    assert "<mark>script</mark>" in hits._repr_html_() and "data:image/png;base64" in hits._repr_html_()
    path.unlink()
    assert "No picture: no such file" in hits._repr_html_()
    table = pincite.load(EXAMPLES / "report.pdf")._repr_html_()
    assert "Abbey Road" in table and "More rows" in table
