"""Makes the generated sources, one for each engine.

Only Typst and LaTeX set real formulas and change a running header within a chapter. Chromium and ReportLab
put footnotes at the end of a chapter. A document is dropped if over 3% of its blocks are not in its PDF.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from pathlib import Path
from typing import NamedTuple

import pymupdf

from training.corpus.generated.engines import chromium, latex, libreoffice, reportlab, typst
from training.corpus.generated.kinds import compose
from training.corpus.generated.model import Document
from training.corpus.generated.proof import printed_blocks
from training.corpus.generated.prose import CJK, Library
from training.corpus.truth import Truth, save

MAX_PAGES = 8


class Engine(NamedTuple):
    render: Callable[[Iterable[Document]], Iterator[bytes | None]]  # None for one that it cannot set
    documents: int  # more from the cheap engines
    lacks: Sequence[str] = ()  # languages


ENGINES = {
    "typst": Engine(typst.render, 1100),
    "chromium": Engine(chromium.render, 650),
    "reportlab": Engine(reportlab.render, 400, lacks=CJK),
    "latex": Engine(latex.render, 300, lacks=(*CJK, "ru")),
    "libreoffice": Engine(libreoffice.render, 250),
}


def build_generated(
    out: Path, source: str, libraries: Sequence[Library], seed: int, share: float = 1
) -> None:
    """Save a share of an engine's documents, less those that it fails to set whole."""
    engine = ENGINES[source]
    usable = [library for library in libraries if library.language not in engine.lacks]
    seeds = (f"{seed}-{source}-{index}" for index in range(round(engine.documents * share)))
    documents, to_render = tee(compose(each, usable) for each in seeds)
    for index, (data, document) in enumerate(zip(engine.render(to_render), documents, strict=True)):
        if data is None:
            continue
        pdf = pymupdf.open(stream=data)
        if blocks := printed_blocks(document, pdf, MAX_PAGES):
            if len(pdf) > MAX_PAGES:
                pdf.delete_pages(MAX_PAGES, len(pdf) - 1)
            truth = Truth(source, document.kind, document.language, True, blocks)
            save(out, f"{index:04}-{document.kind}", pdf, truth)
