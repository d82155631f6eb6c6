"""Tells when a text means nothing to the embedder, whose vectors would then only bury the exact matches."""

import logging
import re
from pathlib import PurePath

from pincite.indexing.storage.keywords import words
from pincite.loader.export.escaping import shell_command
from pincite.loader.text.vocabulary import STOP_WORDS

# By the names of the common families.
_ENGLISH_MODEL = re.compile(r"(^|:)(all|multi-qa|msmarco|e5)-|-en(glish)?\b")


def knows_only_english(embedder: str) -> bool:
    return bool(_ENGLISH_MODEL.search(PurePath(embedder).name.lower()))


def understands(embedder: str, query: str) -> bool:
    """False for numbers alone, and if the model knows only English and half the words are not Latin."""
    spelled = [word for word in words(query) if not word.isdecimal() and word not in STOP_WORDS]
    if not knows_only_english(embedder):
        return bool(spelled)
    return 2 * sum(1 for word in spelled if word.isascii()) > len(spelled)


def warn_of_foreign_text(location: str, *, is_server: bool) -> None:
    """Logs that the embedder does not suit the index, and what to do about it."""
    command = shell_command(["pincite", "index", "--reembed", "multilingual", "--index", location])
    logging.getLogger("pincite").warning(
        "much of the index is not in English, which is all that its embedder knows, so search finds little "
        "there but the query's own words. To search it by meaning: %s",
        "sync the files to a new collection with --embedder multilingual" if is_server else command,
    )
