"""The text of elements and pages. Workers make it, so this module imports nothing of LangChain."""

from dataclasses import dataclass, field
from typing import Literal

from pincite.loader.document import Document
from pincite.loader.export.markdown import MarkdownWriter
from pincite.loader.model.elements import Element
from pincite.loader.model.paging import by_page

Format = Literal["markdown", "text"]


@dataclass(slots=True, kw_only=True)
class Paged(Document):
    """A document with the text of each page in place of its elements, which are slow to send."""

    texts: list[str] = field(repr=False)


def paged(format: Format, pdf: Document) -> Paged:
    """All of the document that the modes `page` and `single` need."""
    return Paged(
        source=pdf.source,
        page_count=pdf.page_count,
        pages=pdf.pages,
        elements=[],
        metadata=pdf.metadata,
        digest=pdf.digest,
        report=pdf.report,
        texts=page_texts(pdf, format),
    )


def page_texts(pdf: Document, format: Format) -> list[str]:
    """The content of each page that was loaded."""
    parts = by_page(pdf.content())
    return [rendered(parts[page.number], format) for page in pdf.pages]


def rendered(elements: list[Element], format: Format) -> str:
    """The elements, with a blank line between them."""
    writer = MarkdownWriter(elements)
    texts = (writer.write(one) if format == "markdown" else one.text for one in elements)
    return "\n\n".join(filter(None, texts))
