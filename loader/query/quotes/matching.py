"""Decides where a quote is printed: whole, or with ellipses that hide nothing which changes its meaning."""

import re
from collections.abc import Iterator, Sequence

from pincite.loader.model.elements import CELL_SEPARATOR, FURNITURE
from pincite.loader.model.frames import joined_text
from pincite.loader.model.numbers import numbers_in
from pincite.loader.query.passages import (
    Excerpt,
    Match,
    Passage,
    unsure_parts,
    whole_sentences,
    with_whole_formulas,
)
from pincite.loader.query.quotes.spelling import as_read_aloud, clean_quote, plain
from pincite.loader.query.quotes.wording import Wording
from pincite.loader.text.folding import letters_of
from pincite.loader.text.vocabulary import CONDITION, NEGATION

LONGEST_QUOTE = 20_000  # characters
_LONGEST_OMISSION = 2000  # letters
_ELLIPSIS = re.compile(r"[\[(]?(?:…|\.(?: ?\.){2,})[\])]?")
_FULL_STOP = re.compile(r"(?<![.…] )(?<!\.)[.。][\"'”’]*$")
_REFERENCE = re.compile(
    r"\b(?:Section|Article|Clause|Exhibit|Schedule|Note|Table|Figure)s? \d[\w.()]*"
    r"|[a-z.], (?:19|20)\d\d[a-z]?[;)]"
)
_NOTE_REFERENCE = re.compile(r"\[\^[^\]\s]+\]")  # Markdown's number need not be the printed one
_WRAPPED_LINE = re.compile(r" \S+ \S+\n(?=[a-z])")
# What a sentence may be printed around.
_ASIDES = FURNITURE | {"footnote", "caption", "image", "table", "row", "header row"}


def check_quote(quote: str) -> None:
    """Raises a `ValueError` if the quote is past the limit."""
    if len(quote) > LONGEST_QUOTE:
        raise ValueError(f"the quote has {len(quote):,} characters; the limit is {LONGEST_QUOTE:,}")


def find_quote(quote: str, passages: Sequence[Passage]) -> Iterator[Match]:
    """Each place where the passages, which are in reading order, print the quote."""
    check_quote(quote)
    quote = clean_quote(quote)
    seen = set()
    for wording, wanted, order in _readings(quote, passages):
        for excerpts, is_exact in _places(wanted, wording):
            place = excerpts[0][:2]
            if place in seen or unsure_parts(excerpts) or _joins_strangers(wanted, excerpts):
                continue
            seen.add(place)
            sentences = whole_sentences(excerpts, order)
            if not _ends_too_soon(wanted, excerpts[-1], sentences[-1]):
                yield Match(with_whole_formulas(excerpts), sentences, is_exact)


def _readings(quote: str, passages: Sequence[Passage]) -> Iterator[tuple[Wording, str, Sequence[Passage]]]:
    """The ways to read the passages, each with the quote as it would then be, and the passages that it has.

    A reader may pass over what interrupts the running text, and over the marks of notes. Headers and footers
    come last, so that a title is cited where it stands in the text.
    """
    content = [passage for passage in passages if passage.type not in FURNITURE]
    running = [passage for passage in content if passage.type not in _ASIDES]
    furniture = {letters_of(passage.text) for passage in passages if passage.type in FURNITURE}
    # Lines that are copied across a page break bring its footer and header along.
    lines = quote.split("\n")
    lines[1:-1] = [line for line in lines[1:-1] if letters_of(line) not in furniture]
    body = "\n".join(lines)
    for order, wanted in {tuple(content): body, tuple(running): body, tuple(passages): quote}.items():
        texts = [plain(passage.text) for passage in order]
        yield Wording(order, texts), wanted, order
        yield Wording(order, list(map(as_read_aloud, texts))), _NOTE_REFERENCE.sub("", wanted), order


def _places(quote: str, wording: Wording) -> Iterator[tuple[list[Excerpt], bool]]:
    """The excerpts of each place, and whether they have nothing left out between them."""
    for _, excerpts in wording.find(quote):
        yield excerpts, True
    first, *others = [part.strip() for part in _ELLIPSIS.split(quote) if letters_of(part)] or [""]
    for end, excerpts in wording.find(first) if others else ():
        for part in others:
            end, rest = next(wording.find(part, end, end + _LONGEST_OMISSION + len(part)), (0, []))
            if not rest or not _is_fair_omission(excerpts[-1], rest[0]):
                break
            excerpts += rest
        else:
            yield excerpts, False


def _is_fair_omission(before: Excerpt, after: Excerpt) -> bool:
    """An ellipsis stays in one sentence, and skips no negation, condition or number but a reference."""
    passage = before.passage
    if after.passage is not passage or passage.columns:
        return False
    omitted = as_read_aloud(passage.text)[before.end : after.start]
    has_number = any(numbers_in(_REFERENCE.sub("", omitted)))
    gap = Excerpt(passage, before.end - 1, after.start + 1)
    leaves_sentence = len(whole_sentences([gap])) > 1
    return not (leaves_sentence or has_number or _qualifies(omitted))


def _ends_too_soon(quote: str, last: Excerpt, sentence: Excerpt) -> bool:
    """Whether the quote puts a full stop where the print goes on to a negation or a condition."""
    is_invented = _FULL_STOP.search(quote) and not _FULL_STOP.search(last.text)
    return bool(is_invented) and _qualifies(last.passage.text[last.end : sentence.end])


def _qualifies(text: str) -> bool:
    return bool(NEGATION.search(text) or CONDITION.search(text))


def _joins_strangers(quote: str, excerpts: list[Excerpt]) -> bool:
    """Whether it gives a row's values to a part of its label, or runs on from one label of a figure."""
    passage, start, _ = first = excerpts[0]
    if passage.columns and CELL_SEPARATOR in first.text:
        return any(map(str.isalpha, passage.text[:start].rpartition(CELL_SEPARATOR)[2]))
    if all(excerpt.passage.type != "image" for excerpt in excerpts):
        return False
    printed = joined_text(excerpts, "\n")
    return _WRAPPED_LINE.sub("", printed).count("\n") > quote.count("\n")
