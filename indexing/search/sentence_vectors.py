"""Compares the query with the headings and sentences of its best hits, within a budget of time."""

from collections.abc import Iterable, Sequence

import numpy as np

from pincite.chunking import Chunk
from pincite.indexing.arrays import Floats
from pincite.indexing.models.embedders import NamedEmbedder
from pincite.indexing.search import parameters
from pincite.indexing.search.sentences import Sentence


def heading_cosines(chunks: Sequence[Chunk], vector: Floats, embedder: NamedEmbedder) -> Floats:
    """For each chunk, the best of its own heading and those in its text; 0 if it has none."""
    headings = [
        [heading[: parameters.LONGEST_HEADING] for heading in chunk.headings[-1:] + chunk.subheadings]
        for chunk in chunks
    ]
    cosines = _cosines((heading for own in headings for heading in own), vector, embedder)
    return np.array([max((cosines[heading] for heading in own), default=0) for own in headings], np.float32)


def sentence_cosines(
    by_place: dict[int, list[Sentence]], vector: Floats, embedder: NamedEmbedder
) -> dict[int, Floats]:
    """Each sentence's cosine, for the first chunks of `by_place`, as far as the budget goes."""
    # A model's work grows with the square of its width.
    budget = parameters.EMBEDDED_CHARACTERS * min(1, parameters.USUAL_DIMENSIONS / len(vector)) ** 2
    texts: dict[int, list[str]] = {}
    distinct: set[str] = set()
    for place, sentences in by_place.items():
        own = [sentence.embed_text for sentence in sentences]
        budget -= sum(len(text) + parameters.CHARACTERS_A_CALL for text in set(own) - distinct)
        if budget < 0 and texts:
            break
        texts[place] = own
        distinct.update(own)
    cosines = _cosines(distinct, vector, embedder)
    return {place: np.array([cosines[text] for text in own], np.float32) for place, own in texts.items()}


def _cosines(texts: Iterable[str], vector: Floats, embedder: NamedEmbedder) -> dict[str, float]:
    # The longest go first, so that the threads end together.
    wanted = sorted(set(texts) - {""}, key=lambda text: (-len(text), text))
    vectors = embedder.embed_documents(wanted)
    return {"": 0.0} | {text: float(vector @ one) for text, one in zip(wanted, vectors, strict=True)}
