import io

import pytest
from PIL import Image

import pincite
from tests.pdfs import PROSE, Pdf, only, texts

CAPTION = "Figure 1: How the water moves."


def path(page, *points):
    (x, y), *rest = points
    lines = " ".join(f"{x} {page.height - y} l" for x, y in rest)
    page.raw(f"q 0.5 w {x} {page.height - y} m {lines} S Q", y)


def frame(page, left, top, right, bottom):
    path(page, (left, top), (right, top), (right, bottom), (left, bottom), (left, top))


def diagram(page):
    for number, name in enumerate(["Intake", "Filter", "Tower"]):
        left = 110 + 140 * number
        frame(page, left, 200, left + 80, 260)
        page.text(left + 20, 234, name)
        path(page, (left + 80, 230), (left + 130, 230))
        path(page, (left + 122, 225), (left + 130, 230), (left + 122, 235))


def plot(page):
    """Its grid lines are clipped, and run on far below the axes."""
    with page.between(f"q 150 {page.height - 260} 300 100 re W n", "Q"):
        for step in range(7):
            path(page, (150 + 50 * step, 160), (150 + 50 * step, 400))
    for step in range(6):
        path(page, (150, 160 + 20 * step), (450, 160 + 20 * step))
        page.text(130, 163 + 20 * step, str(50 - 10 * step), size=8)
        page.text(148 + 50 * step, 272, str(2000 + step), size=8)


def with_figure(draw):
    pdf = Pdf()
    page = pdf.page()
    page.prose(90, PROSE[0])
    draw(page)
    page.text(200, 295, CAPTION)
    page.prose(330, PROSE[1])
    return pdf


@pytest.fixture
def file(tmp_path):
    (tmp_path / "works.pdf").write_bytes(with_figure(diagram).to_bytes())
    return tmp_path / "works.pdf"


@pytest.mark.parametrize(("draw", "label"), [(diagram, "Intake Filter Tower"), (plot, "2003")])
def test_a_drawing_is_one_figure_with_its_labels_and_caption(draw, label):
    doc = with_figure(draw).load()
    figure = only(doc, "image")
    assert label in figure.text and figure.caption == CAPTION
    assert only(doc, "caption").linked_id == figure.id
    assert texts(doc, "paragraph", "table") == PROSE[:2]


def test_markdown_marks_a_figure_and_its_labels():
    assert f"> Figure: Intake Filter Tower\n\n{CAPTION}" in with_figure(diagram).load().to_markdown()


def test_an_element_renders_itself(file, tmp_path):
    figure = only(pincite.load(file), "image")
    picture = Image.open(io.BytesIO(figure.png(tmp_path / "one.png", dpi=72)))
    assert picture.size == pytest.approx((414, 64), abs=4)
    assert picture.convert("L").getextrema()[0] < 128
    assert (tmp_path / "one.png").read_bytes() == figure.png(dpi=72)


def test_an_element_from_bytes_needs_them_again(file):
    figure = only(pincite.load(file.read_bytes()), "image")
    with pytest.raises(pincite.UnreadableFileError, match="source"):
        figure.png()
    assert figure.png(source=file.read_bytes()) == only(pincite.load(file), "image").png()


def test_a_chunk_knows_its_figures(file):
    doc = pincite.load(file)
    (chunk,) = [chunk for chunk in pincite.chunk(doc) if chunk.figures]
    assert CAPTION in chunk.text and chunk.figures[0].bbox == pytest.approx(only(doc, "image").bbox, abs=0.01)
    assert [picture[:4] for picture in chunk.figure_pngs()] == [b"\x89PNG"]
    assert pincite.Chunk.from_dict(chunk.to_dict()) == chunk


def describe(picture, caption):
    assert picture.startswith(b"\x89PNG") and caption == CAPTION
    return "Three *boxes*\njoined by *arrows*."


def test_a_description_is_marked_as_one(file):
    doc = pincite.load(file, describe=describe)
    said = "Description of the figure (not printed): Three *boxes* joined by *arrows*."
    assert "> " + said.replace("*", "\\*") in doc.to_markdown()
    assert any(said in chunk.text for chunk in pincite.chunk(pincite.Document.from_json(doc.to_json())))
    assert doc.cite("boxes joined by arrows") is None
    ((_, again),) = pincite.load_many([file], describe=describe)
    assert again.to_markdown() == doc.to_markdown()


def test_a_description_is_searched(file, tmp_path):
    with pincite.Index(tmp_path / "index", embedder=None) as index:
        index.sync(file, describe=describe)
        (hit, *_) = index.search("arrows")
    assert "joined by" in hit.chunk.text and len(hit.chunk.figures) == 1


def test_a_drawing_off_the_page_is_no_figure():
    pdf = Pdf()
    page = pdf.page()
    page.prose(100, PROSE[0])
    page.raw("-150 -150 m -100 -60 l -50 -150 l -100 -120 l h S")
    assert [element.type for element in pdf.load().elements] == ["paragraph"]
