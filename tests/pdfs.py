"""Builds PDFs for tests, operator by operator. Positions are in points from the top left; `y` is a baseline.

pdf = Pdf()
page = pdf.page()
y = page.heading(90, "Pumps")
page.prose(y, PROSE[0])
doc = pdf.load()
"""

import math
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

import pymupdf

import pincite

BLACK, WHITE, GREY, PALE = (0, 0, 0), (1, 1, 1), (0.5, 0.5, 0.5), (0.88, 0.92, 0.97)
NAVY, RED = (0.05, 0.2, 0.5), (0.7, 0.1, 0.1)

PROSE = [
    "Rain that falls on the northern hills drains into two reservoirs above the town. From there it flows "
    "by gravity to the treatment works, where screens remove leaves and branches before any chemical is "
    "added to the water.",
    "Fine silt is too light to sink on its own. Operators stir in a salt of iron, which gathers the "
    "particles into soft flakes that settle in wide basins over several hours and are scraped away at the "
    "end of every shift.",
    "Beds of sand and crushed coal catch whatever the basins let through. Each bed is washed from below "
    "once a day, and the dirty wash water returns to the head of the works so that very little of it goes "
    "to waste.",
    "Chlorine is dosed at the outlet in an amount that depends on the season. A small residue stays in the "
    "pipes all the way to the kitchen tap, where it guards against germs that might enter through a "
    "cracked joint.",
    "Electric pumps lift the clean supply to a tower on the ridge during the night, when power is cheap. "
    "By morning the tank is full enough to carry every district through the breakfast peak without any "
    "loss of pressure.",
    "Most leaks never reach the surface of the road. Crews find them by listening at valves in the quiet "
    "hours, then drill a narrow hole to confirm the spot before they bring in a digger and close the lane "
    "to traffic.",
    "Samples are drawn each week from schools, clinics and homes chosen by lot. The laboratory tests them "
    "for metals and bacteria, and it publishes every result within ten working days whether the news is "
    "good or bad.",
    "During a long drought the council may ban hoses and close the public fountains. Such orders have been "
    "needed only twice in forty years, and on both occasions demand fell by a fifth within the first two "
    "weeks.",
    "Bills are based on meters that send a reading by radio once an hour. Households can see their own use "
    "on a simple chart, which often reveals a running toilet or a dripping tank long before any damage "
    "appears.",
]

# Fonts that every reader has are named by PyMuPDF's short names. These are embedded, for other characters.
EMBEDDED = {
    "serif": {"fontname": "tiro"},
    "arabic": {"script": pymupdf.mupdf.UCDN_SCRIPT_ARABIC},
    "hebrew": {"script": pymupdf.mupdf.UCDN_SCRIPT_HEBREW},
}
JAPANESE = {"japan": "UniJIS-UTF16-H", "japan-down": "UniJIS-UTF16-V"}


@cache
def _font(name):
    return pymupdf.Font(**EMBEDDED.get(name, {"fontname": name}))


@cache
def width_of(text, font="helv", size=10):
    return len(text) * size if font in JAPANESE else _font(font).text_length(text, size)


def wrap(text, width, font="helv", size=10):
    lines = []
    for word in text.split():
        if lines and width_of(lines[-1], font, size) + width_of(f" {word}", font, size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def texts(doc, *types):
    """The text of each element, or of those of the given types, in order."""
    return [element.text for element in doc.elements if not types or element.type in types]


def only(doc, type):
    found = [element for element in doc.elements if element.type == type]
    assert len(found) == 1, [(element.type, element.text[:40]) for element in doc.elements]
    return found[0]


def outline(doc):
    return [(element.level, element.text) for element in doc.elements if element.type == "heading"]


def _numbers(*values):
    return " ".join(f"{value:.3f}" for value in values)


@dataclass(eq=False)
class Tag:
    role: str
    entries: str = ""
    kids: list = field(default_factory=list)  # tags, and (page index, marked content id)


class Page:
    def __init__(self, pdf, width, height):
        self.pdf, self.width, self.height = pdf, width, height
        self.operations = []  # (y, operators)
        self.marked = []  # the tag that owns each marked content id
        self.entries = {}  # further keys of the page's dictionary

    def raw(self, operators, y=0):
        if self.pdf.open_tags[1:]:
            tag = self.pdf.open_tags[-1]
            operators = f"/{tag.role} <</MCID {len(self.marked)}>> BDC {operators} EMC"
            tag.kids.append((self.pdf.pages.index(self), len(self.marked)))
            self.marked.append(tag)
        self.operations.append((y, operators))

    @contextmanager
    def between(self, opening, closing):
        self.raw(opening)
        yield
        self.raw(closing)

    def print_row_by_row(self):
        """Reorder the content so that it runs across the columns, and gives no hint of the reading order."""
        self.operations.sort(key=lambda operation: operation[0])

    def text(self, x, y, text, font="helv", size=10, color=BLACK, align=0, angle=0, state="", shown=None):
        """Return where it ends. `align` is 0.5 to centre on `x`, 1 to end there. `shown` replaces `Tj`."""
        left = x - align * width_of(text, font, size)
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        matrix = _numbers(cos, sin, -sin, cos, left, self.height - y)
        show = shown or f"<{self.pdf.encode(text, font)}> Tj"
        self.pdf.fonts.setdefault(font, {})
        self.raw(f"q {_numbers(*color)} rg BT /{font} {size} Tf {state} {matrix} Tm {show} ET Q", y)
        return left + width_of(text, font, size)

    def runs(self, y, *runs, x=72):
        """Pieces of one line, end to end: each a text, or a text and its style. `rise` lifts it."""
        for run in runs:
            text, style = (run, {}) if isinstance(run, str) else (run[0], dict(run[1]))
            x = self.text(x, y - style.pop("rise", 0), text, **style)
        return x

    def lines(self, y, lines, x=72, **style):
        """Return the baseline for the next paragraph, as `prose`, `heading` and `table` do."""
        leading = 1.3 * style.get("size", 10)
        for index, line in enumerate(lines):
            self.text(x, y + index * leading, line, **style)
        return y + len(lines) * leading + 8

    def prose(self, y, *paragraphs, x=72, width=468, gap=0, **style):
        for paragraph in paragraphs:
            lines = wrap(paragraph, width, style.get("font", "helv"), style.get("size", 10))
            y = self.lines(y, lines, x, **style) + gap
        return y

    def heading(self, y, text, size=14, font="hebo", x=72, **style):
        self.text(x, y + size, text, font, size, **style)
        return y + size + 18

    def rule(self, x0, y0, x1, y1):
        self.raw(f"q 0.5 w {_numbers(x0, self.height - y0)} m {_numbers(x1, self.height - y1)} l S Q")

    def box(self, x0, y0, x1, y1, fill=None):
        paint = f"{_numbers(*fill)} rg" if fill else "0.5 w"
        self.raw(f"q {paint} {_numbers(x0, self.height - y1, x1 - x0, y1 - y0)} re {'f' if fill else 'S'} Q")

    def picture(self, x0, y0, x1, y1, shade=200):
        """A photograph's stand-in, whose samples are a little above `shade`."""
        samples = bytes(shade + index * 7 % 40 for index in range(16 * 16 * 3)).hex()
        place = _numbers(x1 - x0, 0, 0, y1 - y0, x0, self.height - y1)
        self.raw(f"q {place} cm BI /W 16 /H 16 /BPC 8 /CS /RGB /F /AHx ID {samples}> EI Q", y0)

    def table(self, y, rows, edges=(72, 220, 320, 420, 540), rules="hv", header_font="hebo"):
        """`rules` has h for horizontal rules, v for vertical, b for shaded bands and t for three rules only.

        A line break in a cell wraps it. Rows start at `y`.
        """
        tops = [y]
        for index, row in enumerate(rows):
            tops.append(tops[-1] + 6 + 12 * max(cell.count("\n") + 1 for cell in row))
            if "b" in rules and index % 2 == 0:
                self.box(edges[0], tops[-2], edges[-1], tops[-1], PALE)
            for left, cell in zip(edges, row, strict=False):
                for number, line in enumerate(cell.splitlines()):
                    self.text(left + 5, tops[-2] + 12.5 + 12 * number, line, "helv" if index else header_font)
        for top in tops if "h" in rules else [*tops[:2], tops[-1]] if "t" in rules else []:
            self.rule(edges[0], top, edges[-1], top)
        for edge in edges if "v" in rules else []:
            self.rule(edge, y, edge, tops[-1])
        return tops[-1] + 28


class Pdf:
    def __init__(self):
        self.pages = []
        self.fonts = {}  # for an embedded font, each glyph's text as UTF-16 in hex; None leaves the map out
        self.bookmarks = []  # [level, title, page number]
        self.catalog = {}
        self.resources = ""
        self.open_tags = [Tag("Document")]
        self.file = pymupdf.open()

    def page(self, width=612, height=792):
        self.pages.append(Page(self, width, height))
        return self.pages[-1]

    @contextmanager
    def tag(self, role, entries=""):
        """What is drawn inside belongs to a new element of the structure tree."""
        self.open_tags[-1].kids.append(Tag(role, entries))
        self.open_tags.append(self.open_tags[-1].kids[-1])
        yield
        self.open_tags.pop()

    def encode(self, text, font):
        if font not in EMBEDDED:
            return text.encode("utf-16-be" if font in JAPANESE else "cp1252").hex()
        glyphs = [f"{_font(font).has_glyph(ord(character)):04x}" for character in text]
        for glyph, character in zip(glyphs, text, strict=True):
            self.fonts.setdefault(font, {}).setdefault(glyph, character.encode("utf-16-be").hex())
        return "".join(glyphs)

    def add(self, source, stream=None):
        """Add an object, and return a reference to it."""
        xref = self.file.get_new_xref()
        self.file.update_object(xref, source)
        if stream is not None:
            self.file.update_stream(xref, stream.encode("latin-1"))
        return f"{xref} 0 R"

    def to_bytes(self):
        if not self.file.page_count:
            self._write()
        return self.file.tobytes()

    def load(self, **options):
        return pincite.load(self.to_bytes(), **options)

    def _write(self):
        xrefs = [self.file.new_page(width=page.width, height=page.height).xref for page in self.pages]
        fonts = " ".join(f"/{name} {self._add_font(name)}" for name in self.fonts)
        resources = self.add(f"<</Font <<{fonts}>> {self.resources}>>")
        for index, (page, xref) in enumerate(zip(self.pages, xrefs, strict=True)):
            contents = self.add("<<>>", "\n".join(operators for _, operators in page.operations))
            entries = {"Contents": contents, "Resources": resources, "StructParents": index} | page.entries
            for key, value in entries.items():
                self.file.xref_set_key(xref, key, str(value))
        if self.open_tags[0].kids:
            self.catalog |= {"StructTreeRoot": self._add_tree(xrefs), "MarkInfo": "<</Marked true>>"}
        for key, value in self.catalog.items():
            self.file.xref_set_key(self.file.pdf_catalog(), key, value)
        if self.bookmarks:
            self.file.set_toc(self.bookmarks)

    def _add_font(self, name):
        if name in JAPANESE:
            return self.add(
                f"<</Type/Font /Subtype/Type0 /BaseFont/Gothic /Encoding/{JAPANESE[name]} /DescendantFonts["
                "<</Type/Font /Subtype/CIDFontType0 /BaseFont/Gothic /FontDescriptor<</Flags 4>>"
                "/CIDSystemInfo<</Registry(Adobe) /Ordering(Japan1) /Supplement 6>>>>]>>"
            )
        if name not in EMBEDDED:
            base = pymupdf.Base14_fontdict[name]
            return self.add(f"<</Type/Font /Subtype/Type1 /BaseFont/{base} /Encoding/WinAnsiEncoding>>")
        xref = self.file[0].insert_font(name, fontbuffer=_font(name).buffer)
        unicode_map = "null"
        if self.fonts[name] is not None:
            pairs = [f"<{glyph}> <{text}>" for glyph, text in self.fonts[name].items()]
            unicode_map = self.add(
                "<<>>",
                "begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange "
                f"{len(pairs)} beginbfchar {' '.join(pairs)} endbfchar endcmap",
            )
        self.file.xref_set_key(xref, "ToUnicode", unicode_map)
        return f"{xref} 0 R"

    def _add_tree(self, page_xrefs):
        references = {}

        def add_tag(tag, parent):
            references[tag] = reference = self.add("<<>>")
            kids = " ".join(
                add_tag(kid, reference)
                if isinstance(kid, Tag)
                else f"<</Type/MCR /Pg {page_xrefs[kid[0]]} 0 R /MCID {kid[1]}>>"
                for kid in tag.kids
            )
            source = f"<</Type/StructElem /S/{tag.role} /P {parent} /K[{kids}] {tag.entries}>>"
            self.file.update_object(int(reference.split()[0]), source)
            return reference

        root = self.add("<<>>")
        top = add_tag(self.open_tags[0], root)
        owners = (" ".join(references[tag] for tag in page.marked) for page in self.pages)
        parents = " ".join(f"{index} [{tags}]" for index, tags in enumerate(owners))
        roles = "/RoleMap<</Chapter/H1 /BodyText/P>>"
        source = f"<</Type/StructTreeRoot /K {top} /ParentTree<</Nums[{parents}]>> {roles}>>"
        self.file.update_object(int(root.split()[0]), source)
        return root


def page_with_gap(height=40):
    """A PDF of one page of prose, its page, and the baseline at which `height` points are left free."""
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(90, *PROSE[:2])
    page.prose(y + height, *PROSE[2:4])
    return pdf, page, y
