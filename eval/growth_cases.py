"""The features that `eval.growth` times. A case is given a size, sets its input up, and returns the work."""

import json
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from click.testing import CliRunner

import pincite
from eval import growth_inputs as inputs
from eval.growth_inputs import sentence
from pincite.agents.langchain import langchain_tools
from pincite.cli import main
from pincite.indexing.evaluation import Question, evaluate
from pincite.langchain import PinciteLoader, PinciteRetriever

Work = Callable[[], object]
Maker = Callable[[int], bytes]

SECTIONS, FILES, ROWS, LINES, NOTES = 40, 100, 500, 300, 50  # the usual sizes


class Case(NamedTuple):
    name: str
    unit: str
    usual: int
    set_up: Callable[[int], Work]


class WordEmbeddings:
    """Counts words in buckets: a stand-in, as embedding is timed elsewhere."""

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        buckets = [zlib.crc32(word.encode()) % 128 for word in text.split()]
        return list(map(float, np.bincount([0, *buckets], minlength=128)))


@cache
def pdf(make: Maker, size: int) -> Path:
    """The input as a file in the current folder."""
    path = Path(f"{make.__name__}-{size}.pdf").absolute()
    path.write_bytes(make(size))
    return path


@cache
def document(make: Maker, size: int) -> pincite.Document:
    return load(pdf(make, size))


def load(source: Path | bytes, **options: Any) -> pincite.Document:
    return pincite.load(source, ocr="off", workers=1, **options)


def new_index(name: str) -> pincite.Index:
    return pincite.Index(Path(f"{name}.index").absolute(), embedder=WordEmbeddings())


@cache
def folder(files: int) -> Path:
    path = Path(f"letters-{files}").absolute()
    path.mkdir()
    for number in range(files):
        (path / f"{number}.pdf").write_bytes(inputs.letter(number))
    return path


@cache
def library(files: int) -> pincite.Index:
    index = new_index(f"letters-{files}")
    index.sync(folder(files), metadata=lambda path: {"number": int(path.stem)})
    index.search("warm up")
    return index


@cache
def indexed(make: Maker, size: int) -> pincite.Index:
    index = new_index(pdf(make, size).stem)
    index.sync(pdf(make, size), ocr="off")
    index.search("warm up")
    return index


def command(*arguments: object) -> None:
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    if result.exit_code:
        raise RuntimeError(result.output)


def on_document(make: Maker, work: Callable[[pincite.Document], object]) -> Callable[[int], Work]:
    return lambda size: partial(work, document(make, size))


def on_file(make: Maker, *arguments: str) -> Callable[[int], Work]:
    """The command, which loads the file first."""
    return lambda size: partial(command, *arguments, pdf(make, size), "--ocr", "off", "--workers", "1")


def on_index(make: Maker, work: Callable[[pincite.Index], object]) -> Callable[[int], Work]:
    return lambda size: partial(work, indexed(make, size))


def on_library(work: Callable[[pincite.Index, int], object]) -> Callable[[int], Work]:
    return lambda files: partial(work, library(files), files)


def loading(make: Maker, **options: Any) -> Callable[[int], Work]:
    return lambda size: partial(load, pdf(make, size), **options)


def by_langchain(make: Maker, mode: Any) -> Callable[[int], Work]:
    return lambda size: PinciteLoader(pdf(make, size), mode=mode, ocr="off", workers=1).load


def tool(index: pincite.Index, name: str, **arguments: object) -> Work:
    chosen = next(one for one in langchain_tools(index) if one.name == name)
    return partial(chosen.invoke, arguments)


def tool_on(make: Maker, name: str, **arguments: object) -> Callable[[int], Work]:
    return lambda size: tool(indexed(make, size), name, file=pdf(make, size).name, **arguments)


def read_back(make: Maker) -> Callable[[int], Work]:
    return lambda size: partial(pincite.Document.from_json, document(make, size).to_json())


def every_output(loaded: pincite.Document) -> None:
    loaded.to_markdown(links=True, page_markers=True)
    loaded.to_html()
    loaded.to_json()


def changed_paragraph(lines: int) -> bytes:
    return inputs.paragraph(lines, changed_every=10)


def diff_by_library(lines: int) -> Work:
    return partial(pincite.diff, document(inputs.paragraph, lines), document(changed_paragraph, lines))


def diff_by_command(lines: int) -> Work:
    return partial(command, "diff", pdf(inputs.paragraph, lines), pdf(changed_paragraph, lines))


def search_in_named_files(index: pincite.Index, files: int) -> None:
    index.search(QUOTE, files=[f"{number}.pdf" for number in range(files)])
    index.search(QUOTE, files=[f"{folder(files).name}/{number}.pdf" for number in range(files)])


def search_where(index: pincite.Index, files: int) -> None:
    index.search(QUOTE, where={"number": {"$in": list(range(files))}})


def evaluate_by_library(index: pincite.Index, files: int) -> None:
    evaluate(index, [Question(sentence(10 * n), f"{n}.pdf") for n in range(10)], own_file=True)


def evaluate_by_command(files: int) -> Work:
    lines = (json.dumps({"question": sentence(10 * n), "file": f"{n}.pdf"}) for n in range(10))
    Path("questions.jsonl").write_text("\n".join(lines))
    return partial(
        command, "evaluate", "questions.jsonl", "--mode", "keyword", "--index", library(files).location
    )


def add_ten(index: pincite.Index, files: int) -> None:
    for number in range(10):
        index.add(inputs.letter(files + number), f"added/{number}.pdf", metadata={"number": -1})


def remove_half(index: pincite.Index, files: int) -> None:
    index.remove(where={"number": {"$gte": files // 2}})


QUOTE = sentence(7)
PARAPHRASE = QUOTE.replace("shows", "clearly shows")
manual, table, paragraph = inputs.manual, inputs.table, inputs.paragraph
formulas, footnotes = inputs.formulas, inputs.footnotes

# In this order, as the last two change the library.
CASES = [
    Case("`load`", "sections", SECTIONS, loading(manual)),
    Case(
        "`load` with `describe`",
        "sections",
        SECTIONS,
        loading(manual, describe=lambda png, caption: "A tank"),
    ),
    Case("`png` of a figure", "sections", SECTIONS, on_document(manual, lambda one: one.elements[-3].png())),
    Case("Markdown, HTML and JSON", "sections", SECTIONS, on_document(manual, every_output)),
    Case("`from_json`", "sections", SECTIONS, read_back(manual)),
    Case("`section`", "sections", SECTIONS, on_document(manual, lambda one: one.section("District 7"))),
    Case("`cite`", "sections", SECTIONS, on_document(manual, lambda one: one.cite(QUOTE))),
    Case("`evidence`", "sections", SECTIONS, on_document(manual, lambda one: one.evidence(PARAPHRASE))),
    Case("`pincite outline`", "sections", SECTIONS, on_file(manual, "outline")),
    Case("`pincite cite`", "sections", SECTIONS, on_file(manual, "cite", QUOTE)),
    Case("LangChain loader, chunks", "sections", SECTIONS, by_langchain(manual, "chunks")),
    Case("`search` with pinpoints", "sections", SECTIONS, on_index(manual, lambda one: one.search(QUOTE))),
    Case("`index.cite`", "sections", SECTIONS, on_index(manual, lambda one: one.cite(QUOTE))),
    Case("Tool `outline`", "sections", SECTIONS, tool_on(manual, "outline")),
    Case("Tool `read`", "sections", SECTIONS, tool_on(manual, "read", pages="2")),
    Case("Tool `view`", "sections", SECTIONS, tool_on(manual, "view", id=3)),
    *(
        case
        for make, unit, usual in (
            (formulas, "formulas in a paragraph", 3 * NOTES),
            (footnotes, "footnotes in a paragraph", NOTES),
            (paragraph, "lines in a paragraph", LINES),
            (table, "rows in a table", ROWS),
        )
        for case in (
            Case("`load`", unit, usual, loading(make)),
            Case("Markdown, HTML and JSON", unit, usual, on_document(make, every_output)),
            Case("`from_json`", unit, usual, read_back(make)),
            Case("`chunk`", unit, usual, on_document(make, pincite.chunk)),
            Case("`cite`", unit, usual, on_document(make, lambda one: one.cite(one.to_text()[500:700]))),
            Case("`evidence`", unit, usual, on_document(make, lambda one: one.evidence(PARAPHRASE))),
            Case("LangChain loader, pages", unit, usual, by_langchain(make, "page")),
            Case("Tool `read`", unit, usual, tool_on(make, "read", pages="2")),
        )
    ),
    Case(
        "`to_dicts` with numbers",
        "rows in a table",
        ROWS,
        on_document(table, lambda one: one.tables[0].to_dicts(numbers=True)),
    ),
    Case("`pincite tables --numbers`", "rows in a table", ROWS, on_file(table, "tables", "--numbers")),
    Case("`diff`", "lines in a paragraph", LINES, diff_by_library),
    Case("`pincite diff`", "lines in a paragraph", LINES, diff_by_command),
    Case("`load`", "scattered words", 500, loading(inputs.scattered)),
    Case("`load`", "fields on a page", 200, loading(inputs.fields)),
    Case("`search` with `files` by name", "files", FILES, on_library(search_in_named_files)),
    Case("`search` with `where`", "files", FILES, on_library(search_where)),
    Case("`index.cite`", "files", FILES, on_library(lambda index, _: index.cite(QUOTE))),
    Case(
        "LangChain retriever",
        "files",
        FILES,
        on_library(lambda index, _: PinciteRetriever(index=index).invoke(QUOTE)),
    ),
    Case("Tool `files`", "files", FILES, lambda files: tool(library(files), "files")),
    Case("Tool `search`", "files", FILES, lambda files: tool(library(files), "search", query=QUOTE)),
    Case("Tool `cite`", "files", FILES, lambda files: tool(library(files), "cite", quote=QUOTE)),
    Case("`evaluate`, ten questions", "files", FILES, on_library(evaluate_by_library)),
    Case("`pincite evaluate`, ten questions", "files", FILES, evaluate_by_command),
    Case("`add`, ten times", "files", FILES, on_library(add_ten)),
    Case("`remove` of half, by `where`", "files", FILES, on_library(remove_half)),
]
