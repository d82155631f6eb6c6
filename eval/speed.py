"""Times Pincite beside its peers, as whole processes, and prints Markdown: `python -m eval.speed DATA`."""

import os
import platform
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from eval.parsers import PARSERS
from eval.running import PROJECT, installed_peers

FOLDERS = "dp-bench", "readoc", "outlines", "financebench"
FILING_PAGES = 200
MOST_RUNS = 5
ENOUGH_SECONDS = 3  # a shorter run is repeated, and the fastest counts
SAMPLE_SECONDS = 0.25

Command = list[str | Path]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(command: Command) -> Cost:
    """CPU time and memory are those of the process and its workers together."""
    # Every contender starts from compiled bytecode, as it would after pip has installed it.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    samples, is_over = [0], threading.Event()
    with tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        process = psutil.Popen(
            command, cwd=PROJECT, env=environment, stdout=subprocess.DEVNULL, stderr=messages
        )

        def sample() -> None:
            while not is_over.wait(SAMPLE_SECONDS):
                with suppress(psutil.Error):
                    uses = [member.memory_full_info() for member in (process, *process.children(True))]
                    samples.append(sum(getattr(use, "pss", use.rss) for use in uses))

        threading.Thread(target=sample, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        is_over.set()
        if status:
            messages.seek(0)
            raise click.ClickException(
                f"{command[:4]} failed: {messages.read()[-500:].decode(errors='replace')}"
            )
    largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(wall, usage.ru_utime + usage.ru_stime, max(largest, *samples) / 1e6)


def fastest(command: Command) -> Cost:
    costs = [measure(command)]
    while len(costs) < MOST_RUNS and sum(cost.wall for cost in costs) < ENOUGH_SECONDS:
        costs.append(measure(command))
    return min(costs)


def run_of(name: str, python: str | Path = sys.executable) -> Command:
    return [python, "-m", "eval.speed_runs", name]


def cases(data: Path) -> dict[str, dict[Path, int]]:
    """The files of each case, with their page counts. The single files are picked by rule."""
    folders = {}
    for name in FOLDERS:
        if files := sorted((data / name).resolve().rglob("*.pdf")):
            counts = subprocess.check_output([*run_of("pages"), *files], cwd=PROJECT).split()
            folders[name] = dict(zip(files, map(int, counts), strict=True))
    if not folders:
        raise click.ClickException(f"{data}: no PDFs in any of {', '.join(FOLDERS)}")
    pages = {file: count for files in folders.values() for file, count in files.items()}
    shortest = [file for file in pages if pages[file] == min(pages.values())]
    page = sorted(shortest, key=lambda file: file.stat().st_size)[len(shortest) // 2]
    filing = min(pages, key=lambda file: abs(pages[file] - FILING_PAGES))
    return {"page": {page: pages[page]}, "filing": {filing: pages[filing]}} | folders


def print_table(name: str, files: dict[Path, int], costs: dict[str, Cost], peers: list[str]) -> None:
    pages = sum(files.values())
    what = f"`{next(iter(files)).name}`" if len(files) == 1 else f"`{name}/`, {len(files)} files"
    print(f"\n### {what}, {pages:,} page{'s' * (pages > 1)}\n")
    ratios = "".join(f" Speed against {peer} |" for peer in peers)
    print(f"| | Wall s | CPU s | Wall ms a page | Peak MB |{ratios}")
    print("| --- |" + " ---: |" * (4 + len(peers)))
    for label, (wall, cpu, megabytes) in costs.items():
        ratios = "".join(f" {costs[peer].wall / wall:.2f}x |" for peer in peers)
        print(f"| {label} | {wall:.2f} | {cpu:.2f} | {1000 * wall / pages:.1f} | {megabytes:.0f} |{ratios}")
    sys.stdout.flush()


@click.command(context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="The peers' virtual environment.")
@click.option(
    "-p",
    "--parser",
    "parsers",
    multiple=True,
    default=["liteparse"],
    type=click.Choice([name for name in PARSERS if name != "pincite"]),
    help="The peers to run. Repeatable. The others are slower.",
)
@click.option(
    "-c",
    "--case",
    "chosen",
    multiple=True,
    type=click.Choice(["page", "filing", *FOLDERS]),
    help="Repeatable.",
)
def main(data: Path, peers: Path | None, parsers: tuple[str, ...], chosen: tuple[str, ...]) -> None:
    """Time PDF to Markdown on the sets in DATA. OCR is off except in the row that says so."""
    parse: Command = [Path(sys.executable).with_name("pincite"), "parse"]
    contenders: dict[str, Command] = {
        "Pincite, command": [*parse, "--ocr", "off"],
        "Pincite, command, one worker": [*parse, "--ocr", "off", "--workers", "1"],
        "Pincite, library": run_of("library"),
        "Pincite, LangChain loader": run_of("langchain"),
        "Pincite, command, OCR as by default": parse,
    }
    python = peers.absolute() / "bin/python" if peers else None
    versions = {name: v for name, v in installed_peers(python).items() if name in parsers} if python else {}
    contenders |= {name: run_of(name, python) for name in versions if python}
    machine = f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"
    print(", ".join([machine, *(f"{name} {version}" for name, version in versions.items())]) + ".")
    for name, files in cases(data).items():
        if name in (chosen or [name]):
            costs = {label: fastest([*command, *files]) for label, command in contenders.items()}
            print_table(name, files, costs, list(versions))


if __name__ == "__main__":
    main()
