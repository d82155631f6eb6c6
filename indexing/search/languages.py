"""Tells when a query means nothing to the embedder, whose vectors would then only bury the exact matches."""

import re
from pathlib import PurePath

from pincite.indexing.models.embedders import Embeddings, embedder_name
from pincite.indexing.storage.keywords import words
from pincite.loader.text.vocabulary import STOP_WORDS

_ENGLISH_MODEL = re.compile(r"^(all|multi-qa|msmarco|e5)-|-en\b")  # by the names of the common families


def understands(embedder: Embeddings, query: str) -> bool:
    """False if the model knows only English, and half or more of the query's words are not Latin."""
    if not _ENGLISH_MODEL.search(PurePath(embedder_name(embedder)).name.lower()):
        return True
    spelled = [word for word in words(query) if not word.isdecimal() and word not in STOP_WORDS]
    return 2 * sum(1 for word in spelled if word.isascii()) > len(spelled)
