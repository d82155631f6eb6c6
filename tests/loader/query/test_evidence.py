"""`evidence`: the passages nearest to a claim, and how they differ from it."""

import pytest

import pincite
from pincite.loader.query.passages import Passage
from pincite.loader.query.quotes.matching import find_quote
from tests.documents import Builder

TEXT = [
    "Leakage fell from 18% to 14% of supply.",
    "The Buyer shall pay the Seller $1,250.50 within thirty (30) days.",
    "The Agent is not liable for delays. We opened the Lyon depot on March 3, 2021.",
    "The night bias was −0.43 K. The board approved $2 billion for buybacks.",
    "Acme covers repairs. Two-thirds of tenants renewed. The deposit is [struck out: $900] $700.",
]
TABLE = [
    ["", "Fourth Quarter 2015", "Year 2015", "Year 2014"],
    ["Operating income", "$ 91,200", "$ 305,826", "$ 280,100"],
    ["Total current assets", "10", "5,839", "4,821"],
    ["Total assets", "20", "12,707", "11,726"],
    ["Financing cash flow", "(5)", "(341,754)", "12,000"],
    ["Total secured debt", "1", "77", "2"],
]


@pytest.fixture(scope="module")
def document():
    document = Builder().paragraph(*TEXT).table(TABLE).document(title="Valley Water")
    document.tables[0].title, document.tables[0].unit = "Key figures", "in thousands"
    return document


@pytest.mark.parametrize(
    ("claim", "start", "differences"),
    [
        ("Leakage dropped to 14 percent", "Leakage", []),
        ("Leakage fell to 15%", "Leakage", ["number: 15%"]),
        ("Leakage fell from 14% to 18% of supply", "Leakage", ["number: 14%", "number: 18%"]),
        ("The Buyer must pay $1250.5 within 30 days", "The Buyer", []),
        (
            "The Buyer must pay €1,250.50 within 30 months",
            "The Buyer",
            ["number: €1,250.50", "number: 30 months"],
        ),
        ("The Seller shall pay the Buyer", "The Buyer", ["name: Seller", "name: Buyer"]),
        ("The Agent isn't liable for any delay", "The Agent", []),
        ("The Agent is liable for delays", "The Agent", ["negation: only the passage has “not”"]),
        ("Acme never covers repairs", "Acme", ["negation: only the claim has “never”"]),
        ("Globex covers repairs", "Acme", ["name: Globex"]),
        ("Valley Water opened its Lyon depot on 2021-03-03", "We opened", []),
        ("The Porto depot opened on 4 March 2021", "We opened", ["date: 4 March 2021", "name: Porto"]),
        ("The night bias was 0.43 K", "The night", ["number: 0.43 K"]),
        ("The board approved $2,000 million for buybacks", "The board", []),
        ("The board approved $2 million for buybacks", "The board", ["number: $2 million"]),
        ("67% of tenants renewed", "Two-thirds", []),
        ("The deposit is $900", "The deposit", ["number: $900"]),
        ("Operating income was $305.8 million in 2015", "Operating", []),
        ("Operating income was $305.9 million in 2015", "Operating", ["number: $305.9 million"]),
        ("Operating income was $305,826 in 2015", "Operating", ["number: $305,826"]),
        (
            "Operating income was $305.8 million in 2014",
            "Operating",
            ["column: $305.8 million is under Year 2015"],
        ),
        ("Operating income was $91.2m in 2015", "Operating", ["column: $91.2m is under Fourth Quarter 2015"]),
        ("Operating income was $91.2 million in the fourth quarter of 2015", "Operating", []),
        (
            "Total assets were 12,707 in 2014 and 11,726 in 2015",
            "Total assets",
            ["column: 12,707 is under Year 2015"],
        ),
        ("Total assets were 5,839 thousand in 2015", "Total assets", ["number: 5,839 thousand"]),
        (
            "Net income was 305,826 thousand in 2015",
            "Operating",
            ["row: the passage is about Operating income"],
        ),
        (
            "Total debt was 77 thousand in 2015",
            "Total secured",
            ["row: the passage is about Total secured debt"],
        ),
        ("Financing cash flow was 341,754 in 2015", "Financing", ["number: 341,754"]),
        ("Financing cash flow was an outflow of $342 million in 2015", "Financing", []),
    ],
)
def test_the_nearest_passage_comes_first_with_its_differences(document, claim, start, differences):
    best = document.evidence(claim)[0]
    assert best.citation.sentence.startswith(start) and best.differences == differences


def test_a_row_comes_with_its_title_unit_and_header(document):
    best, second = document.evidence("Total assets in 2015", k=2)
    title, unit, header, row = best.citation.text.splitlines()
    assert (title, unit, header) == ("Key figures", "in thousands", " | ".join(TABLE[0]))
    assert row == best.citation.sentence == " | ".join(TABLE[3])
    assert best.citation.locations and not best.citation.exact
    assert 1 > best.citation.score > second.citation.score > 0


@pytest.mark.parametrize("claim", ["Feed the sourdough", "", "the"])
def test_a_claim_that_shares_no_word_has_no_evidence(document, claim):
    assert document.evidence(claim) == []


def test_an_estimate_is_shown_as_unsure_and_never_cited_or_located():
    document = Builder().table([["Year", "North", "South"], ["2025", "412", "≈380"]]).document()
    chunks = pincite.chunk(document)
    for quote, is_printed in ("2025 | 412", True), ("412 | ≈380", False), ("≈380", False), ("380", False):
        assert bool(document.cite(quote)) == bool(pincite.cite(quote, among=chunks)) == is_printed
    assert document.locate(412) and not document.locate(380)
    assert document.evidence("South lost 380 in 2025")[0].differences == ["unsure: ≈380"]


def test_no_quote_overlaps_an_unsure_range():
    passages = [Passage("The rate rose to 44%[?] in May.")]
    assert any(find_quote("The rate rose to", passages)) and not any(find_quote("rose to 44% in", passages))


def test_dollars_keep_their_commas_among_european_amounts():
    document = Builder().paragraph("We paid 4.904,94 € for pipes.", "We paid $305,826 for pumps.").document()
    assert document.locate(305826) and document.locate(4904.94) and not document.locate(10**400)
