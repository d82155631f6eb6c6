"""Lists a PDF's elements in reading order, and saves a copy with each one outlined and numbered.

python examples/element_map.py [PDF]
"""

import sys
from pathlib import Path

import pincite

path = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("paper.pdf")
doc = pincite.load(path)

for element in doc.elements:
    box = " ".join(f"{edge:3.0f}" for edge in element.bbox)
    print(f"page {element.page}  [{box}]  {element.type:<9}  {' '.join(element.text.split())[:56]}")

copy = Path(f"{path.stem}-map.pdf")
copy.write_bytes(pincite.annotated_pdf(doc))
print("Saved", copy)
