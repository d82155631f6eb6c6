"""Searches by meaning, and saves each hit as a picture of its lines on the page.

python examples/search_with_highlights.py ["QUESTION"]
"""

import sys
from pathlib import Path

import pincite

question = sys.argv[1] if len(sys.argv) > 1 else "How do they notice escaping water while people sleep?"

with pincite.Index(".pincite") as index:
    index.sync(Path(__file__).parent)
    hits = index.search(question, k=3)

for rank, hit in enumerate(hits, 1):
    hit.highlight_png(f"hits/{rank}.png", crop=True)
    hit.highlight_pdf(f"hits/{rank}.pdf")
    chunk = hit.chunk
    print(f"hits/{rank}.png: {Path(chunk.source).name}, page {chunk.page_labels[0]}")
    print("  " + "".join(f"[{text}]" if is_match else text for text, is_match in hit.snippet(160)))
