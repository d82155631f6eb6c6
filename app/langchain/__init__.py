"""Pincite for LangChain: a loader, a blob parser, a retriever and the default embedder."""

from typing import TYPE_CHECKING

from pincite.loader.model.lazy_names import lazy_names

if TYPE_CHECKING:
    from pincite.langchain.documents import content_key, locations
    from pincite.langchain.embeddings import PinciteEmbeddings
    from pincite.langchain.loading import ParserOptions, PinciteLoader, PinciteParser
    from pincite.langchain.retriever import PinciteRetriever, SearchOptions
else:
    # Imported on first use: LangChain's retrievers alone take longer to import than a long PDF to load.
    __getattr__ = lazy_names(
        __name__,
        {
            "pincite.langchain.documents": "content_key locations",
            "pincite.langchain.embeddings": "PinciteEmbeddings",
            "pincite.langchain.loading": "ParserOptions PinciteLoader PinciteParser",
            "pincite.langchain.retriever": "PinciteRetriever SearchOptions",
        },
    )

__all__ = [
    "ParserOptions", "PinciteEmbeddings", "PinciteLoader", "PinciteParser", "PinciteRetriever",
    "SearchOptions", "content_key", "locations",
]  # fmt: skip
