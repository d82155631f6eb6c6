"""Sets documents with pdfLaTeX, in TeX's own fonts."""

import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from training.corpus.generated.fonts import FAMILIES
from training.corpus.generated.model import (
    PAGE_NUMBER,
    REGULAR,
    Cell,
    Document,
    Font,
    Grid,
    Node,
    Picture,
    Run,
    Text,
)

PREAMBLE = r"""\documentclass[twoside]{article}
\usepackage[T1]{fontenc}\usepackage{lmodern,amssymb,multicol,fancyhdr,colortbl,color}
\DeclareUnicodeCharacter{25AA}{$\blacksquare$}\DeclareUnicodeCharacter{25CF}{$\bullet$}
\DeclareUnicodeCharacter{2713}{$\checkmark$}\DeclareUnicodeCharacter{25BA}{$\triangleright$}
\DeclareUnicodeCharacter{20AC}{{\fontfamily{lmr}\selectfont\texteuro}}
\parindent0pt\parskip0pt\raggedbottom\raggedcolumns\sloppy\pagestyle{fancy}
\makeatletter\long\def\@makefntext#1{#1}\makeatother\def\thefootnote{}
"""
ALIGNMENTS = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft", "justify": ""}
ESCAPES = str.maketrans(
    {"\\": r"\textbackslash{}", "~": r"\~{}", "^": r"\^{}", "\n": r"\\{}", "\xa0": r"\ "}
    | {char: "\\" + char for char in "#$%&_{}"}
)


def render(documents: Iterable[Document]) -> Iterator[bytes | None]:
    for document in documents:
        with TemporaryDirectory() as folder:
            Path(folder, "job.tex").write_text(_source(document), encoding="utf-8")
            command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "-no-shell-escape", "job"]
            failed = subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode
            yield None if failed else Path(folder, "job.pdf").read_bytes()


def _source(document: Document) -> str:
    page = document.page
    lines = [
        PREAMBLE,
        "" if page.footnote_rule else r"\def\footnoterule{}",
        rf"\usepackage[papersize={{{page.width}bp,{page.height}bp}},hmargin={page.margin_x}bp,"
        rf"vmargin={page.margin_y}bp,headheight=14bp,headsep=12bp,footskip=24bp]{{geometry}}",
        rf"\columnsep{page.gutter}bp\begin{{document}}\setcounter{{page}}{{{page.first_number}}}",
        rf"\headwidth\textwidth\pagecolor{_color(page.background)}",
    ]
    for part in document.parts:
        rule = 0.4 if page.header_rule and any(part.odd_header) else 0
        lines.append(rf"\fancyhf{{}}\def\headrulewidth{{{rule}pt}}")
        for edge, side, slots in (
            ("head", "O", part.odd_header),
            ("head", "E", part.even_header),
            ("foot", "O", part.odd_footer),
            ("foot", "E", part.even_footer),
        ):
            for place, slot in zip("LCR", slots, strict=True):
                content = _run(Run(slot, page.furniture_font)).replace(_escape(PAGE_NUMBER), r"\thepage{}")
                if part.running_head:
                    content = content.replace(_escape(part.running_head), r"\leftmark{}")
                lines.append(rf"\fancy{edge}[{place}{side}]{{{content}}}")
        lines.append(rf"\markboth{{{_escape(part.running_head)}}}{{}}")
        if part.bare_first_page:
            lines.append(r"\thispagestyle{plain}")
        body = _nodes(part.body)
        if part.columns > 1:
            body = rf"\begin{{multicols}}{{{part.columns}}}{body}\end{{multicols}}"
        lines += [r"\null\vskip-\baselineskip", _nodes(part.banner), body, r"\clearpage"]
    return "\n".join([*lines, r"\end{document}"])


def _nodes(nodes: Sequence[Node]) -> str:
    return "%\n".join(map(_node, nodes))


def _node(node: Node) -> str:
    if isinstance(node, Picture):
        return _picture(node)
    return _grid(node) if isinstance(node, Grid) else _text(node)


def _picture(picture: Picture) -> str:
    top = picture.height
    shapes = [
        rf"\put({x:.1f},{top - y - h:.1f}){{\color{_color(color)}\rule{{{w:.1f}bp}}{{{h:.1f}bp}}}}"
        for x, y, w, h, color in picture.rects
    ] + [rf"\put({x:.1f},{top - y:.1f}){{{_run(run)}}}" for x, y, run in picture.labels]
    size = f"({picture.width:.1f},{top:.1f})"
    drawing = rf"\begin{{picture}}{size}{''.join(shapes)}\end{{picture}}"
    return rf"\medskip{{\unitlength1bp\noindent{drawing}\par}}\medskip"


def _grid(grid: Grid) -> str:
    def cell_source(cell: Cell, width: float) -> str:
        left, right = ("|" if side in cell.borders else "" for side in ("left", "right"))
        fill = rf"\cellcolor{_color(cell.fill)}" if cell.fill else ""
        padding = rf"\kern{grid.padding / 2}bp "
        inner = max(width - 2 * grid.padding - 1, 0)
        content = rf"\hbox to\hsize{{}}\nointerlineskip{padding}{_nodes(cell.nodes)}{padding}"
        box = rf"\parbox[t]{{{inner:.1f}bp}}{{{content}}}"
        return rf"\multicolumn{{1}}{{{left}l{right}}}{{{fill}{box}}}"

    def rules(row: Sequence[Cell], side: str) -> str:
        return "".join(rf"\cline{{{at}-{at}}}" for at, cell in enumerate(row, 1) if side in cell.borders)

    rows = "".join(
        rules(row, "top") + "&".join(map(cell_source, row, grid.widths)) + r"\\" + rules(row, "bottom")
        for row in grid.rows
    )
    space = rf"\addvspace{{{grid.space:.1f}bp}}"
    return (
        rf"{space}{{\tabcolsep{grid.padding}bp\def\arraystretch{{0}}\noindent"
        rf"\begin{{tabular}}[t]{{{'l' * len(grid.widths)}}}{rows}\end{{tabular}}\par}}{space}"
    )


def _text(text: Text) -> str:
    layout = text.layout
    content = "".join(map(_run, text.runs_with_note_mark))
    if text.math:
        content = rf"\color{_color(text.runs[0].font.color)}$\displaystyle {text.math.latex}$"
    if text.marker:
        content = rf"\makebox[{text.hang:.1f}bp][l]{{{_run(text.marker)}}}{content}"
    if text.running_head:
        content += rf"\markboth{{{_escape(text.running_head)}}}{{}}"
    if text.tail:
        content += (r"\dotfill" if text.leader else r"\hfill") + _run(text.tail)
    if text.footnote:
        content += rf"\footnotetext{{\parbox[t]{{\hsize}}{{{_text(text.footnote)}}}}}"
    source = (
        rf"{{\fontsize{{{text.size}bp}}{{{text.size * layout.leading:.1f}bp}}\selectfont"
        rf"{ALIGNMENTS[layout.align]}\advance\leftskip{layout.left:.1f}bp\advance\rightskip{layout.right:.1f}bp"
        rf"\noindent\strut\kern{layout.first_line - text.hang:.1f}bp{content}\strut\par}}"
    )
    if layout.fill:
        source = rf"\noindent\colorbox{_color(layout.fill)}{{\parbox{{\dimexpr\hsize-6pt}}{{{source}}}}}\par"
    if layout.rule_below:
        source += r"\nobreak\kern2bp\hrule"
    keep = r"\nobreak" if layout.keep_with_next else ""
    return rf"\addvspace{{{layout.before:.1f}bp}}{source}{keep}\vskip{layout.after:.1f}bp\relax "


def _run(run: Run) -> str:
    content = _escape(run.text)
    if run.font.underline:
        words = map(_escape, re.findall(r"\S+ ?| ", run.text))
        content = r"\allowbreak".join(rf"\underline{{\smash{{{word}}}}}" for word in words)
    if run.font.script:
        content = rf"\text{run.font.script}script{{{content}}}"
    return f"{{{_font(run.font)}{content}}}"


def _font(font: Font) -> str:
    series = "b" if font.weight > REGULAR else "m"
    shape = "sc" if font.small_caps else "it" if font.italic else "n"
    return (
        rf"\fontsize{{{font.size}bp}}{{\baselineskip}}"
        rf"\usefont{{T1}}{{{FAMILIES[font.family].tex}}}{{{series}}}{{{shape}}}"
        rf"\color{_color(font.color)}{{}}"
    )


def _color(color: str) -> str:
    return "[RGB]{" + ",".join(map(str, bytes.fromhex(color[1:]))) + "}"


def _escape(text: str) -> str:
    return text.translate(ESCAPES)
