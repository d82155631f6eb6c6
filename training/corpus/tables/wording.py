"""What the cells of tables say: for each column, a function that makes up its next text."""

from collections.abc import Callable
from itertools import count

from training.corpus.generated.prose import capitalize, title_case
from training.corpus.generated.writer import Writer

Wording = Callable[[], str]


def word(writer: Writer) -> str:
    return max(writer.prose.label().split()[:2], key=len).strip(",.:;()?")[:13] or "Other"


def labels(writer: Writer) -> Wording:
    """Names of rows or of columns."""
    prose, numbers = writer.prose, count(1)
    stem = capitalize(word(writer))

    def method() -> str:
        name = writer.pick(
            "{place}", "{place}", "{place}-{small}B", "{place} et al. [{small}]", "{place} ({year})"
        )
        return prose.fill(writer.pick(name, name, name, name, "w/o {topic}", "+ {topic}", "Ours"))

    return writer.pick(
        prose.label,
        prose.label,
        lambda: title_case(prose.label()),
        lambda: title_case(prose.label()),
        lambda: writer.pick(prose.label(), capitalize(word(writer)), prose.fragment(8)),
        lambda: capitalize(word(writer)),
        lambda: writer.pick(word(writer), prose.label()).lower(),
        lambda: prose.label().upper(),
        lambda: prose.fill(writer.pick("{company}", "{person}")),
        lambda: prose.fill("{place}"),
        lambda: f"{stem} {next(numbers)}",
        lambda: prose.identifier().partition("(n")[0],
        method,
        method,
    )


def keys(writer: Writer) -> Wording:
    """Serial numbers, codes, dates and symbols."""
    numbers = count(writer.pick(1, 1, 1, 10, 1998, 2015))
    if writer.chance(0.4):
        form = writer.pick("{}", "{}", "{}", "{}.", "A{}", "2.{}", "00{}")
        return lambda: form.format(next(numbers))
    if writer.chance(0.25):
        return lambda: writer.pick(*"abkmnpxzKMNT") + writer.pick("", "", "1", "(0)", "max", " = 2")
    code = writer.pick(
        "{date}",
        "{small}/{small}/{year}",
        "{year}-10-{small}",
        "{small} Mar",
        "AB-{number}",
        "{small}–{small}",
    )
    return lambda: writer.prose.fill(code)


def numbers(writer: Writer) -> Wording:
    digits, largest = writer.pick((0, 1), (0, 2), (0, 4), (0, 6), (1, 2), (2, 2), (2, 4), (3, 0))
    form = writer.pick(
        *["{}"] * 12, "{}%", "{}%", "${}", "{} €", "{} ± 0.3", "{} (1.2)", "{}M", "{} kg", "{} days"
    )
    gap, gaps = writer.pick("–", "—", "-", "", "", "n/a", "0"), writer.pick(0, 0, 0, 0.1, 0.3)
    negative = writer.pick("{}", "{}", "({})", "-{}")

    def number() -> str:
        text = form.format(
            f"{10 ** writer.rng.uniform(largest - 2 if digits else max(largest - 2, 0), largest):,.{digits}f}"
        )
        return gap if writer.chance(gaps) else negative.format(text) if writer.chance(0.2) else text

    return number


def choices(writer: Writer) -> Wording:
    """One of a few short answers."""
    options = writer.pick(
        ("Yes", "No"),
        ("✓", "✗"),
        ("X", "", ""),
        ("High", "Medium", "Low"),
        ("string", "integer", "list of names", "boolean"),
        ("Level 1", "Level 2"),
        [capitalize(word(writer)) for _ in range(4)],
    )
    return lambda: writer.pick(*options)


def passages(writer: Writer) -> Wording:
    """Text that wraps, or that has lines of its own."""
    prose = writer.prose
    return writer.pick(
        lambda: prose.fragment(8),
        lambda: prose.fragment(16),
        lambda: title_case(prose.fragment(10)),
        lambda: writer.pick(prose.label(), prose.fragment(12), prose.sentence()),
        lambda: writer.pick(prose.label(), prose.fragment(12), prose.sentence()),
        prose.sentence,
        lambda: prose.sentences(1, 3),
        lambda: "\n".join(prose.sentence() for _ in writer.times(1, 2)),
        lambda: "\n".join(f"• {prose.fragment(8)}" for _ in writer.times(1, 3)),
        lambda: "\n".join(prose.label() for _ in writer.times(1, 3)),
        lambda: ", ".join(prose.fill("{place}") for _ in writer.times(1, 9)),
        lambda: prose.fill(writer.pick("{address}", "{person}\n{job}", "{company}")),
    )


def column_names(writer: Writer, *, are_numeric: bool) -> Wording:
    """Numbers may stand under years, or even under other numbers."""
    years, sizes = count(writer.rng.randint(2005, 2025), -1), count(writer.pick(1, 5), writer.pick(1, 5))
    size_form = writer.pick("{}", "{}", "{}%", "k = {}", "@{}", "({})", "Q{}")

    def name() -> str:
        return writer.pick(capitalize(word(writer)), capitalize(word(writer)), writer.prose.label())

    def measure() -> str:
        unit = writer.pick("", "", " (%)", " (kg)", "\n(in €)", "\n[m/s]", " ↑")
        return writer.pick(name(), word(writer)[:4].upper(), "Top-1", "n") + unit

    worded = (name, name, lambda: title_case(name()), lambda: name().upper(), lambda: word(writer).lower())
    numeric = (measure, measure, measure, lambda: str(next(years)), lambda: size_form.format(next(sizes)))
    return writer.pick(*worded, *(numeric if are_numeric else ()))
