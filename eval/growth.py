"""Times inputs of a usual size and of ten times that, and prints Markdown: `python -m eval.growth`."""

import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from eval.running import PROJECT
from eval.speed import Command, measure, run_of

WORDS = "rain that falls on the northern hills drains into two reservoirs above the town and flows on".split()  # noqa: SIM905
LINES = 50  # a page


def write_pages(folder: Path, contents: list[str]) -> None:
    import pymupdf

    pdf = pymupdf.open()
    for content in contents:
        page = pdf.new_page()
        page.insert_text((0, 0), " ")
        pdf.update_stream(page.get_contents()[0], content.encode())
    pdf.save(folder / "made.pdf")


def printed(x: float, line: int, text: str) -> str:
    return f"BT /helv 9 Tf {x} {780 - 14 * (line % LINES)} Td ({text}) Tj ET\n"


def in_pages(lines: list[str]) -> list[str]:
    return ["".join(lines[start : start + LINES]) for start in range(0, len(lines), LINES)]


def pages(folder: Path, count: int) -> None:
    import pymupdf

    pdf, samples = (
        pymupdf.open(),
        [pymupdf.open(PROJECT / "examples" / n) for n in ("paper.pdf", "report.pdf")],
    )
    while len(pdf) < count:
        for sample in samples:
            pdf.insert_pdf(sample, to_page=min(count - len(pdf), len(sample)) - 1, final=False)
    pdf.select(range(count))
    pdf.save(folder / "made.pdf")


def files(folder: Path, count: int) -> None:
    paragraph(folder, 2000)
    for number in range(1, count):
        shutil.copy(folder / "made.pdf", folder / f"{number}.pdf")


def table(folder: Path, rows: int) -> None:
    chance = random.Random(1)
    cells = ([f"Meter {row}", *(f"{chance.uniform(0, 999):.1f}" for _ in range(4))] for row in range(rows))
    lines = [
        "".join(printed(72 + 95 * n, i, text) for n, text in enumerate(row)) for i, row in enumerate(cells)
    ]
    write_pages(folder, in_pages(lines))


def paragraph(folder: Path, characters: int) -> None:
    chance = random.Random(1)
    texts = (" ".join(chance.sample(WORDS, len(WORDS))) for _ in range(characters // len(" ".join(WORDS))))
    write_pages(folder, in_pages([printed(72, line, text) for line, text in enumerate(texts)]))


def paths(folder: Path, count: int) -> None:
    chance = random.Random(1)
    places = [(chance.randrange(20, 570), chance.randrange(20, 700)) for _ in range(count)]
    drawing = "".join(f"{x} {y} m {x + 5} {y + 9} l S\n" for x, y in places)
    write_pages(folder, [printed(72, 0, " ".join(WORDS)) + drawing])


def main() -> None:
    parse: Command = [Path(sys.executable).with_name("pincite"), "parse", "--ocr", "off"]
    cases: list[tuple[str, Callable[[Path, int], None], int, Command]] = [
        ("Pages in a file", pages, 300, parse),
        ("Files, by the command", files, 1000, parse),
        ("Files, by the lazy LangChain loader", files, 1000, run_of("langchain")),
        ("Rows in a table", table, 2000, parse),
        ("Characters in a paragraph", paragraph, 100_000, parse),
        ("Paths on a page", paths, 6500, parse),
    ]
    print("| | Usual | CPU s | Peak MB | Ten times | CPU s | Peak MB |\n| --- |" + " ---: |" * 6)
    for name, make, usual, command in cases:
        row = f"| {name} |"
        for size in (usual, 10 * usual):
            # Made apart, as a new process is charged with the peak memory of its parent.
            with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as apart:
                apart.submit(make, Path(folder), size).result()
                cost = measure([*command, folder])
            row += f" {size:,} | {cost.cpu:.1f} | {cost.megabytes:.0f} |"
        print(row, flush=True)


if __name__ == "__main__":
    main()
