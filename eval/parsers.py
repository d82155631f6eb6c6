"""Each parser as a function from a PDF to Markdown, with OCR off.

This file imports only the standard library at the top, because the peers' own Python runs it:
`python -m eval.parsers` prints the installed parsers' versions, and `python -m eval.parsers NAME`
converts the jobs on its standard input.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import NamedTuple


class Job(NamedTuple):
    path: str
    password: str | None
    keep_furniture: bool
    ocr: bool = True  # for Pincite; the peers never use it


class Output(NamedTuple):
    markdown: str
    cpu_seconds: float
    error: str = ""


Convert = Callable[[Job], str]


def _pincite() -> Convert:
    import pincite

    def convert(job: Job) -> str:
        document = pincite.load(job.path, password=job.password, workers=1, ocr="auto" if job.ocr else "off")
        return document.to_markdown(keep_furniture=job.keep_furniture)

    return convert


def _liteparse() -> Convert:
    from liteparse import LiteParse

    def convert(job: Job) -> str:
        parser = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True, password=job.password)
        return str(parser.parse(job.path).text)

    return convert


def _pdf_inspector() -> Convert:
    import pdf_inspector

    return lambda job: pdf_inspector.process_pdf(job.path).markdown or ""


def _opendataloader() -> Convert:
    import opendataloader_pdf

    def convert(job: Job) -> str:
        with tempfile.TemporaryDirectory() as folder:
            opendataloader_pdf.convert(
                job.path,
                folder,
                job.password,
                "markdown",
                quiet=True,
                table_method="cluster",
                image_output="off",
            )
            return next(Path(folder).glob("*.md")).read_text(encoding="utf-8")

    return convert


def _pymupdf4llm() -> Convert:
    import pymupdf
    import pymupdf4llm

    def convert(job: Job) -> str:
        with pymupdf.open(job.path) as pdf:
            if job.password:
                pdf.authenticate(job.password)
            return str(pymupdf4llm.to_markdown(pdf, use_ocr=False))

    return convert


def _pdfluent() -> Convert:
    import pdfluent

    return lambda job: str(pdfluent.Document(job.path, password=job.password).extract_markdown())


def _rustypaper() -> Convert:
    import rustypaper

    return lambda job: str(rustypaper.to_markdown(job.path))


# By the name of the distribution that provides each.
PARSERS: dict[str, Callable[[], Convert]] = {
    "pincite": _pincite,
    "liteparse": _liteparse,
    "pdf-inspector": _pdf_inspector,
    "opendataloader-pdf": _opendataloader,
    "pymupdf4llm": _pymupdf4llm,
    "pdfluent": _pdfluent,
    "rustypaper": _rustypaper,
}


def timed(convert: Convert, job: Job) -> Output:
    """A failure gives empty Markdown, so that it scores nothing and the run goes on."""
    start = _cpu_seconds()
    try:
        return Output(convert(job), _cpu_seconds() - start)
    except Exception as error:
        return Output("", _cpu_seconds() - start, f"{type(error).__name__}: {error}")


def _cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _serve(name: str) -> None:
    # Parsers print to standard output, some from native code; keep that out of the results.
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    convert = PARSERS[name]()
    for job in json.load(sys.stdin):
        print(json.dumps(timed(convert, Job(*job))), file=results, flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        _serve(sys.argv[1])
    else:
        print(json.dumps({found.name.replace("_", "-"): found.version for found in metadata.distributions()}))
