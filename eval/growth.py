"""Times inputs of a usual size and of ten times that, and prints Markdown: `python -m eval.growth`."""

import gc
import re
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

import click
import psutil

from eval.speed import Command, measure, run_of

PARSE: Command = [Path(sys.executable).with_name("pincite"), "parse", "--ocr", "off"]
# The name, the function of `growth_inputs` that makes a file, the usual size, and what is run.
WHOLE_RUNS = [
    ("Pages in a file", "pages", 100, PARSE),
    ("Files, by the command", "letter", 150, PARSE),
    ("Files, by the lazy LangChain loader", "letter", 150, run_of("langchain")),
    ("Rows in a table", "table", 2000, PARSE),
    ("Lines in a paragraph", "paragraph", 1000, PARSE),
    ("Paths on a page", "paths", 6500, PARSE),
]


def write_input(folder: Path, maker: str, size: int) -> None:
    from eval import growth_inputs

    for number in range(size) if maker == "letter" else [size]:
        (folder / f"{number}.pdf").write_bytes(getattr(growth_inputs, maker)(number))


def print_whole_runs(wanted: str) -> None:
    print("| | Usual | CPU s | Peak MB | Ten times | CPU s | Peak MB |\n| --- |" + " ---: |" * 6)
    for name, maker, usual, command in WHOLE_RUNS:
        if not re.search(wanted, name):
            continue
        row = f"| {name} |"
        for size in (usual, 10 * usual):
            # Made apart, as a new process is charged with the peak memory of its parent.
            with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as apart:
                apart.submit(write_input, Path(folder), maker, size).result()
                cost = measure([*command, folder])
            row += f" {size:,} | {cost.cpu:.1f} | {cost.megabytes:.0f} |"
        print(row, flush=True)


def workers_seconds() -> float:
    """The CPU time of the workers that have ended, and of any that still run."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    running = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return ended.ru_utime + ended.ru_stime + float(running)


def cpu_seconds(work: Callable[[], object]) -> float:
    """Those of this process and of its workers."""
    gc.freeze()  # no case should pay for walking the inputs of others
    workers_start, start = workers_seconds(), time.process_time()
    work()
    return time.process_time() - start + workers_seconds() - workers_start


def print_features(wanted: str) -> None:
    from eval.growth_cases import CASES

    print("| | Usual size | CPU ms | At ten times | Growth |\n| --- | --- |" + " ---: |" * 3)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, unit, usual, set_up in CASES:
            label = f"| {name} | {usual:,} {unit} |"
            if re.search(wanted, label):
                set_up(usual // 4)()  # imports and models are paid for here
                small, large = (cpu_seconds(set_up(size)) for size in (usual, 10 * usual))
                print(
                    f"{label} {1000 * small:,.0f} | {1000 * large:,.0f} | {large / small:.1f} |", flush=True
                )


@click.command()
@click.argument("wanted", default="")
def main(wanted: str) -> None:
    """Time whole runs of the loader, and then each feature; or only the rows that match WANTED."""
    print_whole_runs(wanted)
    print()
    print_features(wanted)


if __name__ == "__main__":
    main()
