"""Chooses the real PDFs of the corpus and saves each with the truth that it offers."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import pymupdf

from training.corpus import debian
from training.corpus.bookmarks import MAX_PAGES, read_bookmarks
from training.corpus.decks import print_deck, read_titles
from training.corpus.overlap import ScoredFiles
from training.corpus.tags import read_tags
from training.corpus.teacher import read_layout
from training.corpus.truth import Truth, save

UNKNOWN_LANGUAGE = "und"
# The teacher is slow, so it spends more of its time on office documents than on manuals.
TEACHER_PAGES_TAGGED = 16
TEACHER_PAGES = 6
DESIGNED_PAGES = 32
MIN_WORDS = 100  # fewer, and the PDF is a logo or a figure

NamedPdfs = Iterator[tuple[str, pymupdf.Document]]


@dataclass(frozen=True)
class RealSources:
    """Where the real PDFs come from and go to. Each `build_` method makes one source."""

    out: Path
    cache: Path
    tagged: list[Path]
    designed: list[Path]
    decks: list[Path]
    scored: ScoredFiles
    seed: int

    def build_bookmarks(self) -> None:
        for package, quota in debian.PDF_QUOTAS.items():
            marked = ((name, pdf, read_bookmarks(pdf)) for name, pdf in self._package_pdfs(package))
            for name, pdf, blocks in islice((found for found in marked if found[2]), quota):
                truth = Truth("bookmarks", "manual", UNKNOWN_LANGUAGE, False, blocks)
                save(self.out, name, _first_pages(pdf, MAX_PAGES), truth)

    def build_tagged(self) -> None:
        for name, pdf in self._tagged_pdfs():
            # Headers and footers are untagged, and authors leave many headings tagged as paragraphs.
            save(self.out, name, pdf, Truth("tagged", "report", UNKNOWN_LANGUAGE, False, read_tags(pdf)))

    def build_teacher(self) -> None:
        unmarked = (
            islice(((name, pdf) for name, pdf in self._package_pdfs(package) if not pdf.get_toc()), quota)
            for package, quota in debian.PDF_QUOTAS.items()
        )
        self._teach(self._tagged_pdfs(), TEACHER_PAGES_TAGGED)
        self._teach(chain(*unmarked), TEACHER_PAGES)

    def build_designed(self) -> None:
        pdfs = ((path.stem, pymupdf.open(path)) for path in self.designed)
        self._teach(self._unscored(pdfs), DESIGNED_PAGES, "designed")

    def build_decks(self) -> None:
        for path in self.decks:
            if not self.scored.overlaps(pdf := print_deck(path)):
                save(
                    self.out,
                    path.stem,
                    pdf,
                    Truth("decks", "slides", UNKNOWN_LANGUAGE, False, read_titles(path)),
                )

    def _teach(self, pdfs: NamedPdfs, pages: int, source: str = "teacher") -> None:
        for name, pdf in pdfs:
            part = _first_pages(pdf, pages)
            save(self.out, name, part, Truth(source, "other", UNKNOWN_LANGUAGE, True, read_layout(part)))

    def _package_pdfs(self, package: str) -> NamedPdfs:
        paths = debian.pdf_paths(package, self.cache)
        random.Random(self.seed).shuffle(paths)
        return self._usable(debian.open_pdfs(package, paths))

    def _tagged_pdfs(self) -> NamedPdfs:
        return self._usable((path.stem, pymupdf.open(path)) for path in self.tagged)

    def _usable(self, pdfs: NamedPdfs) -> NamedPdfs:
        for name, pdf in self._unscored(pdfs):
            words = sum(len(pdf[number].get_text().split()) for number in range(min(len(pdf), TEACHER_PAGES)))
            if words >= MIN_WORDS:
                yield name, pdf

    def _unscored(self, pdfs: NamedPdfs) -> NamedPdfs:
        return ((name, pdf) for name, pdf in pdfs if not self.scored.overlaps(pdf))


def _first_pages(pdf: pymupdf.Document, count: int) -> pymupdf.Document:
    part = pymupdf.open()
    part.insert_pdf(pdf, to_page=count - 1, links=False, annots=False)
    part.set_metadata(pdf.metadata or {})
    return part
