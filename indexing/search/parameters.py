"""The weights and thresholds of search. `python -m eval.retrieval_weights` fits the weights."""

from dataclasses import dataclass

from pincite.chunking.hub import DEFAULT_MODEL, ENGLISH_MODEL, MULTILINGUAL_MODEL


@dataclass(slots=True, frozen=True)
class Weights:
    """What each signal adds to a chunk's score. A point is about a factor of e in its odds."""

    keywords: float = 1.9  # for each point of BM25, over the root of the number of the query's words
    vectors: float = 2.5  # for each standard deviation of the cosine with the query
    file_name: float = 1.6
    file_topic: float = 1.9
    depth: float = 0.45  # taken off for the log of the chunk's place in its file: summaries come first
    length: float = 0.8  # for the log of its number of words: a scrap matches easily, and answers little
    # These are set and not fitted, since few of the questions have a use for them.
    verbatim: float = 12  # for having the whole query, word for word
    rare_word: float = 8  # for a word that hardly any chunk has, such as a part number; over the same root
    named_row: float = 12  # for a table's row whose label is the whole query, and less for a part
    reference: float = 8  # for being the "Table 2" or "section 4.1" of the query
    variety: float = 0.8  # taken off for each better hit from the same page


WEIGHTS = Weights()
MOST_VARIETY_PENALTIES = 2

BM25_K1 = 1.2
BM25_B = 0.75
# In BM25, against a word of the subject in a chunk's text: one in a heading, a pair of neighbouring words,
# and a name of the file.
HEADING_WEIGHT, PAIR_WEIGHT, NAME_WEIGHT = 2, 0.5, 0.15
RARITY_SMOOTHING_CHUNKS = 20
SHORT_CHUNK_WORDS = 25
RARE_CHUNKS, RARE_SHARE = 2, 0.01  # a rare word is in no more chunks than either
MOST_OCCURRENCES = 40_000  # a more common word says too little to repay reading them all

# How far a query word in a file's name, title or opening shows that the query means that file.
NAME_TITLE_OPENING_WEIGHTS = (1, 0.3, 0.15)
HIGHEST_NAME_IDF = 4.0
SHORTEST_NAME_PREFIX = 3  # letters; a query word of that many also matches the start of a word in a name
TOPIC_SMOOTHING_CHUNKS = 50  # each file counts as having so many more average chunks

# The standard deviation of the cosine between chunks is estimated from a sample, and kept within bounds.
COSINE_SAMPLE, SMALLEST_COSINE_SAMPLE = 200, 10
LOWEST_COSINE_STD, USUAL_COSINE_STD = 0.02, 0.15
# For an index that has too few vectors to tell: that deviation, and the cosine with unrelated text.
KNOWN_SCALES = {
    DEFAULT_MODEL: (USUAL_COSINE_STD, 0.0),
    ENGLISH_MODEL: (0.06, 0.5),
    MULTILINGUAL_MODEL: (0.06, 0.69),
}

# While vectors are missing, a search embeds so many of the best chunks by keywords, and a smaller sample.
EMBEDDED_CANDIDATES, EARLY_COSINE_SAMPLE = 30, 12

EXACT_LIMIT = 50_000  # up to so many chunks, comparing every vector is quicker than opening Chroma
CANDIDATES = 300  # beyond the hits wanted, so many of the best get all signals

READ_FOR_A_REFERENCE = 40  # of the chunks that mention a "Table 2", so many are read to find the table

RESCORED_HITS = 10
SHORTEST_SENTENCE = 40  # characters
EMBEDDED_CHARACTERS = 1800  # of a search's best hits, for their pinpoints; the others' go by keywords
SENTENCE_KEYWORD_WEIGHT = 1  # standard deviations of the cosine, for having all of the query's terms
SENTENCE_VERBATIM_WEIGHT = 3  # likewise, for having the whole query word for word
CONTEXT_TERM_WEIGHT = 0.3  # of a term that a sentence's heading or table header has too
# Beside the best sentence, a pinpoint takes those within the margin of its score, up to so many characters.
PINPOINT_MARGIN = 1.5
PINPOINT_CHARACTERS = 500


@dataclass(slots=True, frozen=True)
class FitModel:
    """A logistic regression of whether a hit is about the query. `python -m eval.retrieval_fit` tests it."""

    intercept: float
    word_share: float  # for the share of the query's words that the chunk has
    unknown_words: float  # for the share that no searched chunk has, times the log of their number
    size: float = 0  # for that log: among more chunks, one is nearer by chance
    similarity: float = 0


FIT_BY_WORDS = FitModel(1.6, word_share=3.1, unknown_words=-1.5)
FIT_BY_WORDS_AND_MEANING = FitModel(4.4, word_share=1.6, unknown_words=-1.6, size=-1, similarity=15.9)
FIT_CHUNKS = 30, 25_000  # about the range that the models were fitted on
SURE_SIMILARITY, SURE_FIT = 0.55, 0.9
WEAK_FIT = 0.5

RERANKED_HITS = 20
RERANKER_WEIGHT = 0.25  # of a cross-encoder's logit, when added to a hit's score
