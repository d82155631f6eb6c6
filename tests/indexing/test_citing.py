"""`Index.cite`, and the command and API over it."""

import json
import shutil
from dataclasses import replace

import httpx
import pytest
from langchain_core.documents import Document
from langchain_core.vectorstores import InMemoryVectorStore

import pincite
from pincite.indexing.search.sentences import sentences_of
from pincite.langchain import PinciteLoader, PinciteRetriever
from tests.commands import EXAMPLES, run
from tests.documents import Builder
from tests.indexes import WordEmbeddings, write_pdf
from tests.loader.query.test_citations import words_under
from tests.servers import AUTHORIZATION, colours, serving

QUOTE = "a rise in flow at that hour usually means a leak. Each district has"
REPORT = EXAMPLES / "report.pdf"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("citing")
    write_pdf(folder / "works.pdf", ["Sources", "Filters"])
    with pincite.Index(folder / "index", embedder=WordEmbeddings(), max_tokens=64) as index:
        index.sync(REPORT, folder / "works.pdf")
        yield index


@pytest.fixture
def empty(tmp_path):
    with pincite.Index(tmp_path / "empty", embedder=None) as index:
        yield index


def test_a_quote_over_several_chunks_is_found_and_boxed_to_the_word(index):
    quote = f"{QUOTE} a meter that reports its night flow daily. Acoustic loggers on the"
    assert not any(quote in chunk.text for chunk in index.chunks())
    for citation in (index.cite(quote), index.cite(quote, among=index.chunks()[::-1])):
        assert citation.exact and citation.source == str(REPORT.resolve())
        assert words_under(REPORT, citation.locations) == quote


def test_altered_and_invented_quotes_are_refused(index, empty):
    assert index.cite("Burst mains fell from 212 to 146") is None
    assert index.cite('Feed the "sourdough" twice a day') is None
    assert index.cite(" ") is None and empty.cite(QUOTE) is None


def test_a_row_is_read_with_its_repeated_header_and_boxed_alone(index):
    (found,) = index.evidence("the length of Willow Bank was 720", 1)
    assert words_under(REPORT, found.citation.locations) == "Willow Bank Northfield Polyethylene 720 288,000"
    assert found.citation.text.startswith("Table 1: Water") and "| Material |" in found.citation.text
    assert not found.differences
    assert index.evidence("the cost of Willow Bank was 720")[0].differences[0].startswith("column: 720")


def test_every_chunk_is_an_exact_quote_of_itself(index):
    for chunk in index.chunks(REPORT):
        citation = index.cite(chunk.text, among=[chunk])
        assert citation.exact and citation.pages == chunk.pages


def test_only_the_given_hits_count(index):
    quote = "Burst mains fell from 212"
    assert index.cite(quote, among=index.search("burst mains fell", 2)).exact
    assert index.cite(quote, among=index.search("Rain reservoirs gravity", 2)) is None
    assert index.cite(quote, among=[]) is None
    widened = index.widen(index.search("Burst mains fell from 212", 1)[0], 300)
    assert words_under(REPORT, index.cite("Leakage fell", among=[widened]).locations) == "Leakage fell"
    with pytest.raises(TypeError, match="not str"):
        index.cite(quote, among=["Burst mains fell from 212"])


def test_chunks_that_are_not_neighbours_are_not_joined(index):
    first, _, third = index.chunks("works.pdf")[:3]
    assert index.cite(f"{first.text.split()[-1]} {third.text.split()[0]}", among=[first, third]) is None


@pytest.mark.parametrize(
    "filters", [{"files": "works.pdf"}, {"pages": 3}, {"heading": "Summary"}, {"types": "table"}]
)
def test_no_citation_crosses_a_filter(index, filters):
    assert index.cite(QUOTE, **filters) is None
    assert index.cite(QUOTE, among=index.chunks(), **filters) is None
    assert not any("rise in flow" in found.citation.text for found in index.evidence(QUOTE, **filters))
    assert index.cite(QUOTE, files="report.pdf", heading="Night flow", types="paragraph").exact


def test_an_upload_is_cited_from_its_kept_copy_and_only_for_its_owner(empty):
    empty.add(REPORT.read_bytes(), name="acme/q4.pdf", metadata={"customer": "acme"})
    retrieved = PinciteRetriever(index=empty).invoke(QUOTE)
    for among in (None, retrieved):
        citation = empty.cite(QUOTE, among=among, where={"customer": "acme"})
        assert citation.source == "acme/q4.pdf" and words_under(REPORT, citation.locations) == QUOTE
        assert citation.highlight_png().startswith(b"\x89PNG")
        assert empty.cite(QUOTE, among=among, where={"customer": "globex"}) is None


@pytest.mark.parametrize("mode", ["chunks", "elements", "page"])
def test_langchain_documents_from_another_store_are_cited_to_the_word(mode):
    store = InMemoryVectorStore.from_documents(PinciteLoader(REPORT, mode=mode).load(), WordEmbeddings())
    found = store.similarity_search(QUOTE, k=3)
    (nearest,) = pincite.evidence(
        "The average repair took 6.2 hours", 1, among=store.similarity_search("", k=99)
    )
    assert nearest.differences == ["number: 6.2 hours"]
    assert words_under(REPORT, nearest.citation.locations).lstrip("• ") == nearest.citation.text[2:]
    citation = pincite.cite(QUOTE, among=found)
    assert words_under(REPORT, citation.locations) == QUOTE
    assert citation.digest == found[0].metadata["digest"] == pincite.load(REPORT).digest


def test_a_retrievers_context_line_is_not_citable(index):
    found = PinciteRetriever(index=index, k=1).invoke("night flow rise hour leak")
    assert "Finding and fixing leaks" in found[0].page_content
    assert index.cite("Finding and fixing leaks > 2.1 Night flow", among=found) is None


def test_documents_of_other_loaders_are_cited_by_their_page(empty):
    page = Document(f"So {QUOTE} a meter.", metadata={"source": str(REPORT), "page": 1})
    assert words_under(REPORT, empty.cite(QUOTE, among=[page]).locations) == QUOTE
    page.metadata["source"] = "gone.pdf"
    citation = empty.cite(QUOTE, among=[page])
    assert (citation.pages, citation.locations) == ([2], [])


def test_a_figures_description_is_not_citable(empty):
    document = Builder().paragraph("Flow is shown below.").document()
    described = pincite.Image(
        type="image", page=1, bbox=(9, 9, 99, 99), description="Flow peaks in June.", id=2
    )
    document.elements.append(described)
    chunks = pincite.chunk(document)
    assert "Flow peaks in June." in chunks[0].text
    assert empty.cite("Flow peaks in June.", among=chunks) is None


def test_without_the_pdf_the_words_are_placed_in_the_stored_lines(tmp_path, empty):
    path = tmp_path / "report.pdf"
    empty.sync(shutil.copy(REPORT, path))
    path.unlink()
    assert words_under(REPORT, empty.cite(QUOTE).locations) == QUOTE


def test_the_old_text_of_a_changed_file_is_not_confirmed(tmp_path, empty):
    empty.sync(path := shutil.copy(REPORT, tmp_path))
    chunks = empty.chunks()
    shutil.copy(EXAMPLES / "paper.pdf", path)
    assert empty.cite(QUOTE) is None and pincite.cite(QUOTE, among=chunks) is None
    assert empty.evidence(QUOTE) == []
    result = run("cite", QUOTE, "--index", empty.location)
    assert result.exit_code == 1 and "changed since it was indexed" in result.stderr


def test_sentences_in_the_wrapped_lines_of_other_loaders_are_whole():
    page = Document(
        "Fees\nThe tenant may sublet the flat to a member of the family, or to\nAcme, without\nconsent."
    )
    assert pincite.cite("may sublet", among=[page]).sentence.endswith("or to Acme, without consent.")


def test_rows_are_known_by_their_type_and_in_older_chunks_by_their_text():
    builder = Builder().paragraph("Run cat | sort to list them.")
    (chunk,) = pincite.chunk(builder.table([["Sign", "2023", "2022"], ["Pipe | bar", "7", "9"]]).document())
    assert [one.is_row for one in sentences_of(chunk)] == [False, True, True]
    for one in (chunk, replace(chunk, line_types=[])):
        (found,) = pincite.evidence("Pipe bar was 9 in 2023", 1, among=[one])
        assert found.differences == ["column: 9 is under 2022"]


def test_the_command_prints_the_place_or_exits_1(index, tmp_path):
    where = "--index", index.location
    found = run("cite", "burst mains fell from 212", *where, "--png", tmp_path, "--pdf", tmp_path / "a.pdf")
    assert "report.pdf, page 1 (PDF page 2) [exact]\n   Burst mains fell from 212\n" in found.stdout
    assert "In full: • Burst mains fell from 212 to 164" in found.stdout
    nearest = run("cite", "burst mains fell from 213", *where)
    assert (
        nearest.exit_code == 1
        and "212 to 164" in nearest.stdout
        and "Differs in number: 213" in nearest.stdout
    )
    assert colours((tmp_path / "cite-report.png").read_bytes())[2].any()
    assert pincite.load(tmp_path / "a.pdf").annotations[0].text == "Burst mains fell from 212"
    missing = run("cite", "burst mains fell from 213", *where, "--json")
    assert (missing.exit_code, missing.stdout) == (1, "null\n")
    assert run("cite", QUOTE, *where, "--file", "works.pdf").exit_code == 1


def test_the_command_reads_paths_without_an_index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quote = "Burst mains ... from 212 to 164"
    assert (
        json.loads(run("cite", quote, EXAMPLES, "--json").stdout)
        == pincite.load(REPORT).cite(quote).to_dict()
    )
    assert run("cite", quote, REPORT, "--exact").exit_code == 1
    claim = "Burst mains dropped to 146"
    lines = run("evidence", claim, REPORT, "--json", "-k", 2).stdout.splitlines()
    assert list(map(json.loads, lines)) == [one.to_dict() for one in pincite.load(REPORT).evidence(claim, 2)]
    assert run("evidence", "sourdough", REPORT).exit_code == 1
    assert list(tmp_path.iterdir()) == []


def test_the_api_cites(index):
    with serving(index) as url, httpx.Client(base_url=url, headers=AUTHORIZATION, trust_env=False) as api:
        citation = api.get("/api/cite", params={"q": QUOTE}).json()["citation"]
        before, quoted = citation.pop("blocks")[0]["runs"]
        assert quoted["match"] and citation["sentence"].startswith(before["text"] + "a rise in flow")
        (nearest,) = api.get("/api/evidence", params={"q": "Burst mains fell to 146", "k": 1}).json()[
            "evidence"
        ]
        assert nearest["differences"] == ["number: 146"] and nearest["citation"]["locations"]
        assert citation.pop("file")["name"] == "report.pdf" and citation == index.cite(QUOTE).to_dict()
        assert colours(api.get("/api/cite.png", params={"q": QUOTE, "crop": "true"}).content)[2].any()
        elsewhere = {"q": QUOTE, "chunk": index.chunks("works.pdf")[0].id}
        assert api.get("/api/cite", params=elsewhere).json() == {"citation": None}
        assert api.get("/api/cite.png", params=elsewhere).status_code == 404
        assert api.get("/api/cite", params={"q": QUOTE, "chunk": "no-such"}).status_code == 404
        assert api.get("/api/cite").status_code == 400
