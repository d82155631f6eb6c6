import json
import zlib

import chromadb
import numpy as np
import onnx
import pytest

from pincite.chunking.hub import DEFAULT_MODEL, model_file
from pincite.indexing import EmbedderError, Index
from pincite.indexing.models.rerankers import load_reranker
from pincite.indexing.search import parameters
from pincite.indexing.search.snippets import matched_spans, snippet
from tests.indexes import TOPICS, write_pdf
from tests.pdfs import PROSE, Pdf


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    write_pdf(folder / "manual.pdf", TOPICS)
    for town in ("north", "south"):
        write_pdf(folder / f"years/{town}_works_2024.pdf", {"Costs": "Repairs cost more than planned."})
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(
        page.heading(100, "Parts"), "Order the XR-200 seal from the café in Łódz.".replace("Ł", "L")
    )
    page.table(
        y + 10,
        [["Part", "Stock", "Bin", "Price"], ["Gasket", "12", "A", "3.50"], ["Flange", "4", "B", "19.00"]],
    )
    pdf.page().text(72, 200, "水道局は毎年報告書を出します。", font="japan")
    (folder / "parts.pdf").write_bytes(pdf.to_bytes())
    return folder


@pytest.fixture(scope="module")
def index(tmp_path_factory, docs):
    with Index(tmp_path_factory.mktemp("index")) as index:
        index.sync(docs)
        yield index


def test_meaning_finds_what_words_do_not(index):
    for mode in ("vector", "hybrid"):
        assert index.search("disinfection killing microbes", mode=mode)[0].chunk.headings == ["Chlorine"]
    assert not index.search("disinfection killing microbes", mode="keyword")


@pytest.mark.parametrize("mode", ["hybrid", "keyword", "vector"])
def test_hits_come_best_first(index, mode):
    hits = index.search("water leaks in the road", k=3, mode=mode)
    assert hits[0].chunk.headings == ["Leaks"]
    assert hits[0].score > hits[1].score >= hits[2].score
    assert json.loads(json.dumps(hits[0].to_dict())).keys() >= {"id", "score", "locations", "page_labels"}


def test_a_file_named_in_the_question_comes_first(index):
    for town in ("north", "south"):
        assert town in index.search(f"What did repairs cost at the {town} works?")[0].chunk.source


@pytest.mark.parametrize("query", ["xr200", "XR-200", "CAFE", "Łódź", "gaskets", "報告書", '"毎年報告"'])
def test_keywords_find_part_numbers_accents_stems_and_japanese(index, query):
    (hit,) = index.search(query, mode="keyword")
    assert hit.chunk.source.endswith("parts.pdf")
    assert hit.matches


@pytest.mark.parametrize(
    "query", ['coal"', "coal AND", "NOT coal*", "-coal", "text:coal NEAR(", "coal\0 \ud800", "'coal';"]
)
def test_nothing_in_a_query_is_syntax(index, query):
    for mode in ("keyword", "hybrid"):
        assert index.search(query, mode=mode)[0].chunk.headings == ["Filters"]


def test_one_shared_character_is_no_match(index):
    assert not index.search("報道官", mode="keyword")


def test_a_pasted_line_finds_its_chunk(index):
    assert index.search("the end of every shift")[0].chunk.headings == ["Settling"]


def test_queries_without_words(index):
    assert index.search("") == index.search('* "" -', mode="keyword") == []
    assert index.search("the", mode="keyword")


def test_quotes_ask_for_the_phrase(index):
    for mode in ("keyword", "hybrid"):
        assert [hit.chunk.headings for hit in index.search('water "by gravity"', mode=mode)] == [["Sources"]]
    assert not index.search('"gravity by"', mode="keyword")
    assert index.search('"gravity by"')[0].chunk.headings == ["Sources"]


def test_a_single_quoted_word_is_required_too(index):
    hits = index.search('How is the water disinfected with chlorine, and what of "gravity"?')
    assert [hit.chunk.headings for hit in hits] == [["Sources"]]


def test_filters(index, docs):
    def found(**filters):
        return [hit.chunk for hit in index.search("water", k=50, **filters)]

    for files in (docs / "years", "*_works_*", ["north_works_2024.pdf", "years/south_works_2024.pdf"]):
        assert [chunk.headings for chunk in found(files=files)] == [["Costs"]] * 2
    assert sorted(chunk.pages for chunk in found(files="manual.pdf", pages=range(3, 5))) == [[3], [4]]
    assert sorted(chunk.pages for chunk in found(pages="5,9-")) == [[5], [9]]
    assert [chunk.headings for chunk in found(heading="DROUGHT")] == [["Drought"]]
    assert ["Gasket" in chunk.text for chunk in found(types="table")] == [True]
    assert found(files="other.pdf") == found(files=[]) == found(heading="*") == []
    with pytest.raises(ValueError, match="type is 'tabel'; choose from heading"):
        found(types=["tabel"])


def test_a_hit_can_be_fetched_by_id(index):
    (hit,) = index.search("repairs", k=1)
    assert index.get(hit.chunk.id) == hit.chunk
    assert index.get("no-such") is None


def test_widening_keeps_to_budget_and_section(tmp_path):
    write_pdf(tmp_path / "long.pdf", {"First": PROSE[8], "Second": " ".join(PROSE[:4]), "Third": PROSE[7]})
    with Index(tmp_path / "index", embedder=None, max_tokens=80, overlap=30) as index:
        index.sync(tmp_path / "long.pdf")
        hit = index.search("crushed coal")[0]
        near = index.widen(hit, 250).chunk
        assert hit.chunk.text in near.text
        assert hit.chunk.tokens < near.tokens <= 250
        section = index.widen(hit, 5000, section=True).chunk
        body = " ".join(PROSE[:4])
        assert (section.text.split(), section.pages) == (f"Second {body} More on second: {body}".split(), [2])
        assert index.widen(hit, 5000).chunk.pages == [1, 2, 3]
        with pytest.raises(EmbedderError, match="no embedder"):
            index.search("coal", mode="vector")


def test_a_reranker_orders_the_hits(index):
    hits = index.search(
        "water", k=2, rerank=lambda query, texts: [float("fountains" in text) for text in texts]
    )
    assert (hits[0].chunk.headings, [hit.score for hit in hits]) == (["Drought"], [1, 0])


def cross_encoder(folder):
    """A real ONNX model that takes pairs of tokens and prefers long texts: it counts the second one's."""
    helper, types = onnx.helper, onnx.TensorProto
    nodes = [
        helper.make_node("Cast", ["token_type_ids"], ["in_text"], to=types.FLOAT),
        helper.make_node("ReduceSum", ["in_text"], ["logits"]),
    ]
    tokens = helper.make_tensor_value_info("token_type_ids", types.INT64, [1, None])
    graph = helper.make_graph(
        nodes, "length", [tokens], [helper.make_tensor_value_info("logits", types.FLOAT, [1, 1])]
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]),
        folder / "model.onnx",
    )
    (folder / "tokenizer.json").symlink_to(model_file(DEFAULT_MODEL, ["tokenizer.json"]))
    return str(folder)


def test_a_cross_encoders_opinion_is_added_to_the_scores_of_the_best_hits(index, tmp_path):
    model, query = cross_encoder(tmp_path), "water in the pipes"
    plain = index.search(query, k=parameters.RERANKED_HITS)
    logits = load_reranker(model)(query, [hit.chunk.embed_text for hit in plain])
    blend = [hit.score + 0.25 * logit for hit, logit in zip(plain, logits, strict=True)]
    by_search, by_model, by_blend = (
        np.argsort(scores)[::-1].tolist() for scores in ([hit.score for hit in plain], logits, blend)
    )
    assert by_search != by_blend != by_model
    hits = index.search(query, k=len(plain), rerank=model)
    assert [hit.chunk for hit in hits] == [plain[place].chunk for place in by_blend]
    assert [hit.score for hit in hits] == pytest.approx(sorted(blend, reverse=True))
    assert index.search(query, k=2, rerank=model) == hits[:2]


class ClusteredEmbeddings:
    """Gives each text a fixed random vector near one of a few centres, as topics cluster."""

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        seed = zlib.crc32(text.encode())
        centre = np.random.default_rng(seed % 20).normal(size=48)
        return (centre + np.random.default_rng(seed).normal(size=48)).tolist()


@pytest.mark.parametrize("place", ["folder", "server"])
def test_chroma_recalls_what_exact_search_finds(place, request, tmp_path, monkeypatch):
    pdf = Pdf()
    for page in range(40):
        pdf.page().lines(
            60, [f"Meter {page} read {line} on the day that it was last seen." for line in range(50)]
        )
    (tmp_path / "log.pdf").write_bytes(pdf.to_bytes())
    location = tmp_path / "index" if place == "folder" else f"{request.getfixturevalue('server')}/recall"

    def best_ten():
        queries = [f"query {number}" for number in range(30)]
        return {(query, hit.chunk.id) for query in queries for hit in index.search(query, 10, mode="vector")}

    with Index(location, embedder=ClusteredEmbeddings(), max_tokens=24) as index:
        index.sync(tmp_path / "log.pdf")
        assert len(index.chunks()) >= 1500
        exact = best_ten()
    monkeypatch.setattr(parameters, "EXACT_LIMIT", 1000)
    monkeypatch.setattr(parameters, "CANDIDATES", 20)
    with Index(location, embedder=ClusteredEmbeddings()) as index:
        assert len(best_ten() & exact) >= 0.95 * len(exact)
        if place == "folder":  # and it was Chroma that answered: without its records, they are not found
            ids = {chunk_id for _, chunk_id in exact}
            settings = chromadb.Settings(anonymized_telemetry=False)
            with chromadb.PersistentClient(location / "vectors.chroma", settings) as client:
                client.get_collection("pincite").delete(where={"id": {"$in": list(ids)}})
            assert len(best_ten() & exact) < 0.1 * len(exact)


def test_a_snippet_shows_the_matches():
    text = f"{PROSE[0]}\n{PROSE[2]}"
    runs = snippet(text, matched_spans(text, "the washing of coal"), 100)
    assert [part for part, is_match in runs if is_match] == ["coal", "washed"]
    shown = "".join(part for part, _ in runs)
    assert shown.startswith("… ")
    assert f" {shown.strip('… ')} " in " ".join(text.split())
