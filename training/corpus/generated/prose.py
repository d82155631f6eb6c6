"""Text to fill documents with: sentences and titles from Debian's manuals, and wording from templates."""

import html
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

from training.corpus import debian

Register = Literal["technical", "academic", "business", "legal"]

_DATA = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
PHRASES: dict[str, list[str]] = {name: choices.split("|") for name, choices in _DATA["phrases"].items()}
LANGUAGES = tuple(_DATA["words"])
CJK = ("zh", "ja")
SYLLABLES = (
    "al",
    "ber",
    "cor",
    "da",
    "en",
    "fi",
    "gan",
    "hol",
    "is",
    "lo",
    "mar",
    "nes",
    "ri",
    "son",
    "ta",
    "vik",
)
MONTHS = ("January", "March", "April", "June", "July", "September", "October", "December")
# Every font has these; the scripts' own letters are kept out of languages that do not use them.
PRINTABLE = " -~¡-¬®-ÿ–—‘’“”„…"
SCRIPTS = {"ru": "Ѐ-џ", "zh": "、-ヿ一-鿿！-？", "ja": "、-ヿ一-鿿！-？"}


class Words(NamedTuple):
    """The fixed words of a language."""

    figure: str
    table: str
    chapter: str
    contents: str
    page: str
    article: str
    part: str
    note: str
    references: str
    abstract: str
    appendix: str


@dataclass(frozen=True)
class Library:
    """Real text in one language."""

    language: str
    sentences: list[str]
    titles: list[str]
    listings: list[str]

    @classmethod
    def from_html(cls, language: str, pages: Iterable[str]) -> "Library":
        markup = "\n".join(pages)
        printable = re.compile(f"[\n{PRINTABLE}{SCRIPTS.get(language, '')}]+")

        def texts(tag: str) -> list[str]:
            found = re.findall(rf"<({tag})\b[^>]*>(.*?)</\1>", markup, re.DOTALL)
            plain = (html.unescape(re.sub("<[^>]+>|¶", "", inner)).replace("\xa0", " ") for _, inner in found)
            return sorted({text.strip() for text in plain if printable.fullmatch(text)})

        def fits(text: str, shortest: int, longest: int) -> bool:
            has_long_word = re.search("[!-~]{22}", text)
            return shortest <= len(text) <= longest and text[0].isalpha() and not has_long_word

        sentences = (s for p in texts("p") for s in re.split(r"(?<=\.) (?=\w)|(?<=。)", " ".join(p.split())))
        titles = (
            re.sub(r"^(\w+ )?[\dA-Z][\d.]*\. ", "", " ".join(title.split())) for title in texts("h[2-5]")
        )
        return cls(
            language,
            [s for s in sentences if fits(s, 20, 260) and s.endswith((".", "。")) and not s[0].islower()],
            [title for title in titles if fits(title, 2, 80)],
            [code for code in texts("pre") if code.count("\n") < 14 and not re.search(".{64}", code)],
        )


def load_libraries(cache: Path) -> list[Library]:
    """The Installation Guide in each language, and in English also Debian's policy manuals."""
    guide = debian.unpack(debian.PROSE_PACKAGE, cache)
    libraries = []
    for language in LANGUAGES:
        paths = list(guide.rglob(f"{language}*/*.html"))
        if language == "en":
            paths += debian.unpack("debian-policy", cache).rglob("*.html")
        pages = (path.read_text(encoding="utf-8") for path in sorted(paths) if path.is_file())
        libraries.append(Library.from_html(language, pages))
    return libraries


class Prose:
    """Draws text at random. Only English has registers; other languages read like a manual throughout."""

    def __init__(self, rng: Random, library: Library, register: Register) -> None:
        self.rng, self.library = rng, library
        self.language = library.language
        self.register = register if self.language == "en" else "technical"
        self.words = Words(*_DATA["words"][self.language].split("|"))

    def fill(self, template: str) -> str:
        """The template, with each {name} replaced by a phrase or a made-up value."""
        return re.sub(r"\{(\w+)\}", lambda match: self._phrase(match[1]), template)

    def sentence(self) -> str:
        if self.register in ("business", "legal") and self.rng.random() < 0.7:
            return capitalize(self._phrase(f"{self.register}_sentence"))
        return self.rng.choice(self.library.sentences)

    def sentences(self, fewest: int, most: int) -> str:
        space = "" if self.language in CJK else " "
        return space.join(self.sentence() for _ in range(self.rng.randint(fewest, most)))

    def fragment(self, most_words: int = 9) -> str:
        """The start of a sentence, without a full stop."""
        count = self.rng.randint(2, most_words)
        sentence = self.sentence()
        start = sentence[: 2 * count] if self.language in CJK else " ".join(sentence.split()[:count])
        return start.strip(" .,;:。")

    def headline(self) -> str:
        """A title that is a whole statement."""
        sentence = self.sentence()
        return (
            sentence.rstrip(".。")
            if len(sentence) < (60 if self.language in CJK else 170)
            else self.fragment(16)
        )

    def title(self) -> str:
        if self.rng.random() < 0.06:
            return self.rng.choice((self.headline(), self.fragment(16)))
        if self.register != "technical" and self.rng.random() < (
            0.6 if self.register == "academic" else 0.95
        ):
            return capitalize(self._phrase(f"{self.register}_title"))
        return self.rng.choice(self.library.titles)

    def label(self) -> str:
        """A few words, as for a table's row."""
        if self.register in ("business", "legal"):
            return capitalize(self._phrase(self.rng.choice(("metric", "topic", "segment"))))
        return min(self.rng.choices(self.library.titles, k=5), key=len)

    def identifier(self) -> str:
        stem = self.rng.choice("_-.").join(self._name().lower() for _ in range(self.rng.randint(1, 2)))
        return self.rng.choice(("{}", "{}()", "--{}", "{}.conf", "{}(name, size)")).format(stem)

    def listing(self) -> str:
        return self.rng.choice(self.library.listings).replace(" ", "\xa0")

    def _name(self) -> str:
        return "".join(self.rng.sample(SYLLABLES, self.rng.randint(2, 3))).capitalize()

    def _phrase(self, name: str) -> str:
        rng = self.rng
        match name:
            case "company":
                return f"{self._name()} {rng.choice(('Inc.', 'Group', 'plc', 'GmbH', 'Holdings', 'Ltd'))}"
            case "person":
                return f"{self._name()} {rng.choice(('', '', 'J. ', 'M. '))}{self._name()}"
            case "place":
                return self._name()
            case "year":
                return str(rng.randint(1995, 2026))
            case "date":
                return self.fill(rng.choice(("%s {small}, {year}", "{small} %s {year}")) % rng.choice(MONTHS))
            case "small":
                return str(rng.randint(1, 28))
            case "number":
                return str(rng.randint(100, 99999))
            case "amount":
                return (
                    f"{rng.choice('$$€£')}{rng.uniform(1, 999):.1f}{rng.choice((' million', 'm', 'bn', '0'))}"
                )
            case "percent":
                return f"{rng.uniform(1, 99):.{rng.randint(0, 1)}f}%"
        return self.fill(rng.choice(PHRASES[name]))


def capitalize(text: str) -> str:
    return text[:1].upper() + text[1:]


def title_case(text: str) -> str:
    return " ".join(capitalize(word) if len(word) > 3 else word for word in text.split())
