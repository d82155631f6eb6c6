"""Keeps an index in line with a folder of PDFs. A second run reads only what changed.

python examples/index_folder.py [FOLDER]
"""

import sys
from pathlib import Path

import pincite

folder = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent

with pincite.Index(".pincite") as index:
    report = index.sync(folder)
    print(report)
    for file in index.files(folder):
        print(f"{Path(file.path).name}: {file.error or f'{file.chunks} chunks, {file.title}'}")

if report.failed:
    sys.exit(1)
