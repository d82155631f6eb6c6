"""Every place where words are printed, whatever is said around them."""

from collections.abc import Sequence

from pincite.loader.model.elements import FURNITURE, Element
from pincite.loader.query.passages import (
    Match,
    passages_of,
    unsure_parts,
    whole_sentences,
    with_whole_formulas,
)
from pincite.loader.query.quotes.matching import check_quote
from pincite.loader.query.quotes.spelling import clean_quote, plain
from pincite.loader.query.quotes.wording import Wording


def find_words(words: str, elements: Sequence[Element]) -> list[Match]:
    """Each place in reading order, but for running headers and contents. One that is unsure is not exact."""
    check_quote(words)
    body = passages_of(element for element in elements if element.type not in (*FURNITURE, "contents"))
    wording = Wording(body, [plain(passage.text) for passage in body])
    return [
        Match(with_whole_formulas([found]), whole_sentences([found]), not unsure_parts([found]))
        for found in wording.occurrences(clean_quote(words))
    ]
