"""How well `cite` finds quotes and refuses false ones: `python -m eval.citations FOLDER...`.

Quotes are sentences as another reader, PDFium, gives them. Every third file is held out: its misses are never
listed, so that nothing is tuned on it.
"""

import random
import statistics
import tempfile
import time
import zlib
from collections import defaultdict
from pathlib import Path

import click

import pincite
from eval.quotes import ALTERATIONS, Sentence, Word, letters, paraphrased, read_sentences, spliced
from pincite import Citation, Location


def is_held_out(path: Path) -> bool:
    return zlib.crc32(path.name.encode()) % 3 == 0


def overlap(sentence: Sentence, locations: list[Location], page_words: list[Word]) -> float:
    """Of the words that are the sentence's or lie under the boxes, the share that are both."""
    boxes = [location.bbox for location in locations if location.page == sentence.page]
    marked = {
        word
        for word in page_words
        if any(left <= word.x <= right and bottom <= word.y <= top for left, bottom, right, top in boxes)
    }
    return len(marked & set(sentence.words)) / len(marked | set(sentence.words))


class Scores:
    def __init__(self) -> None:
        self.values: defaultdict[str, list[float]] = defaultdict(list)
        self.misses: list[str] = []
        self.seconds: list[float] = []

    def add(self, measure: str, value: float, note: str) -> None:
        self.values[measure].append(value)
        if value < 0.9:
            self.misses.append(f"{measure} {value:.2f} {note}")


class FileTest:
    """Cites sentences of one file: in its document, among five hits, and in the whole index."""

    def __init__(self, path: Path, pages: int, index: pincite.Index, scores: Scores) -> None:
        self.path, self.index, self.scores = path, index, scores
        self.sentences, self.words, self.letters = read_sentences(path, pages)
        self.document = pincite.load(path, pages=range(1, pages + 1), ocr="off", workers=1)
        self.chance = random.Random(path.name)

    def true_quote(self, sentence: Sentence) -> None:
        quote, note = sentence.text, f"{self.path.name} p{sentence.page}: {sentence.text!r}"
        is_unique = self.letters.count(letters(quote)) == 1
        citation = self.document.cite(quote)
        is_found = citation is not None and (sentence.page in citation.pages or not is_unique)
        self.scores.add("found" if sentence.is_one_block else "found, scattered text", is_found, note)
        if not sentence.is_one_block:
            return
        self.scores.add("exact", bool(citation and citation.exact), note)
        self.scores.add("found in the index", self.index.cite(quote) is not None, note)
        among_hits = self._among_hits(quote, sentence)
        self.scores.add("found among hits", among_hits is not None, note)
        estimate = self.document.cite(quote, source="missing.pdf")
        for name, found in [("", citation), (" among hits", among_hits), (", estimated", estimate)]:
            if found and is_unique:
                share = overlap(sentence, found.locations, self.words[sentence.page])
                self.scores.add(f"overlap{name}", share, note)
        if reworded := paraphrased(quote, self.chance):
            self.scores.add("reworded found", self.document.cite(reworded) is not None, repr(reworded))

    def altered_quotes(self, sentence: Sentence) -> None:
        quotes = {name: alter(sentence.text, self.chance) for name, alter in ALTERATIONS.items()}
        if (other := self.chance.choice(self.sentences)) != sentence:
            quotes["two halves spliced"] = spliced(sentence.text, other.text)
        for kind, quote in quotes.items():
            if quote:
                self.false_quote(kind, quote, sentence)

    def false_quote(self, kind: str, quote: str, near: Sentence) -> None:
        if letters(quote) in self.letters:
            return
        wrong = self.document.cite(quote)
        for label in ("refused", f"  {kind}"):
            self.scores.add(label, wrong is None, f"{self.path.name}: {quote!r} -> {wrong and wrong.text!r}")
        self.scores.add("refused among hits", self._among_hits(quote, near) is None, repr(quote))

    def _among_hits(self, quote: str, near: Sentence) -> Citation | None:
        query = near.text.translate(dict.fromkeys(map(ord, '"“”')))
        hits = self.index.search(query, mode="keyword", files=self.path, pages=near.page)
        start = time.process_time()
        citation = self.index.cite(quote, among=hits)
        self.scores.seconds.append(time.process_time() - start)
        return citation


def report(seen: Scores, held_out: Scores) -> None:
    print(f"{'':<28}{'seen':>16}{'held out':>16}")
    for name in sorted(seen.values, key=lambda name: (name.startswith(" "), name)):
        columns = [scores.values[name] for scores in (seen, held_out)]
        print(f"{name:<28}" + "".join(f"{statistics.fmean(c or [0]):>9.3f}{len(c):>7}" for c in columns))
    cuts = statistics.quantiles(seen.seconds + held_out.seconds, n=100)
    print(f"CPU ms among hits: median {1000 * cuts[49]:.0f}, 95th percentile {1000 * cuts[94]:.0f}")


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--files", default=12, help="Files from each folder.")
@click.option("--pages", default=8, help="Take sentences from this many of each file's first pages.")
@click.option("--sentences", default=10, help="Sentences from each file.")
@click.option("--misses", is_flag=True, help="List the misses, but for those in held-out files.")
def main(folders: tuple[Path, ...], files: int, pages: int, sentences: int, misses: bool) -> None:
    """Print the shares of quotes found and of false ones refused, and how well the boxes fit."""
    seen, held_out = Scores(), Scores()
    groups = [sorted(folder.rglob("*.pdf")) for folder in folders]
    groups = [random.Random(0).sample(paths, min(files, len(paths))) for paths in groups]
    strangers: list[str] = []  # sentences from the folders before this one
    with tempfile.TemporaryDirectory() as place, pincite.Index(place, embedder=None) as index:
        index.sync(*groups, ocr="off", workers=1)
        for paths in groups:
            taken = []
            for path in paths:
                test = FileTest(path, pages, index, held_out if is_held_out(path) else seen)
                for sentence in test.chance.sample(test.sentences, min(sentences, len(test.sentences))):
                    test.true_quote(sentence)
                    if sentence.is_one_block:
                        taken.append(sentence.text)
                        test.altered_quotes(sentence)
                    if strangers:
                        test.false_quote("another file's", test.chance.choice(strangers), sentence)
            strangers += taken
    if misses:
        print("\n".join(sorted(miss for miss in seen.misses if not miss.startswith("refused 0"))))
    report(seen, held_out)


if __name__ == "__main__":
    main()
