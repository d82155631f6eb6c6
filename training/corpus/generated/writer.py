"""Writes the running text of a document in its theme: headings, paragraphs, lists, notes and code."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from random import Random
from typing import Any, TypeVar

from training.corpus.generated.fonts import SYMBOLS
from training.corpus.generated.model import Font, Layout, Node, Run, Text
from training.corpus.generated.numbering import ITEM_NUMBERS, Numbering, spell
from training.corpus.generated.prose import Prose, capitalize, title_case
from training.corpus.generated.theme import Theme
from training.corpus.truth import Role

T = TypeVar("T")


class Writer:
    """The state of one document as it is written. `width` is that of the column being filled."""

    def __init__(self, rng: Random, prose: Prose, theme: Theme) -> None:
        self.rng, self.prose, self.theme = rng, prose, theme
        self.body = theme.body
        self.width = theme.page.text_width
        self.numbering = Numbering(theme.scheme, prose.words)
        self.counts: Counter[str] = Counter()
        self.outline: list[tuple[int, str, str]] = []  # level, number and title of each heading so far
        self.footnote_chance = 0.0
        self.code_titles = 0.0  # the chance that a lower heading names a function or an option
        self.title_ending = self.pick("", "", "", "", "", "", "", "", "", ":", ".")
        self.run_in_ending = self.pick(".", ".", ".", ".", ":", ".—")
        self.raised_note_marks = self.chance(0.5)
        self.note_ending = self.pick("", "", ".")
        self.sloppy = False  # headings are formatted one by one, and not quite alike
        self.longest = self.pick(3, 4, 5, 7)  # sentences in a paragraph

    def pick(self, *choices: T) -> T:
        return self.rng.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def times(self, fewest: int, most: int) -> range:
        return range(self.rng.randint(fewest, most))

    def count(self, name: str) -> int:
        self.counts[name] += 1
        return self.counts[name]

    def within(self, width: float) -> "Writer":
        """A writer for a column or a panel of the same document."""
        inner = copy(self)
        inner.width = width
        inner.longest = min(self.longest, max(2, round(width / self.body.size / 6)))
        return inner

    def line(self, text: str, font: Font | None = None, role: Role = "paragraph", **layout: Any) -> Text:
        """Text that is set apart, in one font."""
        spacing = Layout(leading=min(self.theme.paragraph.leading, 1.25), after=self.theme.paragraph.after)
        return Text(role, [Run(text, font or self.body)], replace(spacing, **layout))

    def blank(self, height: float) -> list[Node]:
        """An empty paragraph, because engines drop the space above a page's first line."""
        return [self.line("\xa0", after=height)]

    def title(self) -> str:
        title = self.prose.title()
        return title_case(title) if self.theme.title_case else title

    def heading(self, level: int, title: str | None = None, numbered: bool = True) -> list[Node]:
        """A heading. In a run-in style it comes with the paragraph that it starts."""
        style = self.theme.headings[level - 1]
        if self.sloppy and self.chance(0.3):
            layout = replace(
                style.layout, before=self.body.size * self.pick(0.5, 1.2, 2.4), after=self.pick(0, 6, 12)
            )
            size = max(self.body.size, style.font.size + self.pick(-1, 0, 0, 0.5))
            style = replace(style, font=replace(style.font, size=size), layout=layout)
        number = self.numbering.next(level) if numbered else ""
        font = style.font
        if title is None and level > 1 and self.chance(self.code_titles):
            title, font = self.prose.identifier(), replace(font, family=self.theme.mono.family)
        title = title or self.title()
        self.outline.append((level, number, title))
        if style.caps:
            number, title = (number.upper() if " " in number else number), title.upper()
        if title[-1].isalnum() and (style.run_in or font.size == self.body.size):
            title += self.run_in_ending if style.run_in else self.title_ending
        heading = Text("heading", [Run(title, font)], style.layout, level)
        if style.run_in:
            rest = Run(" " + self.prose.sentences(1, self.longest), self.body)
            layout = replace(self.theme.paragraph, before=self.body.size * 0.6, left=style.layout.left)
            heading = Text("paragraph", [*heading.runs, rest], layout, level, run_in=True)
        if not number:
            return [heading]
        if style.number_place == "above":
            label_font = (
                font.scaled(2 if number.isdigit() else 0.8) if font.size > 1.4 * self.body.size else font
            )
            label = replace(heading, runs=[Run(number.rstrip(".:– "), label_font)])
            label = replace(label, layout=replace(style.layout, rule_below=None))
            return [label, replace(heading, layout=replace(style.layout, before=0), continues=True)]
        if style.number_place == "detached":
            return [
                hung(
                    heading,
                    Run(number, replace(font, underline=False, small_caps=False)),
                    2.2 * self.body.size,
                )
            ]
        return [replace(heading, runs=[Run(f"{number} {title}", font), *heading.runs[1:]])]

    def paragraph(self, first: bool = False) -> list[Node]:
        layout = self.theme.paragraph
        if first and not layout.after:
            layout = replace(layout, first_line=0)
        footnote = self.footnote() if self.chance(self.footnote_chance) else None
        text = self.prose.sentences(1, self.longest)
        if self.chance(0.03):  # starts like a caption or a numbered heading
            word = self.pick(self.prose.words.figure, self.prose.words.table, self.prose.words.chapter)
            verb = "shows that " if self.prose.language == "en" else ""
            text = f"{word} {self.rng.randint(1, 9)} {verb}{text[0].lower()}{text[1:]}"
        runs = self.emphasized(text)
        return [Text("paragraph", runs, layout, footnote=footnote)]

    def emphasized(self, text: str) -> list[Run]:
        """Body text, now and then with a few words in another font."""
        words = text.split(" ")
        if len(words) < 8 or self.chance(0.7):
            return [Run(text, self.body)]
        start = self.rng.randrange(1, len(words) - 4)
        end = start + self.rng.randint(1, 4)
        link = replace(self.body, color=self.theme.accent, underline=True)
        font = self.pick(
            self.body.bold, self.italic, self.italic, self.theme.mono if self.code_titles else link
        )
        before, marked, after = (" ".join(part) for part in (words[:start], words[start:end], words[end:]))
        return [Run(f"{before} ", self.body), Run(marked, font), Run(f" {after}", self.body)]

    @property
    def italic(self) -> Font:
        return replace(self.body, italic=True)

    def footnote(self) -> Text:
        font = self.body.scaled(0.8)
        text = self.pick(
            self.reference(), self.reference(), self.prose.sentences(1, 2), self.prose.sentences(1, 7)
        )
        note = self.line(text, font, "note", after=1, leading=1.15, align=self.theme.paragraph.align)
        if self.chance(0.12):
            link = Run(
                self.prose.fill(" https://example.org/{place}/{number}").lower(), self.theme.mono.scaled(0.8)
            )
            note = replace(note, runs=[*note.runs, link])
        number = str(self.count("footnote"))
        if self.raised_note_marks:
            return hung(note, Run(number, replace(font, script="super")), 0)
        return hung(note, Run(number + self.note_ending, font), 2 * font.size)

    def reference(self) -> str:
        return (
            self.prose.fill("{person} ({year}). %s. {place} Press, pp. {small}–{number}.")
            % self.prose.title()
        )

    def items(self, depth: int = 0, numbers: str | None = None) -> list[Node]:
        """A list of fragments, of titles, of sentences, or of sentences with a bold start."""
        theme, prose = self.theme, self.prose
        template = numbers or self.pick(*ITEM_NUMBERS, *[theme.bullet if not depth else "–"] * 14)
        marker_font = replace(self.body, family=SYMBOLS) if template in "●▪►✓" else self.body
        short_font = self.body.bold if self.chance(0.12) else self.body
        content = self.pick("fragment", "title", "sentence", "sentence", "lead")
        layout = replace(theme.paragraph, first_line=0, after=theme.list_gap)
        layout = replace(layout, left=theme.list_indent + depth * 2 * self.body.size)
        nodes: list[Node] = []
        for index in self.times(2, 3 if depth else 5):
            runs = [Run(prose.sentences(1, 2), self.body)]
            if content == "lead":
                runs.insert(0, Run(f"{prose.label()}: ", self.body.bold))
            elif content != "sentence":
                runs = [Run(prose.fragment(12) if content == "fragment" else self.title(), short_font)]
            marker = Run(spell(template, index + 1), marker_font)
            nodes.append(
                hung(Text("list_item", runs, layout), marker, (0.9 + len(template) / 4) * self.body.size)
            )
            if not depth and self.chance(0.05):
                nodes += self.items(depth=1)
        return nodes if depth else self.set_apart(nodes)

    def introduced_items(self) -> list[Node]:
        font = self.pick(self.body.bold, self.italic) if self.chance(0.15) else self.body
        text = self.prose.fragment(14) if font == self.body else self.prose.headline()
        lead_in = Text("paragraph", [Run(f"{text}:", font)], self.theme.paragraph)
        return [lead_in, *self.items()]

    def clauses(self, level: int) -> list[Node]:
        """Paragraphs that are numbered like the headings of a level, but have no title."""
        layout = replace(self.theme.paragraph, first_line=0, before=self.body.size / 3)
        font = self.pick(self.body, self.body, self.body.bold)
        nodes: list[Node] = []
        for index in self.times(2, 4):
            clause = Text("list_item", [Run(self.prose.sentences(1, 3), self.body)], layout)
            nodes.append(
                hung(
                    clause,
                    Run(self.numbering.next(level) or spell("({a})", index + 1), font),
                    3 * self.body.size,
                )
            )
        return nodes

    def definitions(self) -> list[Node]:
        """Bold or monospace terms, each with its meaning on the same line or indented below."""
        size, below = self.body.size, self.code_titles and self.chance(0.6)
        font = (
            self.pick(self.theme.mono, self.theme.mono.bold, self.body.bold)
            if self.code_titles
            else self.body.bold
        )
        nodes: list[Node] = []
        for _ in self.times(2, 5):
            term = self.prose.identifier() if self.code_titles else f"“{title_case(self.prose.label())}”"
            meaning = self.prose.sentences(1, 2)
            if below:
                nodes += [
                    self.line(term, font, after=0, before=size / 2),
                    self.line(meaning, left=2.5 * size),
                ]
            else:
                runs = [Run(term, font), Run(f" {meaning[0].lower()}{meaning[1:]}", self.body)]
                nodes.append(Text("paragraph", runs, self.theme.paragraph))
        return self.set_apart(nodes)

    def stressed(self) -> list[Node]:
        """A sentence that stands out as much as a heading does."""
        sentence = self.prose.sentence()
        if self.prose.register == "legal" and self.chance(0.6):
            return [
                Text(
                    "paragraph",
                    [Run(sentence.upper(), self.pick(self.body, self.body.bold))],
                    self.theme.paragraph,
                )
            ]
        return self.set_apart([self.line(sentence, self.pick(self.body.bold, self.italic, self.italic.bold))])

    def remark(self) -> list[Node]:
        """A paragraph behind a label, such as "Note:" or "Theorem 2."."""
        label, font = f"{self.prose.words.note}: ", self.body
        if self.prose.register == "academic":
            label = f"{self.pick('Theorem', 'Lemma', 'Definition', 'Remark')} {self.count('theorem')}. "
            font = self.pick(self.italic, self.body)
        runs = [Run(label, self.body.bold), Run(self.prose.sentences(1, 2), font)]
        return self.set_apart([Text("paragraph", runs, replace(self.theme.paragraph, first_line=0))])

    def quotation(self) -> list[Node]:
        inset = 2 * self.body.size
        font = self.pick(self.body.scaled(0.9), self.italic, self.body)
        quote = self.line(self.prose.sentences(1, 3), font, left=inset, right=self.pick(0, inset))
        return self.set_apart([quote])

    def code(self) -> list[Node]:
        fill = self.theme.tint if self.theme.table_rules in ("grid", "stripes") else None
        listing = self.line(
            self.prose.listing(), self.theme.mono, "code", left=self.theme.list_indent, fill=fill
        )
        return self.set_apart([listing])

    def fields(self) -> list[Node]:
        """Labels with their values."""
        font, tabbed = self.pick(self.body.bold, self.body.bold, self.body), self.chance(0.5)
        nodes: list[Node] = []
        for _ in self.times(2, 5):
            name = self.prose.fill("{field}") if self.prose.language == "en" else self.prose.label()[:18]
            label, value = Run(f"{capitalize(name)}: ", font), self.line(self.prose.fill("{value}"), after=2)
            nodes.append(
                hung(value, label, 11 * font.size)
                if tabbed and self.width > 25 * font.size
                else replace(value, runs=[label, *value.runs])
            )
        return self.set_apart(nodes)

    def set_apart(self, nodes: Sequence[Node]) -> list[Node]:
        """The nodes, with some space before the first and after the last."""
        space = max(self.theme.paragraph.after, self.body.size / 2)
        spaced = list(nodes)
        if isinstance(first := spaced[0], Text):
            spaced[0] = replace(first, layout=replace(first.layout, before=self.body.size / 3))
        if isinstance(last := spaced[-1], Text):
            spaced[-1] = replace(last, layout=replace(last.layout, after=space))
        return spaced


def hung(text: Text, marker: Run, least: float) -> Text:
    """The text, with a marker in a hanging indent that is at least so wide."""
    ems = sum(
        0.3 if char in " .()iI" else 0.6 if char.isdigit() or char.islower() else 0.8 for char in marker.text
    )
    hang = round(max(least, (ems + 0.5) * marker.font.size + len(marker.text) * marker.font.tracking), 1)
    return replace(
        text,
        marker=marker,
        hang=hang,
        layout=replace(text.layout, left=text.layout.left + hang, first_line=0),
    )
