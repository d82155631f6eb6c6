"""Schemes for numbering headings and lists."""

from collections import Counter

from training.corpus.generated.prose import Words

# One template a level. {path} is 1.2.3; {n}, {A}, {a}, {I} and {i} are the level's own count; {top} is the
# first level's; {running} does not restart under a new parent.
Scheme = tuple[str, str, str, str]

UNNUMBERED: Scheme = ("", "", "", "")
DECIMAL: tuple[Scheme, ...] = (
    ("{path}", "{path}", "{path}", "{path}"),
    ("{path}", "{path}", "{path}", ""),
    ("{path}.", "{path}.", "{path}.", "{path}."),
    ("{path}.", "{path}", "{path}", ""),
    ("{path}", "{path}", "", ""),
    ("{path}.0", "{path}", "{path}", "{path}"),
)
OUTLINE: tuple[Scheme, ...] = (
    ("{I}.", "{A}.", "{n}.", "{a}."),
    ("{I}.", "{A}.", "{n})", "{a})"),
    ("{A}.", "{I}.", "{n}.", "{a})"),
    ("{A}.", "{n}.", "({a})", "({i})"),
    ("{n}.", "{a}.", "{i}.", ""),
    ("{n}.", "", "", ""),
    ("{n:02}", "", "", ""),
    ("{words.part} {I}:", "{running}.", "", ""),
    ("{words.appendix} {A}", "{top_letter}.{n}", "", ""),
    ("{words.note} {n} –", "", "", ""),
)
CHAPTERS: tuple[Scheme, ...] = (
    ("{words.chapter} {n}", "{path}", "{path}", "{path}"),
    ("{words.chapter} {n}.", "{path}.", "{path}.", "{path}."),
    ("{words.chapter} {n}", "{path}", "{path}", ""),
    ("{words.chapter} {I}", "{n}.", "{a})", ""),
    ("{words.chapter} {n}", "", "", ""),
    ("{n}", "", "", ""),
    ("{n}", "{path}", "{path}", ""),
    ("{n}.", "{I}.", "{A}.", ""),
)
LEGAL: tuple[Scheme, ...] = (
    ("{words.article} {I}", "{path}", "({a})", "({i})"),
    ("{words.article} {I}", "Section {top}.{n:02}", "({a})", "({i})"),
    ("{words.article} {n}.", "{path}.", "{path}.", "({a})"),
    ("Section {n}.", "({a})", "({i})", "({A})"),
    ("§ {n}", "({n})", "{a})", ""),
    ("{words.part} {A}", "§ {running}", "({n})", ""),
    ("{n}.", "{path}", "{path}", "({a})"),
    ("{n}.", "{path}", "({a})", "({i})"),
)
STEPS: Scheme = ("Step {n}", "", "", "")
FILING: tuple[Scheme, ...] = (
    ("PART {I}", "Item {running}.", "", ""),
    ("Part {I}.", "Item {running}.", "", ""),
)
ITEM_NUMBERS = ("{n}.", "{n}.", "{n})", "({n})", "({a})", "{a})", "{a}.", "({i})", "{i}.", "{A}.")


def roman(number: int) -> str:
    tens, units = divmod(number, 10)
    return "X" * tens + ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")[units]


def letter(number: int) -> str:
    return chr(ord("A") + (number - 1) % 26)


def spell(template: str, n: int, **others: object) -> str:
    """A number in the form that a template asks for."""
    return template.format(n=n, A=letter(n), a=letter(n).lower(), I=roman(n), i=roman(n).lower(), **others)


class Numbering:
    """Counts the headings of one document."""

    def __init__(self, scheme: Scheme, words: Words, first: int = 1) -> None:
        self.scheme, self.words = scheme, words
        self.counts = [first - 1, 0, 0, 0]
        self.totals: Counter[int] = Counter()

    def next(self, level: int) -> str:
        self.counts[level - 1] += 1
        self.counts[level:] = [0] * (len(self.counts) - level)
        self.totals[level] += 1
        return spell(
            self.scheme[level - 1],
            self.counts[level - 1],
            path=".".join(map(str, self.counts[:level])),
            top=self.counts[0],
            top_letter=letter(self.counts[0]),
            running=self.totals[level],
            words=self.words,
        )
