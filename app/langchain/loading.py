"""The loader and the blob parser."""

import glob
import json
import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, get_args

from langchain_core.document_loaders import BaseBlobParser, BaseLoader, Blob
from langchain_core.documents import Document

import pincite
from pincite.chunking import chunk
from pincite.chunking.hub import DEFAULT_MAX_TOKENS
from pincite.chunking.model import UNNAMED_SOURCE, Metadata, digest, place
from pincite.chunking.tokens import TokenizerLike
from pincite.langchain.documents import chunk_document, file_metadata, stable_text
from pincite.loader.export.markdown import MarkdownWriter
from pincite.loader.formats.names import Include, included, suffix_of
from pincite.loader.model.elements import Element, with_headings
from pincite.loader.model.errors import LoadError, UnreadableFileError
from pincite.loader.model.options import LoadOptions, check_choice, check_names
from pincite.loader.model.paging import by_page
from pincite.loader.pdf.metadata import INFO_KEYS
from pincite.loader.pdf.source import Source, glob_readings

if TYPE_CHECKING:
    from pincite.indexing.sync.descriptions import Description, MetadataOption, TitleOption

Mode = Literal["chunks", "elements", "page", "single"]
Format = Literal["markdown", "text"]

_PLAIN_SOURCES = str, os.PathLike, bytes, bytearray, memoryview

logger = logging.getLogger("pincite")


class ParserOptions(LoadOptions, total=False):
    """The keyword arguments of `PinciteParser`, other than `workers`."""

    mode: Mode
    format: Format
    context: bool
    pages_delimiter: str
    max_tokens: int
    overlap: int
    tokenizer: TokenizerLike | None


class PinciteParser(BaseBlobParser):
    """Turns a PDF into one document for each chunk, element or page, or into a single one.

    A chunk's content is its `embed_text`, since that is what a vector store will embed, or without `context`
    its bare `text`. The others are Markdown, or plain text with `format="text"`.
    `load_options` are those of `pincite.load`.
    """

    def __init__(
        self,
        *,
        mode: Mode = "chunks",
        format: Format = "markdown",
        context: bool = True,
        pages_delimiter: str = "\n\f",
        max_tokens: int = DEFAULT_MAX_TOKENS,
        overlap: int = 0,
        tokenizer: TokenizerLike | None = None,
        workers: int | None = None,
        **load_options: Unpack[LoadOptions],
    ) -> None:
        check_choice("mode", mode, get_args(Mode))
        check_choice("format", format, get_args(Format))
        check_names(load_options, LoadOptions)
        self.mode, self.format, self.pages_delimiter = mode, format, pages_delimiter
        self.max_tokens, self.overlap, self.tokenizer = max_tokens, overlap, tokenizer
        self.context, self.workers = context, workers
        self.load_options: LoadOptions = {"audit": False, **load_options}  # no report is passed on

    def lazy_parse(self, blob: Blob) -> Iterator[Document]:
        source = blob.path if blob.data is None and blob.path else blob.as_bytes()
        pdf = pincite.load(source, name=blob.source, workers=self.workers, **self.load_options)
        is_file = blob.data is None and blob.path is not None
        for document in self._convert(pdf, blob.metadata, is_file=is_file):
            document.metadata = blob.metadata | document.metadata
            yield document

    def convert(self, pdf: pincite.Document, description: "Description | None" = None) -> Iterator[Document]:
        """LangChain's documents for one that is loaded already, with the user's metadata and title."""
        is_file = pdf.source != UNNAMED_SOURCE
        if description is None:
            yield from self._convert(pdf, {}, is_file=is_file)
            return
        from pincite.indexing.storage.metadata import under_free_keys

        metadata, title = description.get("metadata", {}), description.get("title", "")
        for document in self._convert(pdf, {} if is_file else metadata, is_file=is_file, title=title):
            # An author or subject may be replaced.
            taken = document.metadata.keys() - set(INFO_KEYS) | {"title"}
            document.metadata |= under_free_keys(metadata, taken)
            yield document

    def _convert(
        self, pdf: pincite.Document, owner: dict[Any, Any], *, is_file: bool, title: str = ""
    ) -> Iterator[Document]:
        """`owner` is the metadata of a blob or bytes. It keeps two customers' copies of one PDF apart."""
        for problem in pdf.report.problems:
            logger.warning("%s: %s", pdf.source, problem)
        owner_text = json.dumps(sorted(owner.items(), key=str), default=stable_text) if owner else ""
        source = pdf.source
        if source == UNNAMED_SOURCE:  # LangChain's `index` takes all with one source for versions of one file
            source = f"<bytes {digest(pdf.digest + owner_text)}>"
        shared = file_metadata(pdf, source) | ({"title": title} if title else {})
        if self.mode != "chunks":
            yield from self._elements(pdf, shared) if self.mode == "elements" else self._pages(pdf, shared)
            return
        for one in chunk(
            pdf, max_tokens=self.max_tokens, overlap=self.overlap, tokenizer=self.tokenizer, title=title
        ):
            file_id, _, name = one.id.partition("-")
            if owner or not is_file:  # and a name that is no path must not depend on the working folder
                file_id = digest((file_id if is_file else source) + owner_text, 6)
            text = one.embed_text if self.context else one.text
            yield chunk_document(replace(one, id=f"{file_id}-{name}", source=source, embed_text=text), shared)

    def _elements(self, pdf: pincite.Document, shared: Metadata) -> Iterator[Document]:
        labels = {page.number: page.label for page in pdf.pages}
        for element, headings in with_headings(pdf.content()):
            if text := self._text([element]):
                where = place(headings, element.locations, labels[element.page])
                yield Document(
                    text, metadata={**shared, **where, "type": element.type, "element_id": element.id}
                )

    def _text(self, elements: list[Element]) -> str:
        """The elements, with a blank line between them."""
        writer = MarkdownWriter(elements)
        texts = (writer.write(one) if self.format == "markdown" else one.text for one in elements)
        return "\n\n".join(filter(None, texts))

    def _pages(self, pdf: pincite.Document, shared: Metadata) -> list[Document]:
        parts = by_page(pdf.content())
        texts = [self._text(parts[page.number]) for page in pdf.pages]
        if self.mode == "single":
            return [Document(self.pages_delimiter.join(texts), metadata=shared)]
        return [
            Document(text, metadata={**shared, "page": page.number - 1, "page_label": page.label})
            for text, page in zip(texts, pdf.pages, strict=True)
        ]


class PinciteLoader(BaseLoader):
    """Loads files, folders, globs and bytes, a file at a time. `options` are those of `PinciteParser`.

    Among several files, one that fails is logged and kept in `errors`, and the rest load. Its error is raised
    if `strict`, or if no file loads at all. `include`, `metadata` and `title` are as in `Index.sync`.
    """

    def __init__(
        self,
        file_path: Source | Iterable[Source],
        *,
        include: Include = None,
        metadata: "MetadataOption" = None,
        title: "TitleOption" = None,
        workers: int | None = None,
        **options: Unpack[ParserOptions],
    ) -> None:
        is_one = hasattr(file_path, "read") or isinstance(file_path, _PLAIN_SOURCES)
        self.file_path = file_path
        self.sources: list[Any] = [file_path] if is_one else list(file_path)  # type: ignore[arg-type]
        self.strict = bool(options.pop("strict", False))  # here it is about files, not `load`'s pages
        self.workers, self.include = workers, included(include)
        self.parser = PinciteParser(**options)
        self.metadata, self.title = metadata, title
        self.errors: list[LoadError] = []

    def lazy_load(self) -> Iterator[Document]:
        self.errors = []
        has_loaded, describe = False, self._describer()
        for result in self._results():
            if not isinstance(result, LoadError):
                has_loaded = True
                yield from self.parser.convert(result, describe(result.source))
            elif self.strict:
                raise result
            else:
                logger.warning("%s", result)
                self.errors.append(result)
        if self.errors and not has_loaded:
            raise self.errors[0]

    def _describer(self) -> "Callable[[str], Description | None]":
        if self.metadata is None and self.title is None:  # then the index's modules need no import
            return lambda source: None
        from pincite.indexing.sync.descriptions import Given

        return Given(self.metadata, self.title, {}).to

    def _results(self) -> Iterator[pincite.Document | LoadError]:
        options = self.parser.load_options
        for are_paths, sources in groupby(self.sources, lambda source: isinstance(source, str | os.PathLike)):
            if are_paths:
                given = [os.fspath(source) for source in sources]
                matches = (match for path in given for match in _expand(path, self.include))
                if not (paths := list(pincite.find_pdfs(matches, self.include))):
                    yield UnreadableFileError(", ".join(given), "no PDF files there")
                yield from (one for _, one in pincite.load_many(paths, self.workers, **options))
                continue
            for source in sources:
                try:
                    yield pincite.load(source, **options)
                except LoadError as error:
                    yield error


def _expand(path: str, suffixes: Collection[str]) -> list[str]:
    """A name that exists is no pattern, whatever brackets it has."""
    path = str(Path(path).expanduser())
    if Path(path).exists():
        return [path]
    # Path.glob takes no absolute pattern.
    matches = {match for reading in glob_readings(path) for match in glob.glob(reading, recursive=True)}  # noqa: PTH207
    wanted = [
        match
        for match in matches
        if suffix_of(match) in {*suffixes, suffix_of(path) or "pdf"} or Path(match).is_dir()
    ]
    return sorted(wanted) or [path]
