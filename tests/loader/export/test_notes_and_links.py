import pymupdf
import pytest

import pincite
from tests.commands import run
from tests.pdfs import PROSE, Pdf


def page_with_note(pdf, note, after=""):
    page = pdf.page()
    x = page.text(72, 200, "The works were rebuilt after the flood.")
    x = page.text(x, 196, "1", size=6)
    page.text(x, 200, " Nothing of the old pump house or of its engine now remains and")
    y = page.prose(212, f"nobody misses it. {after}".strip())
    for text in PROSE[5:8]:
        y = page.prose(y + 10, text)
    page.raw(f"q 0.4 w 72 {page.height - 700} m 200 {page.height - 700} l S Q", 700)
    x = page.text(72, 711, "1", size=5)
    page.text(x + 1, 714, note, size=8)


def test_footnotes_are_markdown_footnotes_with_labels_of_their_own():
    pdf = Pdf()
    page_with_note(pdf, "The flood came in the spring of a wet year.")
    page_with_note(pdf, "Others say that it was a burst main, and no flood.")
    text = pdf.load().to_markdown()
    assert "flood.[^1] Nothing" in text and "\n\n[^1]: The flood came in" in text
    assert "flood.[^1-2] Nothing" in text and "\n\n[^1-2]: Others say" in text


@pytest.mark.parametrize("after", ["", " ".join(PROSE[:5])])
def test_a_footnote_travels_with_the_chunk_that_refers_to_it(after):
    pdf = Pdf()
    page_with_note(pdf, "The flood came in the spring of a wet year.", after)
    chunks = pincite.chunk(pdf.load(), max_tokens=96)
    (chunk,) = [chunk for chunk in chunks if "spring of a wet year" in chunk.text]
    assert "after the flood.¹" in chunk.text
    assert min(location.bbox[1] for location in chunk.locations) < 130
    assert all(text in " ".join(chunk.text for chunk in chunks) for text in ("nobody misses it", "remains"))


@pytest.fixture
def linked(tmp_path):
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        page.insert_text((72, 90), "Read the manual [v2] or the script, but read the manual first.")
        for words, url in ("manual [v2]", "https://example.org/a (b)"), ("script,", "javascript:alert(1)"):
            page.insert_link({"kind": pymupdf.LINK_URI, "from": page.search_for(words)[0], "uri": url})
        pdf.save(tmp_path / "linked.pdf")
    return tmp_path / "linked.pdf"


def test_links_keep_their_targets_when_asked(linked):
    doc = pincite.load(linked)
    expected = (
        r"Read the [manual \[v2\]](https://example.org/a%20%28b%29) or the script, but read the manual first."
    )
    assert doc.to_markdown(links=True).strip() == expected
    assert "example.org" not in doc.to_markdown()
    assert run("parse", linked, "--links").stdout.strip() == expected


def test_each_of_many_links_on_a_page_has_its_own_words():
    pdf = pymupdf.open()
    page = pdf.new_page(width=1500, height=200)
    words = [f"part{number}" for number in range(100, 220)]
    page.insert_text((20, 40), [" ".join(words[start : start + 30]) for start in range(0, 120, 30)])
    for *rect, word, _, _, _ in page.get_text("words"):
        page.insert_link(
            {"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(rect), "uri": f"https://example.org/{word}"}
        )
    links = pincite.load(pdf.tobytes()).links
    assert [(link.text, link.url) for link in links] == [
        (word, f"https://example.org/{word}") for word in words
    ]


@pytest.mark.parametrize("base", ["It holds some 10", "It covers 40 m"])
def test_a_power_is_not_taken_for_the_marker_of_a_note(base):
    pdf = Pdf()
    page = pdf.page()
    raised = "2", {"size": 6, "rise": 4}
    page.runs(200, "The works were rebuilt after the flood.", raised, " Nothing of the old one remains.")
    y = page.prose(230, *PROSE[5:8])
    page.runs(y + 10, base, raised, " or more, as the survey of that year has it.")
    page.rule(72, 700, 200, 700)
    page.runs(714, ("2", {"size": 5, "rise": 3}), (" The flood came in a wet year.", {"size": 8}))
    text = pdf.load().to_markdown()
    assert "flood.[^2] Nothing" in text and f"{base}² or more" in text


def test_a_link_leaves_out_the_full_stop_after_it():
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        page.insert_text((72, 90), "Read the manual. Then begin.")
        page.insert_link(
            {"kind": pymupdf.LINK_URI, "from": page.search_for("manual")[0], "uri": "https://a.example"}
        )
        assert "[manual](https://a.example). Then" in pincite.load(pdf.tobytes()).to_markdown(links=True)


def test_a_note_with_a_plain_marker_at_the_very_foot_is_no_footer():
    """LibreOffice sets its notes so."""
    pdf = Pdf()
    page = pdf.page()
    page.runs(
        90, "The works were rebuilt after the flood.", ("1", {"size": 6, "rise": 4}), " Little remains."
    )
    page.prose(120, *PROSE[:2])
    page.text(72, 738, "1It came in a wet year.", size=8)
    assert "[^1]: It came in a wet year." in pdf.load().to_markdown()
