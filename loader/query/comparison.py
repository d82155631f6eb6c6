"""What changed between two versions of a document, by section."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

from pincite.loader.document import Document
from pincite.loader.layout.patterns import BULLETS
from pincite.loader.model.elements import CELL_SEPARATOR, Element, Table, with_headings
from pincite.loader.text.cleaning import CJK

Kind = Literal["added", "removed", "changed"]

_TOKEN = re.compile(rf"[{CJK}]|\w+")
_SENTENCE_END = re.compile(r"(?<=[.!?]) +|(?<=[。！？])|\n")
_HAS_ENDED = re.compile(r"[.!?。！？]$")
# Where lines break decides spaces and the hyphens within words, so neither is compared.
_INCIDENTAL = re.compile(r"(?<=[^\W\d])-\s*(?=[^\W\d])|(?<!\d)\s+|\s+(?!\d)")
# The shape of a list's bullet is a matter of style. That of a check mark, or of a sign in a cell, is not.
_BULLET = re.compile(rf"^(?![✓✔☐☑☒])[{BULLETS}](?! ?\||$)")
_FLOATING = ("table", "caption", "image", "footnote")
_ALIKE = 0.5
_MOST_PAIRS = 2500  # of sentences, to compare word by word in one changed passage


@dataclass(slots=True, frozen=True)
class Change:
    """`section` is the heading path, outermost first. A page is `None` in the version that lacks the text."""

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


def diff(old: Document, new: Document) -> list[Change]:
    """The changes, page by page. Running headers and contents pages are not compared."""
    before, after = _streams(old), _streams(new)
    found = [(page, kind, c) for kind in before for page, c in _changes(before[kind], after[kind])]
    # The same words may be a paragraph in one layout and a caption, say, in the other.
    removed = {(c.section, _key(c.old)): kind for _, kind, c in found if c.kind == "removed"}
    added = {(c.section, _key(c.new)): kind for _, kind, c in found if c.kind == "added"}
    retyped = {mark for mark, kind in removed.items() if added.get(mark, kind) != kind}
    found.sort(key=lambda entry: entry[0])
    return [c for _, _, c in found if (c.section, _key(c.old + c.new)) not in retyped]


def _key(text: str) -> str:
    return _INCIDENTAL.sub("", _BULLET.sub("•", text).replace(CELL_SEPARATOR, " "))


def _streams(document: Document) -> dict[str, list[_Unit]]:
    """The running text, and apart from it each kind of element that floats to where there is room."""
    streams: dict[str, list[_Unit]] = {kind: [] for kind in ("text", *_FLOATING)}
    for element, section in with_headings(document.content()):
        units = streams.get(element.type, streams["text"])
        units += [_Unit(text, _key(text), page, section) for text, page in _pieces(element) if text.strip()]
    return streams


def _pieces(element: Element) -> Iterator[tuple[str, int]]:
    if isinstance(element, Table):
        yield from ((element.text[line.start : line.end], line.page) for line in element.lines)
    elif element.type != "contents":
        start = line = 0
        for end in [*(match.end() for match in _SENTENCE_END.finditer(element.text)), len(element.text)]:
            while line + 1 < len(element.lines) and element.lines[line].end <= start:
                line += 1
            yield element.text[start:end].strip(), element.lines[line].page if element.lines else element.page
            start = end


def _changes(old: list[_Unit], new: list[_Unit]) -> Iterator[tuple[int, Change]]:
    """Each change, after the page of the new version where it falls."""
    matcher = SequenceMatcher(None, [unit.key for unit in old], [unit.key for unit in new])
    for tag, a, b, c, d in matcher.get_opcodes():
        page = new[min(c, len(new) - 1)].page if new else 0
        for gone, come in _paired(old[a:b], new[c:d]) if tag != "equal" else ():
            before, after = " ".join(unit.text for unit in gone), " ".join(unit.text for unit in come)
            if _key(before) != _key(after):
                page = come[0].page if come else page
                kind: Kind = "changed" if gone and come else "added" if come else "removed"
                pages = gone[0].page if gone else None, page if come else None
                yield page, Change(kind, (come or gone)[0].section, before, after, *pages)


def _paired(old: list[_Unit], new: list[_Unit]) -> Iterator[tuple[list[_Unit], list[_Unit]]]:
    """Cuts a passage that differs into sentences that were reworded, and runs that were removed or added."""
    if _key(" ".join(unit.text for unit in old)) == _key(" ".join(unit.text for unit in new)):
        return
    window = max(_MOST_PAIRS // max(len(old), 1), 10)
    done = waiting = 0
    for index, unit in enumerate(old):
        scores = {at: _likeness(unit, new[at]) for at in range(done, min(done + window, len(new)))}
        best = max(scores, key=scores.__getitem__, default=None)
        if best is not None and scores[best] >= _ALIKE and _is_whole(old, index) and _is_whole(new, best):
            yield from _by_section(old[waiting:index], new[done:best])
            yield [unit], [new[best]]
            waiting, done = index + 1, best + 1
    yield from _by_section(old[waiting:], new[done:])


def _likeness(one: _Unit, other: _Unit) -> float:
    ours, theirs = (Counter(_TOKEN.findall(unit.text.lower())) for unit in (one, other))
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def _is_whole(units: list[_Unit], index: int) -> bool:
    """Whether it is more than a part of a sentence that a page or column break cut in two."""
    pairs = (units[at : at + 2] for at in (index - 1, index) if 0 <= at < len(units) - 1)
    return not any(after.text[0].islower() and not _HAS_ENDED.search(first.text) for first, after in pairs)


def _by_section(old: list[_Unit], new: list[_Unit]) -> Iterator[tuple[list[_Unit], list[_Unit]]]:
    gone, come = ([list(run) for _, run in groupby(units, lambda unit: unit.section)] for units in (old, new))
    for run in gone:
        twin = next((other for other in come if other[0].section == run[0].section), [])
        yield run, twin
        come = [other for other in come if other is not twin]
    yield from (([], run) for run in come)
