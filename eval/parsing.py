"""Scores Pincite and its peers on public data: `python -m eval.parsing DATA`."""

import hashlib
import json
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

import click
import pymupdf

import pincite
from eval import chart_metrics, formula_metrics, running, set_metrics, structure_metrics, tree_metrics
from eval.parsers import PARSERS, Job, Output

TABLE_SETS = ("icdar2013", "report-tables", "paper-tables")
# Any other folder has no truth, and is scored by word coverage.
TRUTH_SUFFIXES = {
    **dict.fromkeys(("dp-bench", "readoc", "outlines"), ".md"),
    **dict.fromkeys(("business", "slides", "formulas", "charts", *TABLE_SETS), ".json"),
}
# These are taken over all files together.
POOLED_METRICS = {
    "business": structure_metrics.business,
    "slides": structure_metrics.slides,
    "formulas": formula_metrics.formulas,
    "charts": chart_metrics.charts,
}
METRICS = (
    "overall",
    "NID",
    "TEDS",
    "MHS",
    "relation F1",
    "heading F1",
    "parent F1",
    "filed",
    "unbroken",
    "recall",
    "precision",
    "no false chart",
    "tree F1",
    "exact",
    "display",
    "inline",
    "coverage",
    "with report",
)
PARTS = ("all", "tuning", "held-out")


@dataclass(slots=True)
class Sample:
    """A PDF. `truth` is its reference, or its text layer where the set has none."""

    path: Path
    password: str | None
    pages: int
    truth: str

    @property
    def part(self) -> str:
        return "held-out" if is_held_out(self.path) else "tuning"


def is_held_out(path: Path) -> bool:
    return int(hashlib.sha256(path.name.encode()).hexdigest(), 16) % 3 == 0


@dataclass(slots=True)
class Result:
    """The first of `scores` is the one that ranks files. `weights` are for the set's mean; by default 1."""

    sample: Sample
    output: Output
    scores: dict[str, float]
    note: str = ""
    weights: dict[str, float] = field(default_factory=dict)


def read_samples(folder: Path, password: str, cache: Path) -> list[Sample]:
    samples = []
    for path in sorted(folder.rglob("*.[pP][dD][fF]")):
        with pymupdf.open(path) as pdf:
            needed = password if pdf.needs_pass else None
            if needed and not pdf.authenticate(needed):
                raise click.ClickException(f"{path}: locked; give its password with --password")
            if folder.name in TRUTH_SUFFIXES:
                truth = path.with_suffix(TRUTH_SUFFIXES[folder.name]).read_text("utf-8")
            else:
                truth = _text_layer(pdf, running.cache_file(cache, pymupdf.__version__, path.read_bytes()))
            samples.append(Sample(path, needed, pdf.page_count, truth))
    return samples


def _text_layer(pdf: pymupdf.Document, file: Path) -> str:
    if not file.exists():
        # The default flags would pass off the code of a glyph without a Unicode value as a letter.
        running.remember(
            file, "\n".join(page.get_text(flags=pymupdf.TEXT_MEDIABOX_CLIP) for page in pdf.pages())
        )
    return str(json.loads(file.read_text()))


def score(set_name: str, sample: Sample, output: Output, cache: Path) -> Result:
    if set_name != "charts":
        output = output._replace(markdown=chart_metrics.as_labels(output.markdown))
    if set_name == "dp-bench":
        return Result(sample, output, tree_metrics.dp_bench(sample.truth, output.markdown, cache))
    if set_name in TABLE_SETS:
        key = set_metrics.cut_down if set_name == "icdar2013" else structure_metrics.plain
        return Result(sample, output, set_metrics.icdar(sample.truth, output.markdown, key))
    if set_name == "readoc":
        return Result(sample, output, set_metrics.readoc(sample.truth, output.markdown))
    if set_name == "outlines":
        return Result(sample, output, structure_metrics.outlines(sample.truth, output.markdown))
    if set_name in POOLED_METRICS:
        shares = POOLED_METRICS[set_name](sample.truth, output.markdown)
        scores = {name: share.part / share.whole for name, share in shares.items() if share.whole}
        return Result(sample, output, scores, weights={name: share.whole for name, share in shares.items()})
    missing, total = set_metrics.missing_words(sample.truth, output.markdown)
    scores = {"coverage": 1 - missing.total() / total} if total else {}
    return Result(sample, output, scores, _describe(missing, total))


def credit_report(result: Result) -> None:
    """Adds the coverage that counts what Pincite's report lists as set aside, with its reason."""
    if "coverage" in result.scores and not result.output.error:
        report = pincite.load(result.sample.path, password=result.sample.password, ocr="off").report
        listed = " ".join(item.text for page in report.pages for item in page.set_aside)
        missing, total = set_metrics.missing_words(result.sample.truth, f"{result.output.markdown} {listed}")
        result.scores["with report"] = 1 - missing.total() / total
        result.note = _describe(missing, total)


def _describe(missing: Counter[str], total: int) -> str:
    return f"lacks {missing.total()} of {total}: {' '.join(word for word, _ in missing.most_common(8))}"


def print_means(set_name: str, results: dict[str, list[Result]], parts: tuple[str, ...]) -> None:
    metrics = sorted(
        {name for scored in results.values() for r in scored for name in r.scores}, key=METRICS.index
    )
    print(
        f"\n{set_name:<20}{'part':<10}{'files':>5}{''.join(f'{m:>13}' for m in metrics)}{'CPU ms/page':>13}"
    )
    for parser, all_results in results.items():
        for part in parts:
            if not (chosen := [result for result in all_results if part in ("all", result.sample.part)]):
                continue
            means = "".join(f"{_mean_text(chosen, metric):>13}" for metric in metrics)
            cost = 1000 * sum(r.output.cpu_seconds for r in chosen) / sum(r.sample.pages for r in chosen)
            print(f"{parser if part == parts[0] else '':<20}{part:<10}{len(chosen):>5}{means}{cost:>13.1f}")


def _mean_text(results: list[Result], metric: str) -> str:
    scored = [result for result in results if metric in result.scores]
    weights = [result.weights.get(metric, 1) for result in scored]
    return f"{fmean([result.scores[metric] for result in scored], weights):.3f}" if scored else "-"


def print_worst(parser: str, results: list[Result], count: int) -> None:
    ranked = sorted(
        (result for result in results if result.scores), key=lambda r: next(iter(r.scores.values()))
    )
    print(f"  worst for {parser}:")
    for result in ranked[:count]:
        scores = "  ".join(f"{name} {value:.3f}" for name, value in result.scores.items())
        print(f"    {result.sample.path.name:<24} {result.sample.part:<9} {scores}  {result.note}".rstrip())


def write_markdown(results: list[Result], source: Path, target: Path) -> None:
    for result in results:
        file = (target / result.sample.path.relative_to(source)).with_suffix(".md")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(result.output.markdown, encoding="utf-8", errors="replace")


@click.command(context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "-s",
    "--set",
    "sets",
    multiple=True,
    default=(*TRUTH_SUFFIXES, "wild"),
    help="A folder in DATA, or a path. One without truth is scored by word coverage. Repeatable.",
)
@click.option(
    "-p",
    "--parser",
    "parsers",
    multiple=True,
    type=click.Choice(list(PARSERS)),
    help="Repeatable. By default Pincite and the peers that --peers has.",
)
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="The peers' virtual environment.")
@click.option("--part", type=click.Choice(PARTS), default="all", help="A third of the files is held out.")
@click.option("-w", "--worst", default=0, help="List this many of the worst files.")
@click.option("-o", "--output", type=Path, help="Write the Markdown to OUTPUT/PARSER/SET/.")
@click.option("--ocr/--no-ocr", default=True, help="Whether Pincite reads scans and pictures, as by default.")
@click.option("--password", default="test", help="For locked files.")
@click.option(
    "--cache", type=Path, default=running.DEFAULT_CACHE, help="For peers' output and tree distances."
)
def main(
    data: Path,
    sets: tuple[str, ...],
    parsers: tuple[str, ...],
    peers: Path | None,
    part: str,
    worst: int,
    output: Path | None,
    ocr: bool,
    password: str,
    cache: Path,
) -> None:
    """Score PDF parsers on the sets in DATA."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    python = (
        peers.absolute() / ("Scripts/python" if sys.platform == "win32" else "bin/python") if peers else None
    )
    versions = running.installed_peers(python) if python else {}
    if absent := set(parsers) - {"pincite", *versions}:
        raise click.UsageError(f"--peers must name an environment that has {', '.join(sorted(absent))}")
    for folder in ((data / name).resolve() for name in sets):
        samples = [sample for sample in read_samples(folder, password, cache) if part in ("all", sample.part)]
        if not samples:
            raise click.ClickException(f"{folder}: no PDFs to score")
        # DP-Bench's truth and the text layer both include headers and footers.
        keep_furniture = folder.name == "dp-bench" or folder.name not in TRUTH_SUFFIXES
        jobs = [Job(str(sample.path), sample.password, keep_furniture, ocr) for sample in samples]
        results: dict[str, list[Result]] = {}
        for parser in parsers or ("pincite", *versions):
            if python and parser in versions:
                outputs = running.run_peer(parser, versions[parser], python, jobs, cache)
            else:
                outputs = running.run_pincite(jobs)
            results[parser] = [
                score(folder.name, *pair, cache) for pair in zip(samples, outputs, strict=True)
            ]
        for result in results.get("pincite", ()):
            credit_report(result)
        print_means(folder.name, results, PARTS if part == "all" else (part,))
        for parser, scored in results.items():
            for failed in (result for result in scored if result.output.error):
                print(f"  {parser} failed on {failed.sample.path.name}: {failed.output.error[:200]!r}")
            if worst:
                print_worst(parser, scored, worst)
            if output:
                write_markdown(scored, folder, output / parser / folder.name)


if __name__ == "__main__":
    main()
