"""Builds the corpus and fits the models to it: `python -m training OUT`."""

from typing import Any

import click

from training import fit, fit_tables
from training.corpus.__main__ import main as build_corpus


@click.command(params=list(build_corpus.params), context_settings={"show_default": True})
@click.pass_context
def main(context: click.Context, /, **options: Any) -> None:
    """Build the corpus in OUT, fit the models to it, and write them into the loader."""
    context.invoke(build_corpus, **options)
    # Tables first, as the other models see only the text that is in none.
    context.invoke(fit_tables.main, corpus=options["out"], seed=options["seed"])
    context.invoke(fit.main, corpus=options["out"], seed=options["seed"])


if __name__ == "__main__":
    main()
