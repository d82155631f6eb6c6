"""Files of other formats, made by the libraries that people make them with."""

import io
import shutil
import threading
import zipfile
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, HTTPServer

import docx
import openpyxl
import pptx
import pymupdf
import pytest
from PIL import Image

import pincite
from tests.commands import need, run
from tests.pdfs import PROSE, Pdf

ROWS = [["Pump", "Flow"], ["North", "412"], ["South", "380"]]
MARKDOWN = f"""# Works

{PROSE[0]}

## Café “Pumps”

- Check the seals
- Grease the bearings

| Pump | Flow |
| --- | --- |
| North | 412 |
| South | 380 |
"""
HTML = f"""<h1>Works</h1><p>{PROSE[0]}</p><h2>Café “Pumps”</h2>
<ul><li>Check the seals</li><li>Grease the bearings</li></ul><p style="display: none">Unseen</p>
<table><tr><th>Pump<th>Flow<tr><td>North<td>412<tr><td>South<td>380</table><script>unseen()</script>"""
WIDE = [[f"Month {n}" for n in range(30)], *([f"{row}{n:03}.5" for n in range(30)] for row in range(1, 4))]


def saved(thing):
    file = io.BytesIO()
    thing.save(file)
    return file.getvalue()


def word(picture_url=None):
    document = docx.Document()
    document.add_heading("Works", 1)
    document.add_paragraph(PROSE[0])
    document.add_heading("Café “Pumps”", 2)
    for item in ("Check the seals", "Grease the bearings"):
        document.add_paragraph(item, "List Bullet")
    table = document.add_table(0, 2, "Table Grid")
    for row in ROWS:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    if picture_url:
        shape = document.add_picture(io.BytesIO(png("white")))
        [blip] = shape._inline.xpath(".//a:blip")
        kind = docx.opc.constants.RELATIONSHIP_TYPE.IMAGE
        blip.embed, blip.link = None, document.part.relate_to(picture_url, kind, is_external=True)
    return saved(document)


def png(colour):
    file = io.BytesIO()
    Image.new("RGB", (200, 100), colour).save(file, "PNG")
    return file.getvalue()


def sheet():
    book = openpyxl.Workbook()
    for row in WIDE:
        book.active.append(row)
    book.create_sheet("Secret").append(["Salaries"])
    book["Secret"].sheet_state = "hidden"
    return saved(book)


def deck():
    slides = pptx.Presentation()
    for title, text in [("Leaks", "Crews listen at valves"), ("Pumps", "They run at night")]:
        slide = slides.slides.add_slide(slides.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, text
    return saved(slides)


def epub():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as book:
        book.writestr("mimetype", "application/epub+zip")
        book.writestr(
            "META-INF/container.xml",
            '<container><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>',
        )
        book.writestr(
            "a.opf",
            '<package><manifest><item id="a" href="a.html"/></manifest>'
            '<spine><itemref idref="a"/></spine></package>',
        )
        book.writestr("a.html", HTML)
    return file.getvalue()


def assert_is_the_sample(doc):
    assert [(one.level, one.text) for one in doc.elements if one.type == "heading"] == [
        (1, "Works"),
        (2, "Café “Pumps”"),
    ]
    assert [one.type for one in doc.elements] == ["heading", "paragraph", "heading", "list", "table"]
    assert (doc.elements[1].text, doc.tables[0].grid()) == (PROSE[0], ROWS)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.md", MARKDOWN.encode()),
        ("A.MD", MARKDOWN.replace("\n", "\r\n").encode("utf-16")),
        ("a.html", HTML.encode()),
        ("a.htm", f'<meta charset="windows-1252">{HTML}'.encode("cp1252")),
        ("a.epub", epub()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_flowing_text_keeps_its_structure(name, data):
    doc = pincite.load(data, name=name)
    assert_is_the_sample(doc)
    assert doc.source == name


def test_plain_text_is_not_markup():
    doc = pincite.load(f"<b>Notes</b> & more\n\n{PROSE[1]}".encode(), name="a.txt")
    assert [one.text for one in doc.elements] == ["<b>Notes</b> & more", PROSE[1]]


def test_any_script_comes_out_as_written():
    text = "Łódź, Київ, 水道一金, みず, 물 and 💧"
    assert pincite.load(text.encode(), name="a.txt").elements[0].text == text


def test_nothing_runs_off_the_page():
    table = "\n".join("|" + "|".join(row) + "|" for row in [WIDE[0], ["---"] * 30, *WIDE[1:]])
    doc = pincite.load(f"{table}\n\n```\n{'x = y + 1; ' * 400}end\n```".encode(), name="a.md")
    assert doc.tables[0].grid() == WIDE
    assert doc.to_text().count("x") == 400


def test_each_picture_of_a_tiff_is_a_page():
    pictures = []
    for text in ("Invoice 10439 is due", "The total is 212 pounds"):
        pdf = Pdf()
        pdf.page().prose(90, text)
        pixels = pymupdf.open(stream=pdf.to_bytes())[0].get_pixmap(dpi=150, clip=(0, 0, 400, 200))
        pictures.append(pixels.pil_image())
    file = io.BytesIO()
    pictures[0].save(file, "TIFF", save_all=True, append_images=pictures[1:])
    doc = pincite.load(file, name="fax.tif")
    assert [(one.page, one.text) for one in doc.elements if one.text] == [
        (1, "Invoice 10439 is due"),
        (2, "The total is 212 pounds"),
    ]


def test_an_email_is_read_with_its_attachments():
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Flows <draft>", "Works <works@example.org>"
    mail.set_content(PROSE[2])
    mail.add_attachment(MARKDOWN, subtype="markdown", filename="works.md")
    mail.add_attachment(b"\0", "application", "octet-stream", filename="model.bin")
    doc = pincite.load(bytes(mail), name="a.eml")
    assert doc.to_text().startswith("Flows <draft>\n")
    assert "works@example.org" in doc.to_text() and doc.cite(PROSE[2]).pages == [1]
    assert doc.tables[0].grid() == ROWS and doc.pages[1].label == "1 of works.md"
    assert "model.bin" in doc.report.problems[0]


@pytest.mark.parametrize(
    ("name", "data", "limit", "cause"),
    [
        ("a.png", b"not a picture", 10**6, "not a .png file"),
        ("a.epub", b"PK broken", 10**6, "not a .epub file"),
        ("a.txt", "हिन्दी भाषा की किताब। ".encode() * 9, 10**6, "would lose letters"),
        ("a.md", b"", 10**6, "empty"),
        ("a.png", png("red"), 10**4, "more pixels"),
        ("a.docx", word(), 10**5, "unpacks to more"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(name, data, limit, cause):
    with pytest.raises(pincite.LoadError, match=f"^{name}: .*{cause}"):
        pincite.load(data, name=name, limits=pincite.Limits(file_bytes=limit))


def test_without_libreoffice_one_line_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(pincite.LoadError, match=r"^a\.pptx: Office files need LibreOffice; install it"):
        pincite.load(deck(), name="a.pptx")


def test_a_folder_gives_other_formats_when_asked_and_remembers_that(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "a.md").write_text(MARKDOWN, "utf-8")
    (folder / "b.txt").write_text(PROSE[3])
    (folder / "~$b.txt").write_text("A lock")
    options = "--index", tmp_path / "index", "--embedder", "none"
    assert "2 skipped in other formats (1 md, 1 txt); --include" in run("index", folder, *options).stderr
    assert "1 added" in run("index", folder, "--include", "md", *options).stderr
    (folder / "c.md").write_text(PROSE[4])
    report = run("index", folder, *options).stderr
    assert "1 added, 1 unchanged" in report and "(1 txt)" in report
    assert PROSE[3] in run("parse", folder, "--include", "txt").stdout
    assert run("index", folder, "--include", "exe", *options).exit_code == 2


@pytest.fixture
def requests():
    """The URL of a server of pictures, and the paths that it has been asked for."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def parse_request(self):
            paths.append(self.raw_requestline)
            return False

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/a.png", paths
        server.shutdown()


def test_an_index_converts_office_files_together_and_keeps_their_pdfs(tmp_path, monkeypatch, requests):
    need(shutil.which("soffice"), "LibreOffice")
    url, asked = requests
    (private := tmp_path / "private.png").write_bytes(png("red"))
    files = {"a.docx": word(), "b.pptx": deck(), "c.xlsx": sheet(), "d.docx": word()[:900]}
    files |= {"e.docx": word(url), "f.docx": word(private.as_uri())}
    files["g.html"] = f'<p>Look<img src="{private}"><img src="{url}">'.encode()
    (folder := tmp_path / "docs").mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)
    with pincite.Index(tmp_path / "index", embedder=None) as index:
        [failure] = index.sync(folder, include="all", ocr="off").failed
        assert str(failure) == f"{folder / 'd.docx'}: damaged or locked: LibreOffice cannot open it"
        assert_is_the_sample(index.document("a.docx"))
        assert [one.title for one in index.document("b.pptx").sections()] == ["Leaks", "Pumps"]
        assert index.document("c.xlsx").tables[0].grid() == WIDE
        assert not index.search("Salaries")

        assert not asked
        for name in ("f.docx", "g.html"):
            page = pymupdf.open(stream=index.pdf(name))[0].get_pixmap().pil_image()
            assert (255, 0, 0) not in dict(map(reversed, page.getcolors(2**24)))

        monkeypatch.setattr(shutil, "which", lambda name: None)
        citation = index.cite("Crews listen at valves")
        assert citation.source == str(folder / "b.pptx")
        assert citation.highlight_png().startswith(b"\x89PNG")
        (folder / "b.pptx").write_bytes(word())
        assert index.cite("Crews listen at valves") is None
        index.remove(folder)
    assert not list((tmp_path / "index/kept").iterdir())
