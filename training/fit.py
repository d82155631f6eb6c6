"""Fits the layout models to a corpus: `python -m training.fit CORPUS`."""

import hashlib
import json
import math
import pickle
import tomllib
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
from training.corpus.tables.build import SOURCE as TABLES
from training.examples import Example, Sample, break_examples, join_examples, read_sample, role_examples

Matrix = np.ndarray[Any, np.dtype[np.float32]]

# In this order, because each stage's examples come from the decisions of those before it.
STAGES: dict[str, Callable[[Sample], Iterator[Example]]] = {
    "breaks": break_examples,
    "roles": role_examples,
    "joins": join_examples,
}
SETTINGS = tomllib.loads(Path(__file__).with_name("models.toml").read_text("utf-8"))
MOST_PER_DOCUMENT = 150  # examples for one model; those of a longer document weigh less
DESIGNED_WEIGHT = 3  # designed pages are few and short, and the hardest
REPORT_WEIGHT = 15  # real annual reports are fewer still
HELD_OUT = 10  # one document in this many


@dataclass(slots=True)
class Examples:
    """One model's, as columns."""

    names: list[str] = field(default_factory=list)
    values: "array[float]" = field(default_factory=lambda: array("f"))
    answers: list[bool] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    held_out: list[bool] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def add(self, examples: list[Example], path: Path) -> None:
        if not self.names:
            model, features = examples[0].model, list(examples[0].features)
            _check_features(model, features)
            self.names = SETTINGS[model].get("features", features)
        for example in examples:
            self.values.extend(map(example.features.__getitem__, self.names))
        self.answers += [example.answer for example in examples]
        self.texts += [f"{path.parent.name}/{path.stem}: {example.text[:120]}" for example in examples]
        weight = DESIGNED_WEIGHT if path.stem.endswith(("-brochure", "-slides")) else 1
        weight = REPORT_WEIGHT if path.parent.name == "designed" else weight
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
    for path in sorted(set(corpus.glob("*/*.pdf")) - set(corpus.glob(f"{TABLES}/*.pdf"))):
        sample = cached_sample(path, cache, any_breaks=stage == "breaks")
        by_model = defaultdict(list)
        for example in STAGES[stage](sample):
            by_model[example.model].append(example)
        for model, examples in by_model.items():
            found[model].add(examples, path)
    return found


def fit(model: str, examples: Examples, seed: int) -> lightgbm.Booster:
    """Also prints how the model does on the documents that it was not fitted to."""
    settings = SETTINGS[model]
    values = np.frombuffer(examples.values, np.float32).reshape(-1, len(examples.names))
    answers, weights, held_out = map(np.array, (examples.answers, examples.weights, examples.held_out))
    parameters = {
        "objective": "binary",
        "num_leaves": settings.get("leaves", MOST_LEAVES),
        "learning_rate": settings.get("rate", 0.2),
        "min_data_in_leaf": settings.get("leaf size", 30),
        "lambda_l2": 10,
        "feature_fraction": 0.4,
        "max_bin": 63,
        "use_missing": False,
        "monotone_constraints": [_direction(settings, name) for name in examples.names],
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "verbose": -1,
    }
    known = _with_noise(values[~held_out], settings.get("noise", 0), seed)
    data = lightgbm.Dataset(known, answers[~held_out], weight=weights[~held_out])
    booster = lightgbm.train(parameters, data, settings["trees"])
    said, true = np.asarray(booster.predict(values[held_out], num_threads=1)) > 0.5, answers[held_out]
    right = (said & true).sum()
    print(
        f"{model:<10} {len(answers):>7} examples, {answers.sum():>6} yes; held out: "
        f"precision {right / max(said.sum(), 1):.3f}, recall {right / max(true.sum(), 1):.3f}"
    )
    return booster


def _check_features(model: str, known: list[str]) -> None:
    """A misspelt or outdated name would leave its feature unconstrained, without a sign."""
    listed = {name for key in ("features", "rising", "falling") for name in SETTINGS[model].get(key, ())}
    if unknown := sorted(listed.difference(known)):
        raise click.ClickException(
            f"models.toml: the model {model!r} has no feature {', '.join(map(repr, unknown))}"
        )


def _direction(settings: dict[str, Any], feature: str) -> int:
    return 1 if feature in settings.get("rising", ()) else -1 if feature in settings.get("falling", ()) else 0


def _with_noise(values: Matrix, share: float, seed: int) -> Matrix:
    """Gives a share of the examples another example's value, feature by feature.

    In generated documents a few features give the answer away, which on real pages often fail. This makes
    the model lean on all of them.
    """
    random, noisy = np.random.default_rng(seed), values.copy()
    for column in range(values.shape[1]):
        rows = np.flatnonzero(random.random(len(values)) < share)
        noisy[rows, column] = values[random.integers(len(values), size=len(rows)), column]
    return noisy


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
