"""How well chunks' boxes match their text: `python -m eval.boxes FOLDER...`."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

import click
import pymupdf

import pincite
from pincite.chunking import Chunk, chunk
from pincite.loader.model.geometry import to_top_left


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))


def printed_words(page: pymupdf.Page) -> list[tuple[float, float, str]]:
    """The middle and text of each word in the text layer, on the page as displayed."""
    found = []
    for x0, y0, x1, y1, text, *_ in page.get_text("words"):
        middle = pymupdf.Point((x0 + x1) / 2, (y0 + y1) / 2) * page.rotation_matrix
        found.append((middle.x, middle.y, text))
    return found


def text_under(one: Chunk, pdf: pymupdf.Document, printed: list[list[tuple[float, float, str]]]) -> str:
    found = []
    for number in one.pages:
        size = pdf[number - 1].rect
        boxes = [to_top_left(at.bbox, size.width, size.height) for at in one.locations if at.page == number]
        found += [
            text
            for x, y, text in printed[number - 1]
            if any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in boxes)
        ]
    return " ".join(found)


def measure(path: Path) -> Counter[str]:
    """Counts the words of a file's chunks, those under their boxes, and those that are both."""
    counts: Counter[str] = Counter()
    with pymupdf.open(path) as pdf:
        printed = [printed_words(page) for page in pdf.pages()]
        for one in chunk(pincite.load(path)):
            own, under = words(one.text), text_under(one, pdf, printed)
            # A word broken at a line's end is one word in the chunk.
            whole = re.sub(
                r"(\w+)[-\xad] (\w+)",
                lambda m, own=own: m[1] + m[2] if words(m[1] + m[2]) <= own else m[0],
                under,
            )
            counts.update(own=own.total(), under=words(whole).total(), both=(own & words(whole)).total())
    return counts


def shares(counts: Counter[str]) -> tuple[float, float]:
    return counts["both"] / max(counts["own"], 1), counts["both"] / max(counts["under"], 1)


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("-w", "--worst", default=0, help="List this many of the worst files.")
def main(folders: tuple[Path, ...], worst: int) -> None:
    """Print the share of a chunk's words under its boxes, and of the words there that are its own."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    print(f"{'':<32}{'covered':>10}{'own':>10}")
    for folder in folders:
        results = {path.name: measure(path) for path in sorted(folder.rglob("*.pdf"))}
        rows = [(folder.name, sum(results.values(), Counter()))]
        rows += [
            (f"  {name}", results[name])
            for name in sorted(results, key=lambda n: min(shares(results[n])))[:worst]
        ]
        for name, counts in rows:
            print(f"{name:<32}" + "".join(f"{share:>10.3f}" for share in shares(counts)))


if __name__ == "__main__":
    main()
