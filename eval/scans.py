"""Scores OCR: on real scans, and on DP-Bench's pages printed to scans. `python -m eval.scans DATA`."""

import io
import random
import re
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import click
import pymupdf
from PIL import Image, ImageFilter

import pincite
from eval import running, set_metrics, tree_metrics
from eval.parsing import PARTS, Sample

_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*")
_DPI = 200


def tokens(text: str) -> Counter[str]:
    return Counter(_TOKEN.findall(text.lower()))


def numbers_in(counts: Counter[str]) -> int:
    return sum(count for token, count in counts.items() if token[0].isdigit())


def printed_to_scan(path: Path) -> bytes:
    """The first page as a grey JPEG: up to 2° crooked, and blurred."""
    page = pymupdf.open(path)[0]
    picture = page.get_pixmap(dpi=_DPI, colorspace="gray").pil_image()
    crooked = picture.rotate(random.Random(path.name).uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor=255)
    crooked.filter(ImageFilter.GaussianBlur(0.7)).save(file := io.BytesIO(), "JPEG", quality=70)
    scan = pymupdf.open()
    scan.new_page(width=page.rect.width, height=page.rect.height).insert_image(page.rect, stream=file)
    return bytes(scan.tobytes())


def score_scans(paths: list[Path]) -> str:
    """Word F1 is a mean over pages; numbers is the share of all true numbers that come out."""
    scores, found, wanted, flagged = [], 0, 0, 0
    for path in paths:
        document = pincite.load(path, workers=1)
        truth, read = (
            tokens(path.with_suffix(".txt").read_text("utf-8")),
            tokens(document.to_text(keep_furniture=True)),
        )
        scores.append(set_metrics.f1(truth.elements(), read.elements()))
        found, wanted = found + numbers_in(truth & read), wanted + numbers_in(truth)
        flagged += bool(document.report.problems)
    return f"word F1 {fmean(scores):.3f}, numbers {found / wanted:.3f}, unsure or unread {flagged}"


def score_printed(paths: list[Path]) -> str:
    """Each of DP-Bench's scores as a scan, and in brackets as text."""
    as_scan, as_text = [], []
    for path in paths:
        truth = path.with_suffix(".md").read_text("utf-8")
        for scores, source in (as_scan, printed_to_scan(path)), (as_text, path.read_bytes()):
            markdown = pincite.load(source, workers=1).to_markdown(keep_furniture=True)
            scores.append(tree_metrics.dp_bench(truth, markdown, running.DEFAULT_CACHE))

    def mean(scores: list[dict[str, float]], name: str) -> str:
        return f"{fmean([page[name] for page in scores if name in page] or [0]):.3f}"

    names = "overall", "NID", "TEDS", "MHS"
    return ", ".join(f"{name} {mean(as_scan, name)} ({mean(as_text, name)})" for name in names)


SETS = {"scans": score_scans, "dp-bench": score_printed}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-s", "--set", "sets", multiple=True, type=click.Choice(list(SETS)), default=list(SETS))
@click.option("--part", type=click.Choice(PARTS), default="all", help="A third of the files is held out.")
def main(data: Path, sets: tuple[str, ...], part: str) -> None:
    """Score OCR on the sets in DATA."""
    for name in sets:
        paths = [
            p for p in sorted((data / name).glob("*.pdf")) if part in ("all", Sample(p, None, 1, "").part)
        ]
        start = time.process_time()
        scores = SETS[name](paths)
        seconds = (time.process_time() - start) / len(paths)
        print(f"{name}, {part}, {len(paths)} files: {scores}; {seconds:.2f} CPU seconds a page")


if __name__ == "__main__":
    main()
