"""Turns a file of another format into a PDF. The latest are remembered, since citing opens them again."""

import hashlib
from contextlib import suppress
from html import escape
from typing import cast

import pymupdf

from pincite.loader.formats.names import OFFICE, OTHER_FORMATS, PICTURES, SHEETS, suffix_of
from pincite.loader.model.errors import LoadError, NotPdfError
from pincite.loader.model.limits import Limits

_REMEMBERED = 4
_HEADERS = ("From", "To", "Cc", "Date")
_MARK = b"\n%Converted from SHA-256 "

_latest: dict[str, bytes] = {}  # by the digest of the file


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_conversion(data: bytes, digest: str) -> bool:
    """Whether it is the PDF that was made of the file with this digest."""
    return data.endswith(_MARK + digest.encode())


def has_digest(data: bytes, digest: str) -> bool:
    """Whether it is that file, or the PDF that was made of it. Any file will do for an empty digest."""
    return not digest or is_conversion(data, digest) or digest_of(data) == digest


def latest_conversion(digest: str) -> bytes | None:
    return _latest.get(digest)


def as_pdf(data: bytes, name: str, limits: Limits, exported: bytes | None = None) -> bytes:
    """The file as it is, unless its name is that of another format. Call it with the engine's lock.

    `exported` is what LibreOffice has already made of an Office file.
    """
    if suffix_of(name) not in OTHER_FORMATS or not data or data.startswith(b"%PDF-"):
        return data
    digest = digest_of(data)
    pdf = _latest.pop(digest, None) or _converted(data, name, limits, exported) + _MARK + digest.encode()
    if len(_latest) == _REMEMBERED:
        del _latest[next(iter(_latest))]
    _latest[digest] = pdf
    return pdf


def _converted(data: bytes, name: str, limits: Limits, exported: bytes | None) -> bytes:
    from pincite.loader.formats import office, typesetting

    suffix = suffix_of(name)
    if suffix in OFFICE:
        exported = exported or office.export(data, name, limits)
        if suffix not in SHEETS:
            return exported
        data, suffix = exported, "html"
    try:
        if suffix in PICTURES:
            return typesetting.picture_pdf(data, name, limits)
        if suffix == "eml":
            return _mail_pdf(data, name, limits)
        office.check_unpacked_size(data, name, limits)
        return typesetting.text_pdf(data, name, suffix)
    except (pymupdf.FileDataError, pymupdf.mupdf.FzErrorBase, OSError, LookupError) as error:
        raise NotPdfError(name, f"damaged, or not a .{suffix} file") from error


def _mail_pdf(data: bytes, source: str, limits: Limits) -> bytes:
    """A portfolio, with the message as its cover and the attachments as its documents."""
    from email import message_from_bytes, policy
    from email.message import EmailMessage

    from pincite.loader.formats.typesetting import plain_html, text_pdf

    mail = message_from_bytes(data, policy=policy.default)
    head = f"<h1>{escape(mail['Subject'] or '')}</h1>"
    head += "".join(f"<p>{name}: {escape(mail[name])}</p>" for name in _HEADERS if mail[name])
    body = cast(EmailMessage | None, mail.get_body(("html", "plain")))
    text = body.get_content() if body else ""
    markup = head + (text if body and body.get_content_subtype() == "html" else plain_html(text))
    with pymupdf.open(stream=text_pdf(markup, source, "html")) as pdf:
        for number, part in enumerate(mail.iter_attachments()):
            is_mail = part.get_content_type() == "message/rfc822"
            name = part.get_filename() or ("message.eml" if is_mail else "attachment")
            content = (
                bytes(part.get_content()) if is_mail else cast(bytes, part.get_payload(decode=True) or b"")
            )
            with suppress(LoadError):  # the portfolio names it as unread
                content = as_pdf(content, name, limits)
            pdf.embfile_add(f"{number:05}", content, filename=name, ufilename=name)
            pdf.xref_set_key(pdf.pdf_catalog(), "Collection", "<</Type/Collection>>")
        return bytes(pdf.tobytes(no_new_id=True))
