"""Makes PDFs of pictures and of flowing text, with MuPDF. Given no folder, it reads no other file."""

import io
import re
from html import escape
from unicodedata import normalize

import charset_normalizer
import pymupdf
from PIL import Image

from pincite.loader.model.errors import LimitError, LoadError
from pincite.loader.model.limits import Limits

# In points.
_WIDTH, _HEIGHT, _FONT_SIZE = 595, 842, 11
_MARGIN = 48
_WIDEST_PAGE = 14_400  # that PDF viewers show

# MuPDF writes the joined forms of Arabic and Indic letters without their Unicode values.
_JOINING_LETTER = re.compile("[\u0600-\u0dff]")
_FEW_LETTERS = 20  # a name in another script is no reason to refuse a file
_LONG_CODE = re.compile(r"(?<=<)[\da-f]{5}(?=>)")
# Rules around every cell let a table be read as it was written.
_STYLE = f"""
@page {{margin: {_MARGIN}pt}}
table {{border-collapse: collapse !important}}
td, th {{border: 0.5pt solid gray !important; padding: 2pt 4pt !important}}
pre, pre code {{white-space: pre-wrap !important}}
"""


def picture_pdf(data: bytes, name: str, limits: Limits) -> bytes:
    """A page for each picture in the file."""
    try:
        with Image.open(io.BytesIO(data)) as picture:  # this reads just its header
            if picture.width * picture.height * len(picture.getbands()) > limits.file_bytes:
                raise Image.DecompressionBombError
            kind = picture.format
    except Image.DecompressionBombError:
        raise LimitError(name, "has more pixels than the limit") from None
    with pymupdf.open(stream=data, filetype=kind) as pictures:
        return bytes(pictures.convert_to_pdf())


def plain_html(text: str) -> str:
    """Blank lines part paragraphs."""
    paragraphs = re.split(r"\n\s*\n", "\n".join(text.splitlines()))
    return "".join(f'<p style="white-space: pre-wrap">{escape(one)}</p>' for one in paragraphs)


def text_pdf(data: bytes | str, name: str, suffix: str) -> bytes:
    """Its headings become bookmarks. The pages are as wide as its widest table needs."""
    if suffix != "epub":
        text = data if isinstance(data, str) else str(charset_normalizer.from_bytes(data).best() or "")
        data = normalize("NFC", plain_html(text) if suffix == "txt" else text).encode("utf-8-sig", "replace")
    kind = {"epub": "epub", "md": "md", "markdown": "md"}.get(suffix, "html")
    with pymupdf.open(stream=data, filetype=kind) as source:
        source.apply_css(_STYLE)
        source.layout(width=_WIDTH, height=_HEIGHT, fontsize=_FONT_SIZE)
        if sum(len(_JOINING_LETTER.findall(page.get_text())) for page in source.pages()) > _FEW_LETTERS:
            raise LoadError(name, "its script would lose letters; save it as a PDF or Word file")
        boxes = (box for page in source.pages() for what, box in page.get_bboxlog() if what == "fill-text")
        if (right := max((box[2] for box in boxes), default=0)) > _WIDTH:
            source.layout(width=min(right + 2 * _MARGIN, _WIDEST_PAGE), height=_HEIGHT, fontsize=_FONT_SIZE)
        with pymupdf.open(stream=source.convert_to_pdf()) as pdf:
            pdf.set_toc([entry for entry in source.get_toc() if entry[2] > 0])
            pdf.set_metadata({key: source.metadata[key] for key in ("title", "author")})
            _mend_unicode_maps(pdf)
            pdf.subset_fonts()
            return bytes(pdf.tobytes(garbage=1, deflate=True, no_new_id=True))


def _mend_unicode_maps(pdf: pymupdf.Document) -> None:
    """MuPDF writes an emoji's code in five digits, where a map needs UTF-16."""
    for number in range(1, pdf.xref_length()):
        kind, reference = pdf.xref_get_key(number, "ToUnicode")
        if kind == "xref":
            stream = int(reference.split()[0])
            text = pdf.xref_stream(stream).decode("latin-1")
            mended = _LONG_CODE.sub(lambda code: chr(int(code[0], 16)).encode("utf-16-be").hex(), text)
            pdf.update_stream(stream, mended.encode("latin-1"))
