"""`transcribe`, `describe` and `--vision-model`, with functions and a local stand-in for a model."""

import asyncio
import json
import threading

import pymupdf
import pytest

import pincite
from tests.commands import run
from tests.indexing.http_servers import serving
from tests.pdfs import PROSE, Pdf, only, texts

MARKDOWN = """```markdown
# Site *diary*

The valve at **Kiln Lane**
was shut for 3 hours.

1. Dig
   - by hand
2. Mend

| Street | Leaks |
| --- | --- |
| Dock Road | 7 |
```"""
SENTENCE = "The valve at Kiln Lane was shut for 3 hours."


def with_scans(count, text=PROSE[0]):
    """A page of text, and then pages that are unread without OCR."""
    pdf = Pdf()
    pdf.page().prose(90, text)
    document = pymupdf.open(stream=pdf.to_bytes())
    for number in range(count):
        picture = pymupdf.Pixmap(pymupdf.csGRAY, 2, 2, bytes([0, 255, 255, 40 * number]), False)
        document.new_page().insert_image((0, 0, 595, 842), pixmap=picture)
    return document.tobytes()


def test_an_unread_page_becomes_elements_that_are_marked_and_never_cited():
    sent = []
    doc = pincite.load(
        with_scans(1), ocr="off", strict=True, transcribe=lambda png: sent.append(png) or MARKDOWN
    )
    assert len(sent) == 1 and sent[0].startswith(b"\x89PNG")
    doc = pincite.Document.from_json(doc.to_json())
    assert texts(doc, "paragraph", "heading") == [
        PROSE[0],
        "[Page transcribed by a model]",
        "Site diary",
        SENTENCE,
    ]
    assert [(item.text, item.depth) for item in only(doc, "list").items] == [
        ("1. Dig", 0),
        ("- by hand", 1),
        ("2. Mend", 0),
    ]
    assert only(doc, "table").to_dicts() == [{"Street": "Dock Road", "Leaks": "7"}]
    assert "transcribed" in doc.report.pages[1].flags and doc.report.problems == []
    chunks = pincite.chunk(doc)
    assert chunks[-1].unsure == "transcribed by a model" and "Dock Road | 7" in chunks[-1].text
    assert doc.cite(PROSE[0]) and not doc.cite(SENTENCE) and not pincite.cite(SENTENCE, among=chunks)
    assert doc.evidence("The valve was shut for 3 hours")[0].differences[0].startswith("unsure")


def test_a_transcript_has_the_boxes_of_the_words_that_ocr_read():
    pdf = Pdf()
    pdf.page(400, 200).text(50, 100, SENTENCE)
    (printed,) = pdf.load().elements
    doc = pincite.load(pdf.to_bytes(), ocr="force", transcribe=lambda png: f"{SENTENCE}\n\nSigned, Ada")
    _, matched, unmatched = doc.elements
    assert matched.bbox == pytest.approx(printed.bbox, abs=2) and unmatched.bbox == (0, 0, 400, 200)


def test_async_calls_run_together_and_one_failure_costs_one_page():
    async def transcribe(png):
        calls.append(png)
        number = len(calls)
        await asyncio.to_thread(together.wait)
        if number == 1:
            raise OSError("no answer")
        return f"Note {number}"

    calls, together = [], threading.Barrier(3, timeout=20)
    doc = pincite.load(with_scans(3), ocr="off", transcribe=transcribe)
    (failed,) = doc.report.unread_pages
    assert f"page {failed}: the vision model failed (no answer)" in doc.report.problems
    assert "Note 2" in doc.to_text() and "Note 3" in doc.to_text()


def test_strict_mode_fails_on_what_the_model_leaves_unread(tmp_path):
    (tmp_path / "a.pdf").write_bytes(with_scans(1))
    ((_, result),) = pincite.load_many(tmp_path, ocr="off", strict=True, transcribe=lambda png: None)
    assert isinstance(result, pincite.UnreadPageError)


def test_a_figure_in_parts_is_described_once_with_its_legend():
    pdf = Pdf()
    pdf.page().prose(90, PROSE[0])
    page = pymupdf.open(stream=pdf.to_bytes())[0]
    for left in 72, 192, 312:
        page.insert_image(
            (left, 200, left + 100, 300), pixmap=pymupdf.Pixmap(pymupdf.csGRAY, 1, 1, b"\x80", False)
        )
    page.insert_text((72, 322), "Grey is north and white is south")
    sent = []
    pincite.load(page.parent.tobytes(), describe=lambda png, caption: sent.append(pymupdf.Pixmap(png)))
    (picture,) = sent
    assert picture.width > 340 * 200 / 72 and picture.height > 122 * 200 / 72


def test_an_index_asks_about_no_picture_twice_and_again_after_a_failure(tmp_path):
    def transcribe(png):
        calls.append(png)
        assert len(calls) > 1, "busy"
        return SENTENCE

    calls = []
    (path := tmp_path / "a.pdf").write_bytes(with_scans(1))
    with pincite.Index(tmp_path / "index", embedder=None) as index:
        index.sync(path, ocr="off")
        assert index.sync(path, transcribe=transcribe).incomplete
        assert not index.sync(path, transcribe=transcribe).incomplete
        assert index.sync(path, transcribe=transcribe).unchanged and index.sync(path).unchanged
        path.write_bytes(with_scans(1, PROSE[1]))
        assert index.sync(path).updated
        assert SENTENCE in index.search("valve")[0].chunk.text and len(calls) == 2


def test_added_bytes_get_both_a_transcript_and_descriptions(tmp_path):
    with pincite.Index(tmp_path / "index", embedder=None) as index:
        models = {"transcribe": lambda png: SENTENCE, "describe": lambda png, caption: "Four squares"}
        index.add(with_scans(1), "diary.pdf", ocr="off", **models)
        assert all(text in index.document("diary.pdf").to_markdown() for text in (SENTENCE, "Four squares"))


def test_the_command_sends_pages_to_an_endpoint_only_when_asked(tmp_path, monkeypatch):
    def answer(request):
        requests.append((request.path, json.loads(request.body)))
        return 200, {}, json.dumps({"choices": [{"message": {"content": SENTENCE}}]}).encode()

    requests = []
    (path := tmp_path / "a.pdf").write_bytes(with_scans(1))
    with serving(answer) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        assert "unread" in run("parse", path, "--ocr", "off").stderr and not requests
        assert SENTENCE in run("parse", path, "--ocr", "off", "--strict", "--vision-model", "eye").stdout
        index = "--index", tmp_path / "index", "--embedder", "none", "--ocr", "off", "--vision-model", "eye"
        assert "[unsure: transcribed by a model]" in run("search", "valve", path, *index).stdout
    where, body = requests[0]
    assert (where, body["model"]) == ("/v1/chat/completions", "eye")
    assert body["messages"][0]["content"][1]["image_url"]["url"].startswith("data:image/png;base64,iVBOR")
