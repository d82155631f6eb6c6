"""Puts into words the marks that a page makes on its text."""

from pincite.loader.model.page_content import Span


def worded(span: Span) -> str:
    """The span's text, with the start or end of "[struck out: ...]", so no output passes it off as valid."""
    text = f"[struck out: {span.text}" if span.opens_strike else span.text
    return f"{text}]" if span.closes_strike else text
