"""Loads one PDF."""

from contextlib import closing

from pincite.loader.document import Document, whole
from pincite.loader.model.limits import Limits
from pincite.loader.model.options import Options, Pages, ReaderChoice
from pincite.loader.ocr.scans import OcrMode
from pincite.loader.ocr.tesseract import DEFAULT_LANGUAGE
from pincite.loader.parallel.cores import cpu_count
from pincite.loader.parallel.pool import Pool
from pincite.loader.parallel.scheduler import lead
from pincite.loader.parallel.session import Job, Session
from pincite.loader.pdf.source import PathLike, Source, name_of, read_bytes

# Raise this whenever the same file would load differently, so that indexes read their files again.
PARSER_VERSION = 2


def load(
    source: Source,
    *,
    pages: Pages = None,
    password: str | None = None,
    use_struct_tree: bool | None = None,
    ocr: OcrMode = "auto",
    ocr_language: str = DEFAULT_LANGUAGE,
    reader: ReaderChoice = "auto",
    strict: bool = False,
    images: PathLike | None = None,
    audit: bool = True,
    limits: Limits | None = None,
    workers: int | None = None,
) -> Document:
    """Loads a PDF from a path, bytes or a binary file.

    `pages` are numbers from 1, or text such as "1-3,7". `password` defaults to $PINCITE_PASSWORD.
    `use_struct_tree` forces the use of a tagged PDF's structure, or of layout analysis; by default the tags
    are used on each page where they are sound. `ocr_language` is Tesseract's, such as "deu" or "eng+fra".
    `strict` fails on any page that is unread or lost. `images` is a folder to export pictures to.
    Without `audit` the load is faster and the content the same, but the report does not list text that is
    clipped away or on a hidden layer. `workers` processes share the pages, this one among them; by default
    as many as there are cores, once the file has proved long enough to repay them.
    """
    options = Options(
        pages=pages,
        password=password,
        use_struct_tree=use_struct_tree,
        ocr=ocr,
        ocr_language=ocr_language,
        reader=reader,
        strict=strict,
        images=images,
        audit=audit,
        limits=limits or Limits(),
    )
    job = Job(name_of(source), read_bytes(source, options.limits.file_bytes), options)
    helpers = max(cpu_count() if workers is None else workers, 1) - 1
    with closing(Session()) as session, closing(Pool(helpers, options.limits.memory_bytes)) as pool:
        return lead(session, job, pool, helpers, whole, is_eager=workers is not None)
