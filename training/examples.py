"""Turns a document of the corpus into examples for each model."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pincite.loader.layout.blocks import Block
from pincite.loader.layout.document.joins import join_blocks
from pincite.loader.layout.document.proposals import Question, Role, propose_roles
from pincite.loader.layout.document.roles import decide_roles
from pincite.loader.layout.forest import Features
from pincite.loader.layout.page.paragraphs import leadings, possible_breaks
from pincite.loader.layout.patterns import ends_in_page_number
from pincite.loader.model.options import Options
from pincite.loader.pdf.source import open_pdf
from pincite.loader.pipeline.page import PageReader
from training.corpus import truth
from training.labels import Label, Labels, labels_by_bookmark, labels_by_box, labels_by_text

_ROLES: dict[truth.Role, Role] = {
    "title": "heading",
    "heading": "heading",
    "list_item": "list item",
    "caption": "caption",
    "note": "footnote",
    "code": "code",
    "contents": "contents",
}
# How the lines of each real source find their labels. Those of generated documents do by their text.
_LABELLERS = {
    "teacher": labels_by_box,
    "designed": labels_by_box,
    "tagged": labels_by_box,
    "bookmarks": labels_by_bookmark,
    "decks": labels_by_bookmark,
}
_EXTRACT_EVERY = 2  # pages


class Example(NamedTuple):
    model: str
    features: Features
    answer: bool
    text: str  # for looking at errors


@dataclass(slots=True)
class Sample:
    """A document's blocks, as the analysis of each page leaves them, and what is known of their lines."""

    pages: list[list[Block]]
    labels: Labels
    source: str

    @property
    def is_exact(self) -> bool:
        """Whether it was generated. Real files are labelled in part, or with errors."""
        return self.source not in _LABELLERS


def read_pages(path: Path) -> list[list[Block]]:
    with open_pdf(path.read_bytes(), path.name, None) as file:
        reader = PageReader(file, Options(ocr="off", audit=False, reader="pymupdf"))
        return [reader.read(number + 1).layout.blocks for number in range(file.pdf.page_count)]


def read_sample(path: Path) -> Sample:
    pages, source = read_pages(path), path.parent.name
    label = _LABELLERS.get(source, labels_by_text)
    return Sample(pages, label(pages, read_truth(path)), source)


def single_page(sample: Sample, index: int) -> Sample:
    """One of its pages as if it were a whole document, for many files are such extracts."""
    page = [replace(block, frame=replace(block.frame, page=1)) for block in sample.pages[index]]
    return Sample([page], sample.labels, sample.source)


def read_truth(path: Path) -> list[truth.Block]:
    file = path.with_suffix(".json")
    return (
        [truth.Block(**block) for block in json.loads(file.read_bytes())["blocks"]] if file.exists() else []
    )


def break_examples(sample: Sample) -> Iterator[Example]:
    for page in sample.pages if sample.source not in ("designed", "decks") else ():
        texts = [block for block in page if block.type in ("paragraph", "formula")]
        leading = leadings(sorted((line for b in texts for line in b.lines), key=lambda line: line.order))
        for _, column in groupby(texts, key=lambda block: (block.left, block.right, block.frame)):
            lines = [line for block in column for line in block.lines]
            for index, features in possible_breaks(lines, leading):
                above, line = lines[index - 1 : index + 1]
                one, other = sample.labels.get(above), sample.labels.get(line)
                if not (features and one and other) or (one.place is None and other.place is None):
                    continue
                roles = {one.role, other.role}
                is_unclear = roles <= {"table", "figure"} or (
                    not sample.is_exact and (line.style.mono or ends_in_page_number(above.text))
                )
                if is_unclear:
                    continue
                ends_entry = one.role == "contents" and ends_in_page_number(above.text) is not None
                # The parts of a heading, such as "Chapter 2" and its title, are joined later.
                is_second_part = (
                    roles <= {"heading", "title"} and abs(above.size - line.size) > 0.12 * line.size
                )
                is_break = one.place != other.place or ends_entry or is_second_part
                yield Example("break", features, is_break, f"{above.text} / {line.text}")


def role_examples(sample: Sample) -> Iterator[Example]:
    extracts = [single_page(sample, index) for index in range(1, len(sample.pages), _EXTRACT_EVERY)]
    for own in (sample, *extracts):
        yield from _role_examples(own)


def _role_examples(sample: Sample) -> Iterator[Example]:
    proposals, _ = propose_roles([page for page in sample.pages if page])
    titled = {block.page for block, _, _ in proposals if _is_heading(block, sample.labels)}
    for block, roles, figure in proposals:
        label = _label_of(block, sample.labels)
        if (title := roles.pop("slide title", None)) and sample.source == "decks" and block.page in titled:
            yield Example("slide title", title, _is_heading(block, sample.labels), block.text)
        if figure or not label or (not sample.is_exact and "contents" in roles and label.role != "heading"):
            continue
        for role, features in roles.items():
            if features and _is_reliable(sample, label, role, features):
                yield Example(
                    role, features, _ROLES.get(label.role) == role, f"{label.role} p{block.page} {block.text}"
                )


def _is_heading(block: Block, labels: Labels) -> bool:
    """A title may be in one block with its subtitle."""
    return any(line in labels and labels[line].role == "heading" for line in block.lines[:1])


def _is_reliable(sample: Sample, label: Label, role: Question, features: Features) -> bool:
    """Whether the label settles if the block has this role."""
    if role in ("code", "list item") and (label.role == "furniture" or _ROLES.get(label.role, role) != role):
        return False  # these are only asked about once the other roles are ruled out
    if sample.is_exact:
        return not (label.run_in and role == "list item")
    if sample.source in ("teacher", "designed"):
        # It knows no code, and often takes notes and list items for text, and a subtitle for a heading.
        return role == "heading" and not (features["monospace"] or features["in front"])
    if sample.source == "tagged" and role == "heading":
        return False  # authors tag by the look that they want; the teacher labels these files too
    if label.role == "heading":
        return True
    if role != "heading":
        return _ROLES.get(label.role) == role
    # Authors leave minor headings out of their bookmarks, and a slide has more than its title.
    is_marked = any(
        features[mark] > 0 for mark in ("weight", "italic", "capitals", "underlined", "number depth")
    )
    is_plain = features["size"] < 1.03 and not is_marked
    return is_plain or features["sentence"] > 0


def _label_of(block: Block, labels: Labels) -> Label | None:
    """That of nearly all of its text, if there is one."""
    lengths: Counter[truth.Role] = Counter()
    for line in block.lines:
        if line in labels:
            lengths[labels[line].role] += len(line.text)
    for role, length in lengths.most_common(1):
        if length > 0.7 * len(block.text):
            return next(labels[line] for line in block.lines if line in labels and labels[line].role == role)
    return None


def join_examples(sample: Sample) -> Iterator[Example]:
    """The teacher sees one page at a time, so it has none."""
    pages, found = [page for page in sample.pages if page], []

    def is_one(last: Block, block: Block, features: Features) -> bool:
        one, other = sample.labels.get(last.lines[-1]), sample.labels.get(block.lines[0])
        if not (one and other and one.place is not None):
            return False
        found.append(
            Example("join", features, one.place == other.place, f"{last.text[-50:]} / {block.text[:50]}")
        )
        return one.place == other.place

    if sample.is_exact:
        decide_roles(pages, [])
        join_blocks([block for page in pages for block in page], is_one)
    yield from found
