"""What `eval.speed` times, each in a process of its own: `python -m eval.speed_runs NAME PDF...`."""

import sys
from pathlib import Path

from eval.parsers import PARSERS, Job


def library(paths: list[Path]) -> None:
    import pincite

    if len(paths) == 1:
        pincite.load(paths[0], ocr="off").to_markdown()
        return
    for _, document in pincite.load_many(paths, ocr="off"):
        if isinstance(document, pincite.LoadError):
            raise document
        document.to_markdown()


def langchain(paths: list[Path]) -> None:
    from pincite.langchain import PinciteLoader

    for _ in PinciteLoader(paths, mode="page", ocr="off").lazy_load():
        pass


def count_pages(paths: list[Path]) -> None:
    import pymupdf

    print(*(pymupdf.open(path).page_count for path in paths))


if __name__ == "__main__":
    name, *files = sys.argv[1:]
    if name in PARSERS:
        convert = PARSERS[name]()
        for file in files:
            convert(Job(file, None, keep_furniture=False))
    else:
        {"library": library, "langchain": langchain, "pages": count_pages}[name](list(map(Path, files)))
