"""PDFs to documents of typed elements in reading order."""

from pincite.loader.garbage import rare_collections

with rare_collections():  # PyMuPDF defines thousands of classes
    from pincite.loader.batch import convert_many, load_many
    from pincite.loader.document import Document
    from pincite.loader.limits import Limits
    from pincite.loader.loading import PARSER_VERSION, load
    from pincite.loader.ocr import ocr_available
    from pincite.loader.source import find_pdfs

__all__ = [
    "PARSER_VERSION",
    "Document",
    "Limits",
    "convert_many",
    "find_pdfs",
    "load",
    "load_many",
    "ocr_available",
]
