"""Metrics that match texts loosely: the heading tree against bookmarks, business pages, and slides."""

import html
import json
import re
import unicodedata
from itertools import chain
from typing import NamedTuple

from rapidfuzz import fuzz

from eval import latex, markdown

_SAME_TITLE = 85
_IN_ONE_PIECE = 95
# In letters and digits.
_SHORTEST_PARAGRAPH = 80
_SHORTEST_ON_A_SLIDE = 30
_SHORTEST_FRAME = 40

_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]*\)")
_TAG = re.compile(r"(?<!\\)</?[a-z][^<>]*>")
_FORMULA = re.compile(r"(?<!\\)\$\$?([^$]*\\[^$]*)(?<!\\)\$")
_LEADING_NUMBER = re.compile(
    r"^[\s*_]*(?:(?i:chapter|part|section|appendix)\s+\w+"
    r"|(?:\d+(?:\.\d+)*|[IVX]+|[A-Z](?:\.\d+)*)[.):]?[\s*_]+)"
)
_CONTENTS = ("contents", "tableofcontents")


class Share(NamedTuple):
    """A score that is summed over files before it is divided."""

    part: float
    whole: float


class Title(NamedTuple):
    level: int
    key: str


def plain(text: str) -> str:
    """Letters and digits alone, without link targets or tags, and with formulas as their characters."""
    text = _FORMULA.sub(lambda formula: latex.characters(html.unescape(formula[1])), text)
    text = html.unescape(_TAG.sub("", _LINK_TARGET.sub("", text)))
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))


def title_key(title: str) -> str:
    return plain(_LEADING_NUMBER.sub("", title))


def outlines(truth: str, found: str) -> dict[str, float]:
    """Bookmarks omit front matter and minor headings, so finding those is not counted as wrong."""
    true_titles, found_titles = outline_of(truth), outline_of(found)
    partners = align(true_titles, found_titles)
    right = len(well_placed(true_titles, found_titles, partners))
    counted = len(partners) + len(wrong_extras(found_titles, partners))
    return {
        "tree F1": 2 * right / (len(true_titles) + counted) if true_titles else 1.0,
        "recall": len(partners) / len(true_titles) if true_titles else 1.0,
    }


def outline_of(text: str) -> list[Title]:
    """The headings, less "Contents" and a title that stands above all others."""
    titles = [Title(level, title_key(title)) for level, title in markdown.headings(text)]
    titles = [title for title in titles if title.key and title.key not in _CONTENTS]
    has_title = len(titles) > 1 and all(titles[0].level < other.level for other in titles[1:])
    return titles[1:] if has_title else titles


def align(truth: list[Title], found: list[Title]) -> dict[int, int]:
    """The longest common subsequence, as the index of each matched found title's true partner."""
    same = [[fuzz.ratio(true.key, other.key) >= _SAME_TITLE for other in found] for true in truth]
    longest = [[0] * (len(found) + 1) for _ in range(len(truth) + 1)]
    for t in range(len(truth)):
        for f in range(len(found)):
            with_pair = longest[t][f] + 1 if same[t][f] else 0
            longest[t + 1][f + 1] = max(with_pair, longest[t][f + 1], longest[t + 1][f])
    partners = {}
    t, f = len(truth), len(found)
    while t and f:
        if same[t - 1][f - 1]:
            t, f = t - 1, f - 1
            partners[f] = t
        elif longest[t - 1][f] >= longest[t][f - 1]:
            t -= 1
        else:
            f -= 1
    return partners


def parents(titles: list[Title]) -> list[int | None]:
    found: list[int | None] = []
    path: list[int] = []
    for index, title in enumerate(titles):
        path = [above for above in path if titles[above].level < title.level]
        found.append(path[-1] if path else None)
        path.append(index)
    return found


def well_placed(truth: list[Title], found: list[Title], partners: dict[int, int]) -> list[int]:
    """The matched titles that have the true parent. Front matter, before the first match, is no parent."""
    true_parents, found_parents = parents(truth), parents(found)
    first = min(partners, default=0)

    def is_right(index: int) -> bool:
        parent, true_parent = found_parents[index], true_parents[partners[index]]
        if parent is None or parent < first:
            return true_parent is None
        return parent in partners and partners[parent] == true_parent

    return list(filter(is_right, partners))


def wrong_extras(found: list[Title], partners: dict[int, int]) -> list[int]:
    """The unmatched titles that are no deeper than the last matched one."""
    wrong, level = [], 0
    for index, title in enumerate(found):
        if index in partners:
            level = title.level
        elif title.level <= level:
            wrong.append(index)
    return wrong


def business(truth_json: str, found: str) -> dict[str, Share]:
    regions = json.loads(truth_json)
    true_titles = (region["text"] for region in regions if region["label"] == "heading")
    true_keys = [key for title in true_titles if (key := title_key(title))]
    found_keys = [key for _, title in markdown.headings(found) if (key := title_key(title))]
    unmatched = list(found_keys)
    for key in true_keys:
        best = max(unmatched, key=lambda other: fuzz.ratio(key, other), default="")
        if fuzz.ratio(key, best) >= _SAME_TITLE:
            unmatched.remove(best)
    texts = (plain(region["text"]) for region in regions if region["label"] in ("paragraph", "list item"))
    return {
        "heading F1": Share(2 * (len(found_keys) - len(unmatched)), len(true_keys) + len(found_keys)),
        "unbroken": _unbroken([text for text in texts if len(text) > _SHORTEST_PARAGRAPH], plain(found)),
    }


def _holds(whole: str, passage: str) -> bool:
    is_long_enough = 100 * len(whole) >= _IN_ONE_PIECE * len(passage)
    return is_long_enough and fuzz.partial_ratio(passage, whole) >= _IN_ONE_PIECE


def _unbroken(passages: list[str], whole: str) -> Share:
    return Share(sum(_holds(whole, passage) for passage in passages), len(passages))


def slides(truth_json: str, found: str) -> dict[str, Share]:
    """The paragraphs that are under their own slide's title, and the text frames that are in one piece."""
    deck = [
        (title_key(slide["title"]), [list(map(plain, frame)) for frame in slide["frames"]])
        for slide in json.loads(truth_json)
    ]
    under = _text_under_titles(found, [title for title, _ in deck if title])
    filed = [
        _holds(under[title], paragraph)
        for title, frames in deck
        for paragraph in chain(*frames)
        if title and len(paragraph) > _SHORTEST_ON_A_SLIDE
    ]
    texts = ["".join(frame) for _, frames in deck for frame in frames]
    return {
        "filed": Share(sum(filed), len(filed)),
        "unbroken": _unbroken([text for text in texts if len(text) > _SHORTEST_FRAME], plain(found)),
    }


def _text_under_titles(found: str, titles: list[str]) -> dict[str, str]:
    """For each title, all text that has it as the nearest of these titles in its heading path."""
    under = dict.fromkeys(titles, "")
    path: list[tuple[int, set[str]]] = []  # each heading's level, and the titles that its section is under
    _, *parts = markdown.HEADING.split(found)
    for marks, heading, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path = [above for above in path if above[0] < len(marks)]
        named = {title for title in titles if fuzz.ratio(title, title_key(heading)) >= _SAME_TITLE}
        path.append((len(marks), named or (path[-1][1] if path else set())))
        for title in path[-1][1]:
            under[title] += plain(heading + text)
    return under
