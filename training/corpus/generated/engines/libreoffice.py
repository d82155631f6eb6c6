"""Sets documents as flat OpenDocument text, converted by LibreOffice in batches."""

import subprocess
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from more_itertools import chunked

from training.corpus.generated.engines.svg import to_svg
from training.corpus.generated.model import PAGE_NUMBER, Document, Grid, Node, Picture, Run, Slots, Text

BATCH = 40
NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        "office": "office",
        "style": "style",
        "text": "text",
        "table": "table",
        "draw": "drawing",
        "fo": "xsl-fo-compatible",
        "svg": "svg-compatible",
    }.items()
)
HAIRLINE = '<style:text-properties fo:font-size="1pt" style:font-size-asian="1pt"/>'


def render(documents: Iterable[Document]) -> Iterator[bytes | None]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        profile = f"-env:UserInstallation={folder.as_uri()}/profile"
        for batch in chunked(enumerate(documents), BATCH):
            paths = [folder / f"{index}.fodt" for index, _ in batch]
            for path, (_, document) in zip(paths, batch, strict=True):
                path.write_text(_Source(document).xml(), encoding="utf-8")
            command = ["soffice", profile, "--headless", "--convert-to", "pdf", *map(str, paths)]
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
            for pdf in (path.with_suffix(".pdf") for path in paths):
                yield pdf.read_bytes() if pdf.exists() else None


class _Source:
    """Writes one document, collecting the named styles that OpenDocument wants ahead of the text."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.styles: dict[str, str] = {}
        self.ids = count()

    def xml(self) -> str:
        page = self.document.page
        masters, body = [], []
        for index, part in enumerate(self.document.parts):
            masters.append(
                f'<style:master-page style:name="part{index}" style:page-layout-name="page">'
                + self.furniture("header", part.odd_header)
                + self.furniture("header-left", part.even_header)
                + self.furniture("footer", part.odd_footer)
                + self.furniture("footer-left", part.even_footer)
                + "</style:master-page>"
            )
            number = page.first_number if index == 0 else "auto"
            properties = f'<style:paragraph-properties style:page-number="{number}"/>{HAIRLINE}'
            opener = self.style("paragraph", properties, f'style:master-page-name="part{index}"')
            flow = self.nodes(part.body)
            if part.columns > 1:
                columns = f'<style:columns fo:column-count="{part.columns}" fo:column-gap="{page.gutter}pt"/>'
                style = self.style(
                    "section", f"<style:section-properties>{columns}</style:section-properties>"
                )
                flow = (
                    f'<text:section text:name="part{index}" text:style-name="{style}">{flow}</text:section>'
                )
            body.append(f'<text:p text:style-name="{opener}"/>{self.nodes(part.banner)}{flow}')
        styles = "".join(f'<style:style style:name="{name}" {rest}' for rest, name in self.styles.items())
        return (
            f'<?xml version="1.0" encoding="UTF-8"?><office:document {NAMESPACES} office:version="1.3" '
            'office:mimetype="application/vnd.oasis.opendocument.text"><office:styles/>'
            f"<office:automatic-styles>{styles}{self.page_layout()}</office:automatic-styles>"
            f"<office:master-styles>{''.join(masters)}</office:master-styles>"
            f"<office:body><office:text>{''.join(body)}</office:text></office:body></office:document>"
        )

    def style(self, family: str, properties: str, attributes: str = "") -> str:
        definition = f'style:family="{family}" {attributes}>{properties}</style:style>'
        return self.styles.setdefault(definition, f"s{len(self.styles)}")

    def page_layout(self) -> str:
        page = self.document.page
        edges = "".join(
            f'<style:{edge}-style><style:header-footer-properties svg:height="28pt" '
            f'fo:margin-{inner}="12pt"/></style:{edge}-style>'
            for edge, inner in (("header", "bottom"), ("footer", "top"))
        )
        return (
            '<style:page-layout style:name="page"><style:page-layout-properties '
            f'fo:page-width="{page.width}pt" fo:page-height="{page.height}pt" '
            f'fo:margin-left="{page.margin_x}pt" '
            f'fo:margin-right="{page.margin_x}pt" fo:margin-top="{page.margin_y - 28}pt" '
            f'fo:margin-bottom="{page.margin_y - 28}pt" fo:background-color="{page.background}"/>'
            f"{edges}</style:page-layout>"
        )

    def furniture(self, tag: str, slots: Slots) -> str:
        page = self.document.page
        stops = (
            f'<style:tab-stops><style:tab-stop style:position="{page.text_width / 2}pt" style:type="center"/>'
            f'<style:tab-stop style:position="{page.text_width}pt" style:type="right"/></style:tab-stops>'
        )
        style = self.style("paragraph", f"<style:paragraph-properties>{stops}</style:paragraph-properties>")
        content = "<text:tab/>".join(self.run(Run(slot, page.furniture_font)) for slot in slots)
        content = content.replace(PAGE_NUMBER, '<text:page-number text:select-page="current"/>')
        return f'<style:{tag}><text:p text:style-name="{style}">{content}</text:p></style:{tag}>'

    def nodes(self, nodes: Sequence[Node]) -> str:
        return "".join(map(self.node, nodes))

    def node(self, node: Node) -> str:
        if isinstance(node, Picture):
            return (
                f'<text:p><draw:frame text:anchor-type="as-char" svg:width="{node.width}pt" '
                f'svg:height="{node.height}pt"><draw:image><office:binary-data>'
                f"{b64encode(to_svg(node).encode()).decode()}"
                "</office:binary-data></draw:image></draw:frame></text:p>"
            )
        return self.grid(node) if isinstance(node, Grid) else self.text(node)

    def grid(self, grid: Grid) -> str:
        inner = []
        for width in grid.widths:
            style = self.style(
                "table-column", f'<style:table-column-properties style:column-width="{width}pt"/>'
            )
            inner.append(f'<table:table-column table:style-name="{style}"/>')
        unbroken = self.style("table-row", '<style:table-row-properties fo:keep-together="always"/>')
        for row in grid.rows:
            inner.append(f'<table:table-row table:style-name="{unbroken}">')
            for cell in row:
                borders = " ".join(f'fo:border-{side}="0.5pt solid #000000"' for side in cell.borders)
                style = self.style(
                    "table-cell",
                    f'<style:table-cell-properties fo:padding="{grid.padding}pt" {borders} '
                    f'fo:background-color="{cell.fill or "transparent"}"/>',
                )
                content = self.nodes(cell.nodes)
                inner.append(f'<table:table-cell table:style-name="{style}">{content}</table:table-cell>')
            inner.append("</table:table-row>")
        style = self.style(
            "table",
            f'<style:table-properties style:width="{sum(grid.widths)}pt" table:align="left" '
            f'fo:margin-top="{grid.space}pt" fo:margin-bottom="{grid.space}pt"/>',
        )
        return f'<table:table table:style-name="{style}">{"".join(inner)}</table:table>'

    def text(self, text: Text) -> str:
        layout = text.layout
        content = "".join(map(self.run, text.runs))
        stops = ""
        if text.marker:
            content = f"{self.run(text.marker)}<text:tab/>{content}"
        if text.tail:
            leader = 'style:leader-style="dotted" style:leader-text="."' if text.leader else ""
            # A stop past the right edge is moved to it.
            position = self.document.page.text_width - layout.left
            stops = f'<style:tab-stop style:position="{position}pt" style:type="right" {leader}/>'
            content += f"<text:tab/>{self.run(text.tail)}"
        if text.footnote and text.footnote.marker:
            mark = text.footnote.marker.text
            note = replace(text.footnote, marker=None, hang=0, layout=replace(text.footnote.layout, left=0))
            content += (
                f'<text:note text:id="note{next(self.ids)}" text:note-class="footnote">'
                f'<text:note-citation text:label="{mark}">{mark}</text:note-citation>'
                f"<text:note-body>{self.text(note)}</text:note-body></text:note>"
            )
        rule = f'fo:border-bottom="0.7pt solid {layout.rule_below}"' if layout.rule_below else ""
        style = self.style(
            "paragraph",
            f'<style:paragraph-properties fo:text-align="{layout.align}" '
            f'fo:line-height="{text.size * layout.leading:.1f}pt" fo:margin-top="{layout.before}pt" '
            f'fo:margin-bottom="{layout.after}pt" fo:margin-left="{layout.left}pt" '
            f'fo:margin-right="{layout.right}pt" fo:text-indent="{layout.first_line - text.hang}pt" '
            f'fo:background-color="{layout.fill or "transparent"}" {rule} style:justify-single-word="false" '
            f'fo:keep-with-next="{"always" if layout.keep_with_next else "auto"}">'
            f"<style:tab-stops>{stops}</style:tab-stops></style:paragraph-properties>"
            f'<style:text-properties fo:font-size="{text.size}pt"/>',
        )
        return f'<text:p text:style-name="{style}">{content}</text:p>'

    def run(self, run: Run) -> str:
        font = run.font
        position = f"{font.script} 58%" if font.script else "0% 100%"
        style = self.style(
            "text",
            f'<style:text-properties fo:font-family="{font.family}" fo:font-size="{font.size}pt" '
            f'fo:color="{font.color}" fo:font-weight="{font.weight}" fo:letter-spacing="{font.tracking}pt" '
            f'fo:font-style="{"italic" if font.italic else "normal"}" '
            f'fo:font-variant="{"small-caps" if font.small_caps else "normal"}" '
            f'style:text-underline-style="{"solid" if font.underline else "none"}" '
            f'style:text-position="{position}"/>',
        )
        content = escape(run.text).replace("\n", "<text:line-break/>")
        return f'<text:span text:style-name="{style}">{content}</text:span>'
