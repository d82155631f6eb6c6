"""The Debian documentation packages that supply real PDFs and prose."""

import gzip
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pymupdf

# How many PDFs each may give, so that one house style does not outweigh the rest. TeX Live's manuals
# have many authors and designs. Only names with an even `zlib.crc32`: the others are kept for checking.
PDF_QUOTAS = {
    "debian-policy": 2,
    "docbook-xsl-doc-pdf": 1,
    "erlang-doc": 5,
    "groff": 9,
    "live-manual-pdf": 4,
    "texlive-humanities-doc": 45,
    "texlive-latex-recommended-doc": 55,
}
PROSE_PACKAGE = "installation-guide-armel"


def unpack(package: str, cache: Path) -> Path:
    """The folder that holds a package's files. It is downloaded once, and never installed."""
    folder = cache / package
    if not folder.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", package], cwd=cache, check=True)
        subprocess.run(["dpkg-deb", "-x", max(cache.glob(f"{package}_*.deb")), folder], check=True)
    return folder


def pdf_paths(package: str, cache: Path) -> list[Path]:
    """A package's PDFs, compressed ones included."""
    found = unpack(package, cache).rglob("*")
    return sorted(p for p in found if p.name.endswith((".pdf", ".pdf.gz")) and not p.is_symlink())


def open_pdfs(package: str, paths: list[Path]) -> Iterator[tuple[str, pymupdf.Document]]:
    """Each PDF with its name in the corpus."""
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        stem = path.name.removesuffix(".gz").removesuffix(".pdf")
        yield f"{package}--{stem}", pymupdf.open(stream=data)
