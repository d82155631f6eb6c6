"""How well `cite`, `evidence` and `locate` do: `python -m eval.citations DATA`.

`DATA/claims.jsonl` has quotes and true and false claims, which a model wrote from the pages without sight of
the code. `DATA/invoices/` has each invoice's number, date and total. A third of the files is held out:
their misses are never listed, so that nothing is tuned on them.
"""

import datetime
import json
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import pincite
from eval.parsing import is_held_out
from pincite import Citation, Document, Evidence

_NAMED_CHANGES = ("number", "name", "negation", "unit")
_END_LETTERS = 30  # the right passage has so many of the first or the last letters of the truth's words
_HITS = 5


class Scores:
    """For each measure, the results on the tuning part and on the held-out part."""

    def __init__(self, lists_misses: bool) -> None:
        self._results: defaultdict[str, tuple[list[bool], list[bool]]] = defaultdict(lambda: ([], []))
        self._lists_misses = lists_misses
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, measure: str, file: Path, is_right: bool, *notes: object) -> None:
        self._results[measure][is_held_out(file)].append(is_right)
        if self._lists_misses and not is_right and not is_held_out(file):
            print(f"{measure}: {file.name}", *notes, sep="\n    ")

    def timed(self, measure: str, call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        start = time.process_time()
        result = call(*arguments, **options)
        self.seconds[measure].append(time.process_time() - start)
        return result

    def report(self) -> None:
        print(f"{'':<52}{'tuning':>10}{'held out':>10}")
        for measure, parts in sorted(self._results.items()):
            print(f"{measure:<52}" + "".join(f"{f'{sum(part)}/{len(part)}':>10}" for part in parts))
        for measure, seconds in self.seconds.items():
            cuts = statistics.quantiles(seconds, n=20)
            print(f"{measure}: CPU ms, median {1000 * cuts[9]:.0f}, 95th percentile {1000 * cuts[18]:.0f}")


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def score_claim(
    claim: dict[str, Any], citation: Citation | None, found: list[Evidence], scores: Scores, way: str
) -> None:
    kind = claim["kind"]

    def add(measure: str, is_right: bool, *notes: object) -> None:
        scores.add(f"{way}: {measure}", Path(claim["file"]), is_right, claim["claim"], *notes)

    if kind == "quote":
        add("cite finds a quote", citation is not None)
        return
    truth = letters(claim["evidence"])
    passage, differences = (found[0].citation.sentence, found[0].differences) if found else ("", [])
    is_right = truth[:_END_LETTERS] in letters(passage) or truth[-_END_LETTERS:] in letters(passage)
    add("evidence has the right passage first", is_right, passage)
    if kind == "true":
        add("no difference for a true claim", not differences, (differences, passage))
        return
    add("cite refuses a false claim", citation is None, citation)
    if claim["change"] in _NAMED_CHANGES:
        add("a difference for a changed fact", bool(differences), passage)
    elif claim["change"] == "row":
        add("a difference for another row or column", bool(differences), passage)


def score_claims(data: Path, index: pincite.Index, scores: Scores) -> None:
    """Each claim in its file's document, and in the index of all files with `files=` its own."""
    claims = [json.loads(line) for line in (data / "claims.jsonl").read_text(encoding="utf-8").splitlines()]
    names = sorted({claim["file"] for claim in claims})
    index.sync([data / name for name in names], workers=1)
    documents = {name: index.document(data / name) for name in names}
    for claim in claims:
        text, document, path = claim["claim"], documents[claim["file"]], data / claim["file"]
        citation = scores.timed("doc.cite", document.cite, text)
        score_claim(
            claim, citation, scores.timed("doc.evidence", document.evidence, text), scores, "document"
        )
        score_claim(claim, index.cite(text, files=path), index.evidence(text, files=path), scores, "index")
        hits = index.search(text.replace('"', ""), _HITS, files=path)
        scores.timed("cite among hits", pincite.cite, text, among=hits)
        scores.timed("evidence among hits", pincite.evidence, text, among=hits)


def score_invoice(document: Document, truth: dict[str, Any], scores: Scores) -> None:
    """The values that are not there are near misses: a cent more, another sign or year, a digit more."""
    file, day = Path(document.source), datetime.date.fromisoformat(truth["date"])
    for value in (truth["number"], day, truth["total"]):
        scores.add("locate finds a value", file, bool(document.locate(value)), value)
    absent = [
        truth["total"] + 0.01,
        truth["total"] * 100 + 1,
        f"{truth['number']}7",
        day.replace(1999, day=28),
    ]
    if day.month != day.day <= 12:
        absent.append(datetime.date(day.year, day.day, day.month))
    for value in absent:
        found = document.locate(value)
        scores.add("locate finds no near miss", file, not found, (value, [one.sentence for one in found]))


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--index", "location", help="Keep the index here, so that the next run reads no file again.")
@click.option("--misses", is_flag=True, help="List the misses, but for the held-out ones.")
def main(data: Path, location: str | None, misses: bool) -> None:
    """Print how many quotes, claims and values are dealt with rightly."""
    scores = Scores(misses)
    with tempfile.TemporaryDirectory() as place, pincite.Index(location or place, embedder=None) as index:
        score_claims(data, index, scores)
        index.sync(data / "invoices", workers=1)
        for path in sorted(data.glob("invoices/*.pdf")):
            score_invoice(index.document(path), json.loads(path.with_suffix(".json").read_bytes()), scores)
    scores.report()


if __name__ == "__main__":
    main()
