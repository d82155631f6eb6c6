"""What changed between two versions of a document, by section."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Literal, NamedTuple

from more_itertools import bucket
from rapidfuzz import process
from rapidfuzz.fuzz import ratio

from pincite.loader.layout.patterns import BULLETS
from pincite.loader.model.elements import CELL_SEPARATOR, Element, with_headings
from pincite.loader.model.frames import joined_text
from pincite.loader.query.alignment import differences
from pincite.loader.query.passages import passages_of, sentences_in
from pincite.loader.text.scripts import CJK
from pincite.loader.text.sentences import SENTENCE_END

if TYPE_CHECKING:
    from pincite.loader.document import Document

Kind = Literal["added", "removed", "changed"]

_TOKEN = re.compile(rf"[{CJK}]|\w+")


# Where lines break decides spaces and the hyphens within words, so neither is compared.
_LINE_BREAK_NOISE = re.compile(r"(?<=[^\W\d])-\s*(?=[^\W\d])|(?<!\d)\s+|\s+(?!\d)")
# The shape of a list's bullet is a matter of style. That of a check mark, or of a sign in a cell, is not.
_BULLET = re.compile(rf"^(?![✓✔☐☑☒])[{BULLETS}](?! ?\||$)")
_FLOATING = ("table", "chart", "caption", "image", "footnote")
_REWORDED_SIMILARITY = 50  # the percentage of common words that makes two sentences versions of one
_MOST_PAIRS = 2500  # of sentences, to compare word by word in one changed passage
_FEWEST_CANDIDATES = 10  # for each sentence, however long the passage


@dataclass(slots=True, frozen=True)
class Change:
    """A passage that was added, removed or changed.

    `section` is its heading path, outermost first. A page is `None` in the version that lacks the text.
    """

    kind: Kind
    section: tuple[str, ...]
    old: str
    new: str
    old_page: int | None
    new_page: int | None


class _Unit(NamedTuple):
    """A sentence, heading, list item or table row."""

    text: str
    key: str
    page: int
    section: tuple[str, ...]


def diff(old: "Document", new: "Document") -> list[Change]:
    """What changed from `old` to `new`, in page order. Running headers and contents are not compared."""
    before, after = _units_by_stream(old), _units_by_stream(new)
    found = [(page, kind, c) for kind in before for page, c in _changes(before[kind], after[kind])]
    # The same words may be a paragraph in one layout and a caption, say, in the other.
    removed = {(c.section, _key(c.old)): kind for _, kind, c in found if c.kind == "removed"}
    added = {(c.section, _key(c.new)): kind for _, kind, c in found if c.kind == "added"}
    retyped = {mark for mark, kind in removed.items() if added.get(mark, kind) != kind}
    return [
        c for _, _, c in sorted(found, key=itemgetter(0)) if (c.section, _key(c.old + c.new)) not in retyped
    ]


def _key(text: str) -> str:
    """The text as it is compared: without what depends on line breaks and bullet style."""
    return _LINE_BREAK_NOISE.sub("", _BULLET.sub("•", text).replace(CELL_SEPARATOR, " "))


def _units_by_stream(document: "Document") -> dict[str, list[_Unit]]:
    """The running text, and each kind of float apart, as floats move when a document is laid out again."""
    streams: dict[str, list[_Unit]] = {kind: [] for kind in ("text", *_FLOATING)}
    for element, section in with_headings(document.content()):
        units = streams.get(element.type, streams["text"])
        units += [
            _Unit(text, _key(text), page, section)
            for text, page in _texts_with_pages(element)
            if text and element.type != "contents"
        ]
    return streams


def _texts_with_pages(element: Element) -> Iterator[tuple[str, int]]:
    for passage in passages_of([element]):
        for sentence in sentences_in(passage):
            pages = (line.page for line in passage.lines if line.end > sentence.start)
            yield sentence.text.strip(), next(pages, element.page)


def _changes(old: list[_Unit], new: list[_Unit]) -> Iterator[tuple[int, Change]]:
    """Each change, with the page of the new version to sort it by."""
    for old_part, new_part in differences([unit.key for unit in old], [unit.key for unit in new]):
        page = new[min(new_part.start, len(new) - 1)].page if new else 0
        for old_run, new_run in _aligned(old[old_part], new[new_part]):
            before, after = joined_text(old_run), joined_text(new_run)
            if _key(before) != _key(after):
                page = new_run[0].page if new_run else page
                kind: Kind = "changed" if old_run and new_run else "added" if new_run else "removed"
                pages = old_run[0].page if old_run else None, page if new_run else None
                yield page, Change(kind, (new_run or old_run)[0].section, before, after, *pages)


def _aligned(old: list[_Unit], new: list[_Unit]) -> Iterator[tuple[list[_Unit], list[_Unit]]]:
    """Pairs the units of a passage that differs: reworded sentences one to one, and the runs between them."""
    if _key(joined_text(old)) == _key(joined_text(new)):
        return
    window = max(_MOST_PAIRS // max(len(old), 1), _FEWEST_CANDIDATES)
    new_words = list(map(_words, new))
    new_done = old_done = 0
    for index, unit in enumerate(old):
        candidates = new_words[new_done : new_done + window]
        nearest = process.extractOne(
            _words(unit), candidates, scorer=ratio, score_cutoff=_REWORDED_SIMILARITY
        )
        if (
            nearest
            and _is_whole_sentence(old, index)
            and _is_whole_sentence(new, best := new_done + nearest[2])
        ):
            yield from _runs_by_section(old[old_done:index], new[new_done:best])
            yield [unit], [new[best]]
            old_done, new_done = index + 1, best + 1
    yield from _runs_by_section(old[old_done:], new[new_done:])


def _words(unit: _Unit) -> list[str]:
    """Sorted, so that their order does not count."""
    return sorted(_TOKEN.findall(unit.text.lower()))


def _is_whole_sentence(units: list[_Unit], index: int) -> bool:
    """Whether it is more than a part of a sentence that a page or column break cut in two."""
    pairs = (units[at : at + 2] for at in (index - 1, index) if 0 <= at < len(units) - 1)
    return not any(after.text[0].islower() and not SENTENCE_END.search(first.text) for first, after in pairs)


def _runs_by_section(old: list[_Unit], new: list[_Unit]) -> Iterator[tuple[list[_Unit], list[_Unit]]]:
    """Splits both sides at their headings, and pairs the runs that have the same heading path."""
    old_runs, new_runs = (
        [list(run) for _, run in groupby(units, lambda unit: unit.section)] for units in (old, new)
    )
    unpaired = dict(enumerate(new_runs))
    by_section = bucket(range(len(new_runs)), lambda number: new_runs[number][0].section)
    for run in old_runs:
        yield run, unpaired.pop(next(by_section[run[0].section], -1), [])
    yield from (([], run) for run in unpaired.values())
