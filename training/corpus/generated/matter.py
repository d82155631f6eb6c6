"""What surrounds the body: covers, title blocks, contents, references, running headers and footers."""

from dataclasses import replace

from training.corpus.generated import displays, panels
from training.corpus.generated.model import EMPTY, PAGE_NUMBER, Node, Part, Run, Slots, Text
from training.corpus.generated.writer import Writer, hung

WIDE_SPACE = "\xa0" * 5


def title_block(writer: Writer, title: str, drop: float = 0, details: int = 3) -> list[Node]:
    """The title among lines that are no headings: a subtitle, authors, a date. `drop` is the space above."""
    top, prose = writer.theme.headings[0], writer.prose
    align = writer.pick("center", "center", "left", top.layout.align) if writer.chance(0.95) else "right"
    size = round(top.font.size * (writer.rng.uniform(1.3, 2) if drop else writer.rng.uniform(1.1, 1.6)))
    font = replace(
        writer.pick(writer.theme.display, writer.theme.display.bold, writer.theme.display.bold),
        size=min(size, 40),
    )
    gap = writer.body.size * (writer.rng.uniform(1, 3) if drop else 0.7)

    def detail(text: str) -> Text:
        strong = replace(writer.body, weight=font.weight)
        plain = writer.pick(writer.body, writer.body, strong, writer.italic, writer.theme.display)
        scale = writer.pick(1, 1.2, 1.4, 1.6) if drop else writer.pick(1, 1, 1.15)
        return writer.line(text, plain.scaled(scale), align=align, after=gap)

    above = [detail(prose.fill(writer.pick("{company}", "{stamp}")))] if drop or writer.chance(0.2) else []
    lines = [
        prose.title(),
        prose.fill(writer.pick("{person}", "{person} and {person}", "{company}")),
        *(prose.fill("{imprint}") for _ in range(2)),
    ]
    kept = sorted(writer.rng.sample(range(len(lines)), writer.rng.randint(min(1, details), details)))
    heading = writer.line(
        title.upper() if top.caps else title, font, "title", align=align, before=drop / 2, after=gap + 4
    )
    return [*(writer.blank(drop / 2) if drop else []), *above, heading, *(detail(lines[at]) for at in kept)]


def cover(writer: Writer, title: str) -> Part:
    picture = displays.photo(writer) if writer.chance(0.25) else []
    return Part(
        body=[
            *title_block(writer, title, writer.theme.page.height * writer.rng.uniform(0.05, 0.3), 4),
            *picture,
        ]
    )


def copyright_page(writer: Writer) -> Part:
    font, align = writer.body.scaled(0.85), writer.pick("left", "left", "center")
    texts = [
        writer.pick(
            writer.prose.fill("{imprint}"), writer.prose.fill("{address}"), writer.prose.sentences(1, 3)
        )
        for _ in writer.times(4, 8)
    ]
    dedication = writer.line(writer.prose.fill("For {person}"), writer.italic, align="center", after=90)
    return Part(
        body=[
            dedication,
            *(writer.line(text, writer.pick(font, font, font.bold), align=align, after=9) for text in texts),
        ]
    )


def authors(writer: Writer) -> list[Node]:
    name_font = writer.pick(writer.body, writer.body.bold).scaled(writer.pick(1, 1.1, 1.2))

    def author(inner: Writer) -> list[Node]:
        return [
            inner.line(inner.prose.fill("{person}"), name_font, align="center", after=1),
            inner.line(
                inner.prose.fill("University of {place}\n{place}"), inner.body.scaled(0.9), align="center"
            ),
        ]

    return panels.beside(writer, [author] * writer.rng.randint(1, 3))


def contents(writer: Writer, with_authors: bool = False) -> list[Node]:
    """A table of contents of the headings so far, and of some beyond the pages that are kept."""
    for _ in writer.times(0, 4):
        for level in (1, *(2 for _ in writer.times(0, 4))):
            writer.heading(level)
    size, depth, leader = writer.body.size, writer.pick(2, 2, 3), writer.chance(0.6)
    top_font = writer.pick(
        writer.body, writer.body.bold, writer.body.bold, writer.theme.display.bold.scaled(1.15)
    )
    page, bare_top = 1, writer.chance(0.5)
    nodes: list[Node] = []
    for level, number, title in writer.outline:
        if level > depth:
            continue
        page += writer.pick(0, 0, 1, 2, 5)
        font, is_top = (top_font, True) if level == 1 else (writer.body, False)
        entry = writer.line(
            title,
            font,
            "contents",
            left=(level - 1) * 1.4 * size,
            before=size * 0.7 if is_top else 0,
            after=2,
        )
        entry = replace(entry, tail=Run(str(page), font), leader=leader and not (is_top and bare_top))
        nodes.append(hung(entry, Run(number, font), 1.6 * size) if number else entry)
        if with_authors and is_top:
            nodes.append(
                writer.line(
                    writer.prose.fill("{person}"), writer.italic, "contents", left=1.6 * size, after=2
                )
            )
    return [*writer.heading(1, writer.prose.words.contents, numbered=False), *nodes]


def references(writer: Writer) -> list[Node]:
    font, numbered = writer.body.scaled(writer.pick(0.85, 0.9, 1)), writer.chance(0.55)
    nodes = writer.heading(1, writer.prose.words.references, numbered=False)
    for index in writer.times(4, 14):
        entry = writer.line(writer.reference(), font, "list_item", after=writer.theme.list_gap)
        hanging = replace(
            entry, layout=replace(entry.layout, left=1.5 * font.size, first_line=-1.5 * font.size)
        )
        nodes.append(hung(entry, Run(f"[{index + 1}]", font), 2.4 * font.size) if numbered else hanging)
    return nodes


def index(writer: Writer) -> Part:
    inner = writer.within(writer.theme.page.column_width(2))
    terms = sorted({writer.prose.label() for _ in range(50)})
    entries = [inner.line(term + writer.prose.fill(", {small}, {small}"), after=0) for term in terms]
    return Part(writer.heading(1, "Index", numbered=False), entries, columns=2)


class Furniture:
    """One document's running headers and footers. They may name the section, and mirror on even pages."""

    def __init__(self, writer: Writer, title: str, header: Slots | None = None) -> None:
        words, pick, page = writer.prose.words, writer.pick, PAGE_NUMBER
        number = pick(page, page, page, f"{words.page} {page}", f"- {page} -", f"{words.page} {page} / 24")
        stamp, name = writer.prose.fill("{stamp}"), pick("{section}", "{section}", "{title}")
        layouts: tuple[tuple[Slots, Slots], ...] = (
            (EMPTY, EMPTY),
            (EMPTY, ("", number, "")),
            (EMPTY, (stamp, "", number)),
            (EMPTY, ("", "", f"{name}  |  {page}")),
            ((name, "", page), EMPTY),
            (("", name, page), EMPTY),
            (("", "", f"{name}{WIDE_SPACE}{page}"), EMPTY),
            (("", name, ""), ("", number, "")),
            (("", "", name), (stamp, "", number)),
            (("{title}", "", "{section}"), (stamp, number, "")),
        )
        self.header, self.footer = pick(*layouts)
        self.header = header or self.header
        self.follows_sections = not header and writer.chance(0.5)
        self.title, self.mirrored, self.caps = title, not header and writer.chance(0.4), writer.chance(0.25)
        self.most_letters = int(writer.theme.page.text_width / writer.theme.page.furniture_font.size / 1.6)

    def on(self, part: Part, section: str, folio: str = PAGE_NUMBER) -> Part:
        """The part with its headers and footers. Front matter gives a roman `folio` for its page number."""

        def fill(slots: Slots, section: str) -> Slots:
            left, center, right = (
                slot.format(title=self._cut(self.title), section=self._cut(section), page=folio)
                for slot in slots
            )
            return left, center, right

        def even(slots: Slots) -> Slots:
            return fill(slots[::-1], self.title) if self.mirrored else fill(slots, section)

        if self.follows_sections:
            body = [self._marked(node) for node in part.body]
            part = replace(part, body=body, running_head=self._cut(section))
        header, footer = fill(self.header, section), fill(self.footer, section)
        return replace(
            part,
            odd_header=header,
            even_header=even(self.header),
            odd_footer=footer,
            even_footer=even(self.footer),
        )

    def _marked(self, node: Node) -> Node:
        if isinstance(node, Text) and node.role == "heading" and node.level in (1, 2):
            number = f"{node.marker.text} " if node.marker else ""
            return replace(node, running_head=self._cut(number + node.runs[0].text))
        return node

    def _cut(self, text: str) -> str:
        cut = text if len(text) <= self.most_letters else text[: self.most_letters].rsplit(" ", 1)[0]
        return cut.upper() if self.caps else cut
