"""`Index.find`, and the command over it."""

import json

import pytest

import pincite
from pincite.loader.query.occurrences import find_words
from tests.commands import EXAMPLES, run
from tests.documents import Builder
from tests.loader.query.test_citations import words_under

REPORT = EXAMPLES / "report.pdf"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with pincite.Index(tmp_path_factory.mktemp("finding"), embedder=None, max_tokens=64, overlap=20) as index:
        index.sync(REPORT, metadata={"customer": "acme"})
        yield index


@pytest.mark.parametrize(
    ("words", "text", "found"),
    [
        ("liable", "Liable, not liable, unreliable or liable².", ["Liable", "liable", "liable"]),
        ("2019", "FY2019, 2019-2020, 03/02/2019, 12019 and 2019.5", ["2019"] * 3),
        ("1134000", "$1,134,000, (1.134.000), 113,400.0 or 11,134,000", ["1,134,000", "1.134.000"]),
        ("4904.94", "4.904,94 € or 490,494", ["4.904,94"]),
        ("1.5", "15 or 1.5% or 1.55", ["1.5"]),
        ("41%", "41 or 41%", ["41%"]),
        ("U.S.", "us or the U.S. or the U.S", ["U.S.", "U.S"]),
        ("C++", "C or C++", ["C++"]),
        ("cafe", "Café, cafés", ["Café"]),
        ("増加", "売上は増加した", ["増加"]),
        ("…", "so … on", []),
    ],
)
def test_whole_words_and_numbers_are_found_whatever_stands_around_them(words, text, found):
    elements = Builder().paragraph(text).paragraph(text, type="footer").elements
    assert [match.excerpts[0].text for match in find_words(words, elements)] == found


def test_each_occurrence_counts_once_in_headings_and_in_what_chunks_repeat(index):
    printed = " ".join(one.text for one in pincite.load(REPORT).content() if one.type != "contents")
    for word in "leaks", "road", "material":
        found = index.find(word)
        assert len(found) == printed.lower().replace(".", " ").replace(",", " ").split().count(word) > 0
        assert all(word in words_under(REPORT, one.locations).lower() for one in found)


def test_the_filters_are_those_of_search(index):
    every = index.find("road")
    assert index.find("road", where={"customer": "acme"}, files="rep*") == every
    assert index.find("road", where={"customer": "globex"}) == index.find("") == []
    page = every[-1].pages[0]
    assert index.find("road", pages=page) == [one for one in every if one.pages == [page]]
    assert index.find("road", types="table") == [one for one in every if " | " in one.sentence]
    under = index.find("leaks", heading="fixing leaks")
    assert under[0].sentence.endswith("Finding and fixing leaks") and not index.find("leaks", heading="zebra")
    with pytest.raises(TypeError, match="'file'"):
        index.find("road", file="report.pdf")


def test_the_command_prints_each_place_and_the_counts(index):
    for place in [REPORT], ["--index", index.location]:
        assert "Occurrences: 1. Files: 1.\n" in (shown := run("find", "1134000", *place).stdout)
        assert "Viaduct Road | Mill Lane" in shown and "report.pdf: 1, on p. " in shown
        lines = run("find", "road", *place, "--json").stdout.splitlines()
        assert list(map(json.loads, lines)) == [one.to_dict() for one in index.find("road")]
        assert run("find", "sourdough", *place).exit_code == 1
