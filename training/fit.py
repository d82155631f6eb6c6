"""Fits the layout models to a corpus: `python -m training.fit CORPUS`."""

import hashlib
import json
import math
import pickle
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import lightgbm
import numpy as np
import pymupdf

from pincite.loader.layout.forest import LEAF_UNIT, MOST_LEAVES, Tree, forest, model_file
from training.examples import Example, Sample, break_examples, join_examples, read_sample, role_examples

Matrix = np.ndarray[Any, np.dtype[np.float32]]

# In this order, because each stage's examples come from the decisions of those before it.
STAGES: dict[str, Callable[[Sample], Iterator[Example]]] = {
    "breaks": break_examples,
    "roles": role_examples,
    "joins": join_examples,
}
TREES = defaultdict(lambda: 50, {"heading": 200, "break": 100, "furniture": 100})
REAL_WEIGHT = 1.0
MOST_PER_DOCUMENT = 150  # examples for one model; those of a longer document weigh less
STRANGERS = 0.2  # the share of examples that get another's surroundings, for each of these groups
SURROUNDINGS = [
    ("previous", "gap above", "first on"),
    ("next", "second next", "gap below", "last on", "section length"),
    ("series",),
    ("height", "indent", "share of the column", "column width", "off the", "landscape", "longest on"),
]
HELD_OUT = 10  # one document in this many


def _directions(up: str, down: str) -> dict[str, int]:
    return dict.fromkeys(up.split(", "), 1) | dict.fromkeys(down.split(", "), -1)


# More of these can only make the answer likelier (1) or less likely (-1), also on unlike documents.
MONOTONE: dict[str, dict[str, int]] = {
    "heading": _directions(
        up="size, size over the page's largest, size over the page's text, bold, weight, italic, capitals, underlined, "
        "other font, other family, contrast, hue, centred, gap above, listed, has a child, has a parent, named section, "
        "usual section, question, share of letters, starts with a letter, capitalised words, section length, "
        "next: length, second next: length, series: listed, series: leading, series: section length, series: short, "
        "series: numbered, series: distinct",
        down="length, words, lines, sentence, ends in a comma, ends in a colon, ends in a digit, inner stop, inner colon, "
        "commas, address, relation, digits, share of digits, superscripts, plain share, lead, starts small, "
        "starts with a quote or bracket, caption label, source note, set as mathematics, larger elsewhere, "
        "next: size, next: starts small, next: same look, next: digits, previous: same look, previous: digits, "
        "previous: colon, series: sentences, series: length, series: with digits",
    ),
    "break": _directions(
        up="pitch, pitch over the page's, pitch over the tightest, bullet, marker, note sign, numbered, labelled, "
        "room in the column, room by the next line, room by its neighbours, ends a sentence, bold lead",
        down="starts small, same style, same font, same colour, ends in a comma or dash",
    ),
    "furniture": _directions(
        up="same text, same words, same count, same text and count, slot recurs, outside the text, page number, "
        "gap inwards, number at an end, larger elsewhere, pages with its words",
        down="depth, rows further out, text further out, size, sentence, lines",
    ),
    "footnote": _directions(
        up="note: rule, note: marker, note: raised marker, note: marker referred to, notes so far: rule, "
        "notes so far: marker, notes so far: raised marker, notes so far: marker referred to, height on the page",
        down="note: size, source note",
    ),
    "list item": _directions(
        up="bullet, previous: marker, next: marker, previous: colon, length", down="size, bold, centred"
    ),
    "code": _directions(up="monospace, lines", down="size, has a parent, listed"),
    "contents": _directions(
        up="entries, own entries, share of entries, share rising, share led, share flush, is led, is flush, "
        "entries around, after the first entry, before the last entry",
        down="size, sentence",
    ),
    "join": _directions(
        up="starts small, same style, share filled, lines before, length before, ends in a comma or dash",
        down="ends a sentence, room in the block, room in the column, marker, lead, interrupted",
    ),
}


# The roles that have few examples see only the features that bear on them. A name's start is enough.
_STANDS_OUT = ("size", "bold", "italic", "lines", "length", "sentence")
FEATURES = {
    "caption": (
        *_STANDS_OUT,
        "lead",
        "label ",
        "named",
        "previous: table",
        "previous: figure",
        "next: table",
        "next: figure",
        "centred",
        "ends in a digit",
        "listed",
    ),
    "code": (
        "monospace",
        "size",
        "bold",
        "lines",
        "address",
        "relation",
        "number depth",
        "has a",
        "marker",
        "blocks to",
        "listed",
    ),
    "formula": (
        "length",
        "lines",
        "share of letters",
        "relation",
        "centred",
        "indent",
        "bold",
        "marker",
        "has a",
    ),
    "footnote": (
        *_STANDS_OUT,
        "note",
        "source note",
        "caption label",
        "height",
        "gap above",
        "previous: table",
        "previous: figure",
        "words",
        "first on",
    ),
    "list item": (
        *_STANDS_OUT,
        "bullet",
        "lettered",
        "blocks to",
        "has a",
        "hangs",
        "indent",
        "centred",
        "capital",
        "plain",
        "commas",
        "words",
        "superscripts",
        "number depth",
        "previous: marker",
        "previous: colon",
        "previous: sentence",
        "next: marker",
        "next: length",
        "next: same",
        "section length",
        "other f",
    ),
    "contents": (
        *_STANDS_OUT,
        "entries",
        "own entries",
        "share of entries",
        "share rising",
        "share led",
        "share flush",
        "is ",
        "after the",
        "before the last",
        "number depth",
        "usual",
        "words",
        "share of digits",
        "commas",
        "size over",
    ),
}


def _is_used(model: str, feature: str) -> bool:
    return feature.startswith(FEATURES.get(model, ""))


@dataclass(slots=True)
class Examples:
    """One model's, as columns."""

    names: list[str] = field(default_factory=list)
    values: "array[float]" = field(default_factory=lambda: array("f"))
    answers: list[bool] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    held_out: list[bool] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def add(self, examples: list[Example], path: Path, weight: float) -> None:
        self.names = self.names or [
            name for name in examples[0].features if _is_used(examples[0].model, name)
        ]
        for example in examples:
            self.values.extend(map(example.features.__getitem__, self.names))
        self.answers += [example.answer for example in examples]
        self.texts += [f"{path.parent.name}/{path.stem}: {example.text[:120]}" for example in examples]
        self.weights += [weight * min(1, MOST_PER_DOCUMENT / len(examples))] * len(examples)
        self.held_out += [zlib.crc32(path.name.encode()) % HELD_OUT == 0] * len(examples)


def cached_sample(path: Path, cache: Path, *, any_breaks: bool) -> Sample:
    """A sample's blocks depend on the break model, but its lines do not."""
    version = hashlib.sha256(model_file("break").read_bytes()).hexdigest()
    file = cache / path.parent.name / f"{path.stem}.pickle"
    if file.exists() and file.stat().st_mtime > path.with_suffix(".json").stat().st_mtime:
        made_with, sample = pickle.loads(file.read_bytes())
        if any_breaks or made_with == version:
            assert isinstance(sample, Sample)
            return sample
    sample = read_sample(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(pickle.dumps((version, sample)))
    return sample


def gather(stage: str, corpus: Path, cache: Path) -> dict[str, Examples]:
    found: defaultdict[str, Examples] = defaultdict(Examples)
    for path in sorted(corpus.glob("*/*.pdf")):
        sample = cached_sample(path, cache, any_breaks=stage == "breaks")
        by_model = defaultdict(list)
        for example in STAGES[stage](sample):
            by_model[example.model].append(example)
        for model, examples in by_model.items():
            found[model].add(examples, path, 1 if sample.is_exact else REAL_WEIGHT)
    return found


def fit(model: str, examples: Examples, seed: int) -> lightgbm.Booster:
    """Also prints how the model does on the documents that it was not fitted to."""
    values = np.frombuffer(examples.values, np.float32).reshape(-1, len(examples.names))
    answers, weights, held_out = map(np.array, (examples.answers, examples.weights, examples.held_out))
    settings = {
        "objective": "binary",
        "num_leaves": MOST_LEAVES,
        "learning_rate": min(20 / TREES[model], 0.25),
        "min_data_in_leaf": 30,
        "lambda_l2": 10,
        "feature_fraction": 0.4,
        "max_bin": 63,
        "use_missing": False,
        "monotone_constraints": [MONOTONE.get(model, {}).get(name, 0) for name in examples.names],
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbose": -1,
    }
    known = (
        _with_strangers(values[~held_out], examples.names, seed) if model == "heading" else values[~held_out]
    )
    data = lightgbm.Dataset(known, answers[~held_out], weight=weights[~held_out])
    booster = lightgbm.train(settings, data, TREES[model])
    said, true = np.asarray(booster.predict(values[held_out], num_threads=1)) > 0.5, answers[held_out]
    right = (said & true).sum()
    print(
        f"{model:<10} {len(answers):>7} examples, {answers.sum():>6} yes; held out: "
        f"precision {right / max(said.sum(), 1):.3f}, recall {right / max(true.sum(), 1):.3f}"
    )
    return booster


def _with_strangers(values: Matrix, names: list[str], seed: int) -> Matrix:
    """Gives some examples the surroundings of others.

    In generated documents those alone give a heading away, whereas on real pages the reading order is often
    disturbed. This makes the model lean on a block's own look and wording too.
    """
    random, values = np.random.default_rng(seed), values.copy()
    for group in SURROUNDINGS:
        columns = np.flatnonzero([name.startswith(group) for name in names])
        rows = np.flatnonzero(random.random(len(values)) < STRANGERS)
        values[np.ix_(rows, columns)] = values[np.ix_(random.permutation(len(values))[: len(rows)], columns)]
    return values


def model_text(booster: lightgbm.Booster, names: list[str]) -> str:
    """The model as the loader reads it, a tree a line."""
    trees = [_plain(tree["tree_structure"], names) for tree in booster.dump_model()["tree_info"]]
    return "[\n" + ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in trees) + "\n]\n"


def _plain(node: dict[str, Any], names: list[str]) -> Tree:
    if "leaf_value" in node:
        return round(node["leaf_value"] / LEAF_UNIT)
    low, high = _plain(node["left_child"], names), _plain(node["right_child"], names)
    # Rounded down, because LightGBM parts 0 from what is less at a tiny negative number.
    return [names[node["split_feature"]], math.floor(node["threshold"] * 1e4) / 1e4, low, high]


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--stage", "stages", multiple=True, type=click.Choice(list(STAGES)), default=list(STAGES))
@click.option("--cache", type=Path, help="For the analysed pages. By default CORPUS/.cache.")
@click.option("--seed", default=0)
def main(corpus: Path, stages: tuple[str, ...], cache: Path | None, seed: int) -> None:
    """Fit the models to the documents in CORPUS, and write them into the loader."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    for stage in stages:
        for model, examples in sorted(gather(stage, corpus, cache or corpus / ".cache").items()):
            model_file(model).write_text(model_text(fit(model, examples, seed), examples.names))
        forest.cache_clear()


if __name__ == "__main__":
    main()
