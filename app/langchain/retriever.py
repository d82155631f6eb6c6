"""An index as a LangChain retriever."""

import os
from typing import Any, Unpack

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import run_in_executor
from pydantic import Field

import pincite
from pincite.indexing.models.rerankers import Reranker
from pincite.indexing.search.filters import Filters
from pincite.indexing.search.ranking import Mode
from pincite.indexing.storage.metadata import under_free_keys
from pincite.langchain.documents import chunk_document


class SearchOptions(Filters, total=False):
    """The keyword arguments of `Index.search`."""

    k: int
    mode: Mode
    rerank: bool | str | Reranker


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
            metadata = {"score": hit.score, "status": hit.status, "total_pages": total_pages}
            document = chunk_document(hit.chunk, metadata)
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
