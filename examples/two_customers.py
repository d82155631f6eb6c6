"""Serves two customers' uploads from one index, and keeps them apart.

python examples/two_customers.py
"""

from pathlib import Path

import pincite

LIMITS = pincite.Limits(file_bytes=50_000_000, pages=2000, file_seconds=300)


def upload(index: pincite.Index, customer: str, name: str, data: bytes) -> str:
    try:
        file = index.add(data, name=f"{customer}/{name}", metadata={"customer": customer}, limits=LIMITS)
    except pincite.LoadError as error:
        return f"refused: {error}"
    return f"{file.path}: {file.pages} pages"


def ask(index: pincite.Index, customer: str, question: str) -> str:
    hits = index.search(question, k=1, where={"customer": customer})
    if not hits or hits[0].is_weak:
        return f"{customer}: nothing on that"
    answer = hits[0].pinpoint
    answer.highlight_png(f"{customer}.png", crop=True)  # drawn on the PDF that the index keeps
    return f"{customer}: {answer.source}, {answer.page_range}: {answer.text!r}"


here = Path(__file__).parent
with pincite.Index("uploads") as index:
    print(upload(index, "acme", "report.pdf", (here / "report.pdf").read_bytes()))
    print(upload(index, "globex", "report.pdf", (here / "form.pdf").read_bytes()))
    print(upload(index, "globex", "notes.pdf", b"not a PDF"))
    for customer in ("acme", "globex"):
        print(ask(index, customer, "How long did the average repair take?"))
    print("erased:", *index.remove(where={"customer": "acme"}))
