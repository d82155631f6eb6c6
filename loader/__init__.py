"""PDFs to documents of typed elements in reading order."""

from pincite.loader.parallel.gc_tuning import lasting_objects

with lasting_objects():  # PyMuPDF defines thousands of classes
    from pincite.loader.api import PARSER_VERSION, convert_many, load, load_many
    from pincite.loader.document import Document
    from pincite.loader.model.limits import Limits
    from pincite.loader.model.options import LoadOptions
    from pincite.loader.ocr.languages import ocr_available
    from pincite.loader.pdf.source import find_pdfs

__all__ = [
    "PARSER_VERSION",
    "Document",
    "Limits",
    "LoadOptions",
    "convert_many",
    "find_pdfs",
    "load",
    "load_many",
    "ocr_available",
]
