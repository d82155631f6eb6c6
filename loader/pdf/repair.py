"""Rebuilds a file in which MuPDF finds no pages."""

import io
import logging
import re
import warnings
from contextlib import suppress

from pincite.loader.pdf.damage import OBJECT_START
from pincite.loader.pdf.objects import ENGINE_ERRORS

SECURITY_HANDLER = re.compile(rb"/Filter\s*/(Standard|Adobe\.\w+|EBX_HANDLER|FOPN_\w+|Microsoft\w+)")
_PAGE_COUNT = re.compile(rb"(?:/Linearized[^>]{0,200}/N|/Type\s*/Pages[^>]{0,9999}?/Count)\s+(\d{1,7})")
_SPARE_CATALOG = """
endstream endobj
{0} 0 obj <</Type/Catalog/Pages {1} 0 R>> endobj
{1} 0 obj <</Type/Pages/Kids[{2} 0 R]/Count 1>> endobj
{2} 0 obj <</Type/Page/Parent {1} 0 R/MediaBox[0 0 9 9]/Spare true>> endobj
trailer <</Root {0} 0 R/Size {3}>>
"""

# It would print its complaints about files that it goes on to read well.
logging.getLogger("pikepdf").addHandler(logging.NullHandler())


def stated_page_count(data: bytes) -> int:
    """How many pages a damaged file says that it has; 0 if that is lost too."""
    return max(map(int, _PAGE_COUNT.findall(data)), default=0)


def rebuilt(data: bytes, password: str) -> bytes | None:
    """A copy by pikepdf, whose pages are gathered one by one if the tree that lists them is lost."""
    import pikepdf

    # With a catalog of ours behind it, a file that has lost its own still opens.
    first = max(map(int, OBJECT_START.findall(data)), default=0) + 1
    for attempt in (data, data + _SPARE_CATALOG.format(*range(first, first + 4)).encode()):
        failures = suppress(pikepdf.PdfError, pikepdf.PasswordError, *ENGINE_ERRORS)
        with (
            failures,
            warnings.catch_warnings(action="ignore"),
            pikepdf.open(io.BytesIO(attempt), password=password) as pdf,
        ):
            # Without its trailer, an encrypted file would be read as noise.
            if not pdf.is_encrypted and SECURITY_HANDLER.search(data):
                return None
            if attempt is not data:
                found = [part for part in pdf.objects if isinstance(part, pikepdf.Dictionary)]
                pdf.pages.extend(
                    pikepdf.Page(p) for p in found if p.get("/Type") == "/Page" and "/Spare" not in p
                )
                del pdf.pages[0]
            if len(pdf.pages):
                pdf.save(copy := io.BytesIO(), encryption=pdf.is_encrypted, fix_metadata_version=False)
                return copy.getvalue()
    return None
