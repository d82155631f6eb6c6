"""The usual ways to search PDFs, with the same embedding model as Pincite's."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pymupdf
from numpy.typing import NDArray

from eval import running
from eval.embedding_cache import cached_embedder
from pincite.loader.pdf.source import printable

DEPTH = 100
RANK_CONSTANT = 60

Scores = NDArray[np.float64]


class Passage(NamedTuple):
    file: str
    pages: list[int]
    text: str = ""


Search = Callable[[str, str | None], list[Passage]]  # takes a question, and the one file to search if any


def split_pages(path: Path) -> Iterator[Passage]:
    """PyMuPDF's page text through LangChain's recursive splitter."""
    splitters = import_module("langchain_text_splitters")
    splitter = splitters.RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=200)
    with pymupdf.open(path) as pdf:
        for number, page in enumerate(pdf.pages(), 1):
            yield from (Passage(path.name, [number], text) for text in splitter.split_text(page.get_text()))


def layout_chunks(path: Path) -> Iterator[Passage]:
    for chunk in import_module("pymupdf4llm").to_chunks(str(path), max_tokens=256, use_ocr=False):
        pages = list(range(chunk.metadata.page_start, chunk.metadata.page_end + 1))
        yield Passage(path.name, pages, chunk.tagged_content or chunk.text)


CHUNKERS = {"splitter": split_pages, "pymupdf4llm": layout_chunks}


def baselines(chunker: str, pdfs: list[Path], cache: Path) -> dict[str, Search]:
    passages = [passage for path in pdfs for passage in _cached_passages(chunker, path, cache)]
    with cached_embedder(cache) as embeddings:
        vectors = np.array(embeddings.embed_documents([passage.text for passage in passages]))
    texts = _keyword_index([passage.text for passage in passages])
    files, file_of = np.unique([passage.file for passage in passages], return_inverse=True)
    names = _keyword_index([_apart(Path(file).stem) for file in files])

    def by_vector(question: str) -> Scores:
        return np.asarray(vectors @ embeddings.embed_query(question))

    def by_rank(question: str) -> Scores:
        fused = np.zeros(len(passages))
        for scores in (by_vector(question), texts(question)):
            fused[np.argsort(-scores)[:DEPTH]] += (
                1 / (RANK_CONSTANT + np.arange(1, DEPTH + 1))[: len(passages)]
            )
        return fused

    def by_score(question: str) -> Scores:
        return _standardised(by_vector(question)) + 0.5 * _standardised(texts(question))

    def by_name(question: str) -> Scores:
        named = names(_apart(question))[file_of]
        return np.where(named >= 0.99 * named.max(), by_score(question), -np.inf)

    def search(score: Callable[[str], Scores], question: str, file: str | None) -> list[Passage]:
        ranked = (passages[index] for index in np.argsort(-score(question)))
        return list(islice((passage for passage in ranked if file in (None, passage.file)), DEPTH))

    methods = {
        "vectors": by_vector,
        "BM25": texts,
        "both, by rank": by_rank,
        "both, by score": by_score,
        "both, in best-named files": by_name,
    }
    return {f"{chunker}: {name}": partial(search, score) for name, score in methods.items()}


def _apart(text: str) -> str:
    """Letters and digits as words of their own, so that "FY2022" finds "ACME_2022Q4"."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", text))


def _cached_passages(chunker: str, path: Path, cache: Path) -> list[Passage]:
    file = running.cache_file(cache, chunker, pymupdf.__version__, path.name, path.read_bytes())
    if not file.exists():
        running.remember(file, list(CHUNKERS[chunker](path)))
    return [Passage(*values) for values in json.loads(file.read_text())]


def _keyword_index(texts: list[str]) -> Callable[[str], Scores]:
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter unicode61')")
    rows = enumerate(map(printable, texts))
    database.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", rows)

    def score(question: str) -> Scores:
        scores = np.zeros(len(texts))
        terms = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", question.lower())))
        for index, value in database.execute("SELECT rowid, -rank FROM texts WHERE texts MATCH ?", (terms,)):
            scores[index] = value
        return scores

    return score


def _standardised(scores: Scores) -> Scores:
    return np.asarray((scores - scores.mean()) / max(scores.std(), 1e-9))
