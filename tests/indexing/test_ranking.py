"""Each test takes one signal away, to show that it is that signal which finds the answer."""

from dataclasses import replace

import pytest

from pincite.indexing import Index
from pincite.indexing.search import parameters
from tests.indexes import TOPICS, WordEmbeddings, write_pdf

NOISE = " ".join(TOPICS[name] for name in ("Pumping", "Billing"))


def first(index, query, without=None):
    with pytest.MonkeyPatch.context() as patch:
        if without:
            patch.setattr(parameters, "WEIGHTS", replace(parameters.WEIGHTS, **{without: 0}))
        return index.search(query)[0].chunk


@pytest.mark.parametrize(
    ("query", "heading"),
    [("What is in Figure 3?", "Figure 3: Flow"), ("fig 3", "Figure 3: Flow"), ("clause 8.2", "8.2 Notices")],
)
def test_a_figure_or_clause_comes_before_its_mentions(tmp_path, query, heading):
    sections = {
        "Guide": f"The next pages have Figure 3. Read 8.2 of this clause. {NOISE} See Figure 3.",
        "Figure 30: Cost": TOPICS["Billing"],
        "8.21 Keys": TOPICS["Leaks"],
        "Figure 3: Flow": TOPICS["Pumping"],
        "8.2 Notices": TOPICS["Drought"],
    }
    with Index(tmp_path / "index", embedder=None) as index:
        index.sync(write_pdf(tmp_path / "a.pdf", sections))
        assert heading in first(index, query).text
        assert first(index, query, without="reference").headings == ["Guide"]


@pytest.fixture(scope="module")
def deals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deals")
    parties = [("Brightwater", "Kestrel", "Ohio"), ("Norvik", "Tallis", "Maine"), ("Orla", "Pembury", "Utah")]
    for number, (seller, buyer, state) in enumerate(parties):
        sections = {
            "Parties": f"This agreement is made between {seller} Mills and {buyer} Foods, who now agree.",
            **{name: TOPICS[name] for name in ("Filters", "Leaks", "Billing")},
            "Other Terms": f"These terms are construed under the laws of {state}.",
            "Signatures": f"Signed for {seller} and for {buyer}, as the parties to the agreement.",
        }
        write_pdf(folder / f"{number}.pdf", sections)
    with Index(folder / "index") as index:
        index.sync(folder)
        yield index


@pytest.mark.parametrize("files", [None, "1.pdf"])
@pytest.mark.parametrize(
    "query",
    ["Which law governs the agreement between Norvik and Tallis?", "governing law of Norvik's contract"],
)
def test_names_pick_the_file_and_the_other_words_the_passage(deals, query, files):
    assert "laws of Maine" in deals.search(query, files=files)[0].chunk.text


def test_a_rare_word_outweighs_the_querys_common_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(parameters, "RARE_SHARE", 1)
    sections = {f"Valve seat of {town}": NOISE for town in ("Avon", "Brent", "Colne")}
    sections |= TOPICS | {"Stores": f"{NOISE} Box 58213 is empty."}
    with Index(tmp_path / "index", embedder=None) as index:
        index.sync(write_pdf(tmp_path / "a.pdf", sections))
        query = "valve seat 58213"
        assert "58213" in first(index, query).text
        assert "58213" not in first(index, query, without="rare_word").text


def test_a_query_of_names_alone_finds_them(deals):
    assert "Tallis" in first(deals, "Who is Tallis?").text


def test_fewer_hits_are_the_first_of_more(tmp_path):
    with Index(tmp_path / "index", max_tokens=40) as index:
        index.sync(write_pdf(tmp_path / "a.pdf", TOPICS))
        many = index.search("where does the water go at night?", 30)
        assert len(many) > parameters.RESCORED_HITS
        assert [hit.score for hit in many] == sorted((hit.score for hit in many), reverse=True)
        assert [hit.chunk for hit in index.search(many[0].query, 3)] == [hit.chunk for hit in many[:3]]


def test_a_search_asks_an_embedder_of_the_users_own_for_nothing_but_the_query(tmp_path):
    with Index(tmp_path / "index", embedder=(embedder := WordEmbeddings())) as index:
        index.sync(write_pdf(tmp_path / "a.pdf", TOPICS))
        embedder.texts.clear()
        assert "crushed coal" in index.search("crushed coal")[0].pinpoint.text
        assert not embedder.texts
