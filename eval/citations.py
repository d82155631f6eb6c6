"""How well `cite` finds quotes and refuses false ones: `python -m eval.citations FOLDER...`.

Quotes are sentences as another reader, PDFium, gives them. Every third file is held out: its misses are never
listed, so that nothing is tuned on it.
"""

import random
import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import click

import pincite
from eval.quotes import ALTERATIONS, Sentence, Word, letters, paraphrased, read_sentences, spliced
from pincite import Citation, Location

Cite = Callable[[str], Citation | None]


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

    def add(self, measure: str, value: float, note: str) -> None:
        self.values[measure].append(value)
        if value < 0.9:
            self.misses.append(f"{measure} {value:.2f} {note}")


def measure(path: Path, pages: int, count: int, strangers: list[str], scores: Scores) -> list[str]:
    """Scores one file, and returns its sentences. `strangers` are sentences of other files."""
    sentences, words, all_letters = read_sentences(path, pages)
    document = pincite.load(path, pages=range(1, pages + 1), ocr="off", workers=1)
    chance = random.Random(path.name)
    chosen = chance.sample(sentences, min(count, len(sentences)))
    copies = Counter(letters(sentence.text) for sentence in sentences)
    for sentence in chosen:
        where = f"{path.name} p{sentence.page}"
        citation = document.cite(sentence.text)
        is_unique = copies[letters(sentence.text)] == all_letters.count(letters(sentence.text)) == 1
        is_found = citation is not None and (sentence.page in citation.pages or not is_unique)
        scores.add(
            "found" if sentence.is_one_block else "found, scattered text",
            is_found,
            f"{where}: {sentence.text!r}",
        )
        if citation is None:
            continue
        scores.add("exact", citation.exact, f"{where}: {sentence.text!r} -> {citation.text!r}")
        if is_unique:
            estimate = document.cite(sentence.text, source="missing.pdf")
            for name, found in [("overlap", citation), ("overlap, estimated", estimate)]:
                share = overlap(sentence, found.locations if found else [], words[sentence.page])
                scores.add(name, share, f"{where}: {sentence.text!r}")
        if sentence.is_one_block and (shorter := paraphrased(sentence.text, chance)):
            scores.add("paraphrases found", document.cite(shorter) is not None, f"{where}: {shorter!r}")
        false_quotes = {name: alter(sentence.text, chance) for name, alter in ALTERATIONS.items()}
        false_quotes["two halves spliced"] = spliced(sentence.text, chance.choice(sentences).text)
        for name, altered in false_quotes.items() if sentence.is_one_block else []:
            if altered and letters(altered) not in all_letters:
                wrong = document.cite(altered)
                for label in ("refused", f"  {name}"):
                    scores.add(label, wrong is None, f"{where}: {altered!r} -> {wrong and wrong.text!r}")
    for stranger in chance.sample(strangers, min(len(chosen), len(strangers))):
        if letters(stranger) not in all_letters:
            wrong = document.cite(stranger)
            for label in ("refused", "  another file's"):
                scores.add(label, wrong is None, f"{path.name}: {stranger!r} -> {wrong and wrong.text!r}")
    return [sentence.text for sentence in chosen]


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--files", default=12, help="Files from each folder.")
@click.option("--pages", default=8, help="Read this many of each file's first pages.")
@click.option("--sentences", default=10, help="Sentences from each file.")
@click.option("--misses", is_flag=True, help="List the misses, but for those in held-out files.")
def main(folders: tuple[Path, ...], files: int, pages: int, sentences: int, misses: bool) -> None:
    """Print the shares of quotes found and of false ones refused, and how well the boxes fit."""
    tuned, held_out = Scores(), Scores()
    strangers: list[str] = []
    for folder in folders:
        paths = sorted(folder.rglob("*.pdf"))
        taken = []
        for path in random.Random(0).sample(paths, min(files, len(paths))):
            taken += measure(path, pages, sentences, strangers, held_out if is_held_out(path) else tuned)
        strangers += taken
    if misses:
        print("\n".join(sorted(miss for miss in tuned.misses if not miss.startswith("refused"))))
    print(f"{'':<28}{'seen':>16}{'held out':>16}")
    for name in sorted(tuned.values, key=lambda name: name.startswith(" ") or name == "refused"):
        columns = [scores.values[name] for scores in (tuned, held_out)]
        print(f"{name:<28}" + "".join(f"{statistics.fmean(c or [0]):>9.3f}{len(c):>7}" for c in columns))


if __name__ == "__main__":
    main()
