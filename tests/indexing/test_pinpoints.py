import json
import pickle

import pymupdf
import pytest

from pincite import chunk
from pincite.chunking import Chunk
from pincite.indexing import Index
from pincite.indexing.search.pinpoints import best_spans
from pincite.indexing.search.sentences import sentences_of
from tests.documents import Builder
from tests.indexes import TOPICS, write_pdf
from tests.pdfs import Pdf

AUDIT = "The Buyer may audit the accounts and records of the Seller once in each year."
CLAUSES = [
    "The Seller shall deliver the goods to the warehouse within ten days of an order.",
    AUDIT,
    "Notices must be sent by registered post to the addresses given on the first page.",
]
TOWNS = [
    f"{start}{end}"
    for start in ("Ash", "Birch", "Cedar", "Elm", "Fir")
    for end in ("ford", "ton", "by", "ham")
]


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    write_pdf(folder / "manual.pdf", TOPICS)
    pdf = Pdf()
    page = pdf.page()
    page.prose(page.heading(100, "Duties"), " ".join(CLAUSES))
    page = pdf.page()
    rows = [[town, f"{760 + n},865", f"{n + 11}.5", f"{n + 40}"] for n, town in enumerate(TOWNS)]
    page.table(page.heading(100, "Branches"), [["Town", "Revenue 2023", "Margin", "Staff"], *rows])
    (folder / "deal.pdf").write_bytes(pdf.to_bytes())
    return folder


@pytest.fixture(scope="module")
def index(tmp_path_factory, docs):
    with Index(tmp_path_factory.mktemp("index"), max_tokens=100) as index:
        index.sync(docs)
        yield index


def words_under(source, locations):
    with pymupdf.open(source) as pdf:
        return [
            text
            for at in locations
            for x0, y0, x1, y1, text, *_ in pdf[at.page - 1].get_text("words")
            if at.bbox[0] < (x0 + x1) / 2 < at.bbox[2]
            and at.bbox[1] < pdf[at.page - 1].rect.height - (y0 + y1) / 2 < at.bbox[3]
        ]


@pytest.mark.parametrize(("query", "mode"), [("who can inspect the books?", "hybrid"), ("audit", "keyword")])
def test_a_pinpoint_is_the_sentence_that_answers_with_boxes_around_just_that(index, query, mode):
    hit = index.search(query, mode=mode, files="deal.pdf", pages=1)[0]
    assert CLAUSES[0] in hit.chunk.text
    assert hit.pinpoint.text == AUDIT
    assert words_under(hit.chunk.source, hit.pinpoint.locations) == AUDIT.split()
    assert "".join(text for text, _ in hit.snippet()) == f"… {AUDIT} …"
    assert json.loads(json.dumps(hit.to_dict()))["pinpoint"]["pages"] == [1]


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
@pytest.mark.parametrize("number", [1, 13])
def test_a_pinpoint_in_a_table_is_the_row_and_not_the_header(index, mode, number):
    hit = index.search(f"revenue of {TOWNS[number]} in 2023", mode=mode)[0]
    row = [TOWNS[number], f"{760 + number},865", f"{number + 11}.5", f"{number + 40}"]
    assert hit.pinpoint.text == " | ".join(row)
    assert words_under(hit.chunk.source, hit.pinpoint.locations) == row


@pytest.mark.parametrize("mode", ["hybrid", "keyword"])
@pytest.mark.parametrize(
    "query", ["Elmby handgun background checks", "background checks for handguns in Elmby"]
)
@pytest.mark.parametrize("max_tokens", [100, 256])
def test_the_row_that_is_named_beats_the_tables_title_and_header(tmp_path, mode, query, max_tokens):
    pdf = Pdf()
    page = pdf.page()
    rows = [[town, f"{760 + n}", f"{n + 11}"] for n, town in enumerate(TOWNS)]
    top = page.prose(page.heading(100, "Report"), "Table 1: Firearm background checks in November")
    page.table(top, [["Town", "Handgun checks", "Long gun checks"], *rows])
    with Index(tmp_path / "index", max_tokens=max_tokens) as index:
        index.add(pdf.to_bytes(), "a.pdf")
        assert index.search(query, mode=mode)[0].pinpoint.text == "Elmby | 774 | 25"


@pytest.mark.parametrize("end", ["activities.4", "activities.12,13", "activities.[4]", "“activities.”4"])
def test_a_footnotes_marker_does_not_join_two_sentences(end):
    texts = [f"The board reviews version 2.4 Plus of the plan for all {end}", AUDIT]
    (only,) = chunk(Builder().paragraph(" ".join(texts)).document())
    assert [sentence.text for sentence in sentences_of(only)] == texts


def test_no_hit_shows_a_repeated_header(index):
    later = [hit for hit in index.search("revenue margin staff", 10) if hit.chunk.repeated]
    assert len(later) > 1
    assert not any("Revenue" in hit.pinpoint.text for hit in later)


def test_a_highlight_marks_the_pinpoint_unless_the_hit_is_widened(index):
    hit = index.search("audit")[0]
    assert hit.highlight_png() == hit.pinpoint.highlight_png() != hit.chunk.highlight_png()
    wide = index.widen(hit)
    assert wide.pinpoint == hit.pinpoint
    assert wide.highlight_png() == wide.chunk.highlight_png()


def test_where_the_pdf_cannot_be_read_the_stored_lines_place_the_words(tmp_path, docs):
    with pymupdf.open(docs / "deal.pdf") as pdf:
        pdf.save(tmp_path / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    with Index(tmp_path / "index", embedder=None) as index:
        index.sync(tmp_path / "locked.pdf", password="secret")
        assert words_under(docs / "deal.pdf", index.search("audit")[0].pinpoint.locations) == AUDIT.split()
        hit = index.search("audit")[0]
    assert hit.pinpoint.locations == hit.chunk.locations
    assert pickle.loads(pickle.dumps(hit)) == hit


def test_without_the_file_a_pinpoint_has_the_chunks_boxes(tmp_path, docs):
    (tmp_path / "deal.pdf").write_bytes((docs / "deal.pdf").read_bytes())
    with Index(tmp_path / "index", embedder=None) as index:
        index.sync(tmp_path / "deal.pdf")
        (tmp_path / "deal.pdf").unlink()
        hit = index.search("audit")[0]
    assert (hit.pinpoint.text, hit.pinpoint.locations) == (AUDIT, hit.chunk.locations)


@pytest.mark.parametrize(
    "query", ["How do I feed a sourdough starter?", "xqzt blorf wibble", "football scores"]
)
def test_hits_are_weak_when_nothing_fits(index, query):
    hits = index.search(query)
    assert [hit.is_weak for hit in hits] == [True] * 5
    assert hits[0].to_dict()["weak"] is True


@pytest.mark.parametrize("query", ["When must the goods be delivered?", "disinfection of tap water", "Elmby"])
def test_a_hit_that_has_the_words_or_the_meaning_is_not_weak(index, query):
    assert not index.search(query)[0].is_weak


def test_a_quoted_phrase_that_no_chunk_has_is_weak(index):
    assert not index.search('"audit the accounts"')[0].is_weak
    assert all(hit.is_weak for hit in index.search('"audit the goods"'))


def test_only_the_files_that_are_searched_count_for_the_fit(index):
    assert not index.search("Where is chlorine dosed?")[0].is_weak
    assert all(hit.is_weak for hit in index.search("Where is chlorine dosed?", files="deal.pdf"))


def test_a_label_comes_with_the_rows_under_it():
    lines = ["Town | 2023", "Sales:", "North | 14", "South | 17", "Costs:", "North | 9"]
    place = {"source": "a.pdf", "pages": [1], "page_labels": ["1"], "locations": []}
    text = "\n".join(lines)
    chunk = Chunk(
        id="", title="", headings=[], text=text, embed_text=text, tokens=9, types=["table"], **place
    )
    spans = best_spans(sentences_of(chunk), [0, 4, 0, 0, 1, 0])
    assert [text[start:end] for start, end in spans] == lines[1:4]


def test_no_sentence_ends_inside_a_formula():
    texts = [
        "The loss of each district in a year is $n! (n+1)$ litres a day.",
        "It costs the town $5 a litre, or $9 in a drought.",
    ]
    (only,) = chunk(Builder().paragraph(" ".join(texts)).document())
    assert [sentence.text for sentence in sentences_of(only)] == texts
