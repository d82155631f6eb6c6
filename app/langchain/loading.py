"""Pincite for LangChain: a loader, a blob parser, a retriever and the default embedder."""

import glob
import json
import logging
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, get_args

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.document_loaders import BaseBlobParser, BaseLoader, Blob
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import run_in_executor
from pydantic import Field

import pincite
from pincite.chunking import Chunk, chunk
from pincite.chunking.hub import DEFAULT_MAX_TOKENS, DEFAULT_MODEL
from pincite.chunking.model import UNNAMED_SOURCE, digest
from pincite.chunking.tokens import TokenizerLike
from pincite.indexing.storage.metadata import under_free_keys
from pincite.indexing.sync.descriptions import Description, MetadataOption, TitleOption, describer
from pincite.loader.export.markdown import MarkdownWriter
from pincite.loader.model.elements import Element, with_headings
from pincite.loader.model.errors import LoadError, UnreadableFileError
from pincite.loader.model.geometry import Location, location_values, read_locations
from pincite.loader.model.options import LoadOptions, Pages, check_choice, check_names
from pincite.loader.model.paging import by_page
from pincite.loader.pdf.metadata import INFO_KEYS
from pincite.loader.pdf.source import Paths, Source, glob_readings, is_pdf_name

if TYPE_CHECKING:
    from pincite.indexing.models.rerankers import Reranker
    from pincite.indexing.search.ranking import Mode as SearchMode
    from pincite.indexing.search.where import Where

Mode = Literal["chunks", "elements", "page", "single"]
Format = Literal["markdown", "text"]
Metadata = dict[str, str | int | float]

_PLAIN_SOURCES = str, os.PathLike, bytes, bytearray, memoryview
_MEMORY_ADDRESS = re.compile(r" at 0x\w+")
# Stores such as Qdrant take only UUIDs as ids. To change this is to change every document's id.
_CHUNK_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_URL, "pincite:chunk")
_KEYS_OF_A_SAVE = ("digest", "moddate", "creationdate")  # these differ between saves of the same content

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


class SearchOptions(TypedDict, total=False):
    """The keyword arguments of `Index.search`."""

    k: int
    mode: "SearchMode"
    where: "Where | None"
    files: Paths | None
    pages: Pages
    heading: str | None
    types: str | Iterable[str] | None
    rerank: "bool | str | Reranker"


def locations(document: Document) -> list[Location]:
    """Where a chunk or element is printed, also after a trip through a vector store. Pages count from 1."""
    return read_locations(json.loads(document.metadata.get("locations", "[]")))


def content_key(document: Document) -> str:
    """A `key_encoder` for LangChain's `index`, with which a PDF that is only saved again embeds nothing."""
    metadata = {key: value for key, value in document.metadata.items() if key not in _KEYS_OF_A_SAVE}
    text = json.dumps([document.page_content, metadata], sort_keys=True, default=_stable_text)
    return str(uuid.uuid5(_CHUNK_NAMESPACE, text))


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
        try:
            pdf = pincite.load(
                blob.path if blob.data is None and blob.path else blob.as_bytes(),
                workers=self.workers,
                **self.load_options,
            )
        except LoadError as error:
            raise type(error)(blob.source or error.source, error.cause) from None
        pdf = replace(pdf, source=blob.source or pdf.source)
        is_file = blob.data is None and blob.path is not None
        for document in self._convert(pdf, blob.metadata, is_file=is_file):
            document.metadata = blob.metadata | document.metadata
            yield document

    def convert(self, pdf: pincite.Document, description: Description | None = None) -> Iterator[Document]:
        """LangChain's documents for one that is loaded already, with the user's metadata and title."""
        metadata, title = (description or Description()).over(None)
        is_file = pdf.source != UNNAMED_SOURCE
        for document in self._convert(pdf, {} if is_file else metadata, is_file=is_file, title=title):
            taken = document.metadata.keys() - set(INFO_KEYS) | {
                "title"
            }  # an author or subject may be replaced
            document.metadata |= under_free_keys(metadata, taken)
            yield document

    def _convert(
        self, pdf: pincite.Document, owner: dict[Any, Any], *, is_file: bool, title: str = ""
    ) -> Iterator[Document]:
        """`owner` is the metadata of a blob or bytes. It keeps two customers' copies of one PDF apart."""
        for problem in pdf.report.problems:
            logger.warning("%s: %s", pdf.source, problem)
        owner_text = json.dumps(sorted(owner.items(), key=str), default=_stable_text) if owner else ""
        source = pdf.source
        if source == UNNAMED_SOURCE:  # LangChain's `index` takes all with one source for versions of one file
            source = f"<bytes {digest(pdf.digest + owner_text)}>"
        shared = _file_metadata(pdf, source) | ({"title": title} if title else {})
        labels = {page.number: page.label for page in pdf.pages}
        if self.mode == "chunks":
            chunks = chunk(
                pdf, max_tokens=self.max_tokens, overlap=self.overlap, tokenizer=self.tokenizer, title=title
            )
            for one in chunks:
                file_id, _, name = one.id.partition("-")
                if owner or not is_file:  # and a name that is no path must not depend on the working folder
                    file_id = digest((file_id if is_file else source) + owner_text, 6)
                text = one.embed_text if self.context else one.text
                yield _chunk_document(
                    replace(one, id=f"{file_id}-{name}", source=source, embed_text=text), shared
                )
        elif self.mode == "elements":
            for element, headings in with_headings(pdf.content()):
                if text := self._render([element]):
                    own: Metadata = {"type": element.type, "element_id": element.id}
                    place = _place(headings, element.locations, labels[element.page])
                    yield Document(text, metadata=shared | place | own)
        else:
            parts = by_page(pdf.content())
            texts = [self._render(parts[number]) for number in labels]
            if self.mode == "single":
                yield Document(self.pages_delimiter.join(texts), metadata=shared)
                return
            for text, (number, label) in zip(texts, labels.items(), strict=True):
                yield Document(text, metadata=shared | {"page": number - 1, "page_label": label})

    def _render(self, elements: list[Element]) -> str:
        writer = MarkdownWriter(elements)
        texts = (writer.write(one) if self.format == "markdown" else one.text for one in elements)
        return "\n\n".join(filter(None, texts))


class PinciteLoader(BaseLoader):
    """Loads files, folders, globs and bytes, a file at a time. `options` are those of `PinciteParser`.

    Among several files, one that fails is logged and kept in `errors`, and the rest load. Its error is raised
    if `strict`, or if no file loads at all. `metadata` and `title` are as in `Index.sync`.
    """

    def __init__(
        self,
        file_path: Source | Iterable[Source],
        *,
        metadata: MetadataOption = None,
        title: TitleOption = None,
        workers: int | None = None,
        **options: Unpack[ParserOptions],
    ) -> None:
        is_one = hasattr(file_path, "read") or isinstance(file_path, _PLAIN_SOURCES)
        self.file_path = file_path
        self.sources: list[Any] = [file_path] if is_one else list(file_path)  # type: ignore[arg-type]
        self.strict = bool(options.pop("strict", False))  # here it is about files, not `load`'s pages
        self.workers = workers
        self.parser = PinciteParser(**options)
        self.metadata, self.title = metadata, title
        self.errors: list[LoadError] = []

    def lazy_load(self) -> Iterator[Document]:
        self.errors = []
        has_loaded, describe = False, describer(self.metadata, self.title)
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

    def _results(self) -> Iterator[pincite.Document | LoadError]:
        options = self.parser.load_options
        for are_paths, sources in groupby(self.sources, lambda source: isinstance(source, str | os.PathLike)):
            if are_paths:
                given = [os.fspath(source) for source in sources]
                if not (paths := list(pincite.find_pdfs(match for path in given for match in _expand(path)))):
                    yield UnreadableFileError(", ".join(given), "no PDF files there")
                yield from (result for _, result in pincite.load_many(paths, self.workers, **options))
                continue
            for source in sources:
                try:
                    yield pincite.load(source, **options)
                except LoadError as error:
                    yield error


class PinciteEmbeddings(Embeddings):
    """The default embedder, or another by name. A text past the model's limit is embedded in parts."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        from pincite.indexing.models.embedders import embedder_name, load_embedder

        self.model = embedder_name(model)
        self.named_embedder = load_embedder(self.model)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self.named_embedder.embed_documents(texts)

    def embed_query(self, text: str) -> list[float]:
        return self.named_embedder.embed_query(text)


class PinciteRetriever(BaseRetriever):
    """Searches an `Index`, or the one at a path or URL.

    `search_kwargs` go to `Index.search`, as do those of `invoke`. `widen` grows each hit to that many tokens.
    A `where` in `search_kwargs` always holds: that of `invoke` only narrows it.
    """

    index: Any = ".pincite"
    k: int = 4
    search_kwargs: dict[str, Any] = Field(default_factory=dict)
    widen: int | None = None

    def model_post_init(self, context: Any) -> None:
        super().model_post_init(context)
        if isinstance(self.index, str | os.PathLike):
            self.index = pincite.Index(self.index, create=False)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Unpack[SearchOptions]
    ) -> list[Document]:
        if (fixed := self.search_kwargs.get("where")) is not None:
            given = options.get("where")
            options["where"] = fixed if given is None else {"$and": [fixed, given]}
        hits = self.index.search(query, **{"k": self.k} | self.search_kwargs | options)
        if self.widen:
            hits = [self.index.widen(hit, self.widen) for hit in hits]
        pages = {file.path: file.pages for file in self.index.files([hit.chunk.source for hit in hits])}
        documents = []
        for hit in hits:
            total_pages = pages.get(hit.chunk.source, 0)
            metadata: Metadata = {"score": hit.score, "status": hit.status, "total_pages": total_pages}
            document = _chunk_document(hit.chunk, metadata)
            document.metadata |= under_free_keys(hit.metadata, document.metadata)
            documents.append(document)
        return documents

    async def _aget_relevant_documents(
        self,
        query: str,
        *,
        run_manager: AsyncCallbackManagerForRetrieverRun,
        **options: Unpack[SearchOptions],
    ) -> list[Document]:
        search = self._get_relevant_documents
        return await run_in_executor(None, search, query, run_manager=run_manager.get_sync(), **options)


def _expand(path: str) -> list[str]:
    """A name that exists is no pattern, whatever brackets it has."""
    path = str(Path(path).expanduser())
    if Path(path).exists():
        return [path]
    # Path.glob takes no absolute pattern.
    matches = {match for reading in glob_readings(path) for match in glob.glob(reading, recursive=True)}  # noqa: PTH207
    wanted = [match for match in matches if is_pdf_name(Path(match).name) or Path(match).is_dir()]
    return sorted(wanted) or [path]


def _stable_text(value: object) -> str:
    """Text for a value that JSON lacks, which is the same in every run."""
    if isinstance(value, set | frozenset):
        return str(sorted(map(str, value)))
    return _MEMORY_ADDRESS.sub("", str(value))


def _file_metadata(pdf: pincite.Document, source: str) -> Metadata:
    """The keys of `PyPDFLoader` and `PyMuPDFLoader`, and the file's SHA-256."""
    about = pdf.metadata
    return {name: getattr(about, name) for name in INFO_KEYS} | {
        "source": source,
        "file_path": source,
        "digest": pdf.digest,
        "total_pages": pdf.page_count,
        "format": f"PDF {about.pdf_version}",
        "creationdate": about.created,
        "moddate": about.modified,
    }


def _place(headings: Iterable[str], boxes: list[Location], label: str) -> Metadata:
    return {
        "page": min(box.page for box in boxes) - 1,
        "page_label": label,
        "headings": " > ".join(headings),
        "locations": json.dumps(location_values(boxes)),
    }


def _chunk_document(one: Chunk, shared: Mapping[str, str | int | float]) -> Document:
    own: Metadata = {"source": one.source, "title": one.title, "tokens": one.tokens, "chunk_id": one.id}
    own |= {"digest": one.digest, "text_length": len(one.text)}
    return Document(
        one.embed_text,
        id=str(uuid.uuid5(_CHUNK_NAMESPACE, one.id)),
        metadata={**shared, **own, **_place(one.headings, one.locations, one.page_labels[0])},
    )
