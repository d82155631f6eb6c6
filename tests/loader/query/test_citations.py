import unicodedata

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pincite
from pincite.loader.query.passages import Passage
from pincite.loader.query.quotes.matching import match_quote
from pincite.loader.query.quotes.terms import MEANINGS, stem
from pincite.loader.query.quotes.vocabulary import CONTRASTS
from tests.documents import Builder
from tests.pdfs import PROSE, Pdf

TEXT = [
    "Leakage fell from 18% to 14% of supply, the lowest level since meters were installed.",
    "The Buyer shall pay the Seller $1,250.50 within 30 days. The Seller is not liable for delays.",
    "Renewals were 91% in Europe and 85% in the US. In no event shall the Agent be bound by a forecast.",
    "The margin was -4.5% in “Northern” stores, and the café didn't open. It is unlawful to resell tickets.",
]
TABLE = [["Measure", "US", "Europe"], ["Churn", "7%", "12%"], ["Net income", "(644)", "1,020"]]


@pytest.fixture(scope="module")
def document():
    return Builder().heading("Results").paragraph(*TEXT).table(TABLE, "Table 1: Regions").document()


def words_under(path, locations):
    found = []
    with pymupdf.open(path) as pdf:
        for at in locations:
            page = pdf[at.page - 1]
            box = pymupdf.Rect(pincite.to_top_left(at.bbox, page.rect.width, page.rect.height))
            for x0, y0, x1, y1, word, *_ in page.get_text("words"):
                if pymupdf.Point((x0 + x1) / 2, (y0 + y1) / 2) * page.rotation_matrix in box:
                    found.append(word)
    return unicodedata.normalize("NFKC", " ".join(found))


def saved(pdf, folder):
    path = folder / "file.pdf"
    path.write_bytes(pdf.to_bytes())
    return path


@pytest.mark.parametrize(
    ("quote", "printed"),
    [
        ("leakage FELL from 18%", "Leakage fell from 18%"),
        ("> **Leakage** fell [from](https://example.org) `18%`", "Leakage fell from 18%"),
        ("the low-\nest level", "the lowest level"),
        (
            '-4.5% in "Northern" stores, and the cafe didn’t',
            "-4.5% in “Northern” stores, and the café didn't",
        ),
        ("$1250.50 within 30 days.", "$1,250.50 within 30 days."),
        ("Leakage fell ... to 14% […] since meters", "Leakage fell … to 14% … since meters"),
        ("installed. The Buyer", "installed.\nThe Buyer"),
        ("| Churn | 7% | 12% |", "Churn | 7% | 12%"),
        ("<td>Net income</td><td>(644)</td>", "Net income | (644)"),
    ],
)
def test_the_printed_wording_is_exact_however_it_is_copied(document, quote, printed):
    citation = document.cite(quote)
    assert (citation.text, citation.exact, citation.score) == (printed, True, 1)


@pytest.mark.parametrize(
    ("quote", "start"),
    [
        ("Leakage dropped to 14 percent of supply", "Leakage fell"),
        ("The Buyer must pay the Seller $1,250.50 in thirty days", "The Buyer"),
        ("The Seller isn't liable for any delay", "The Seller is not"),
        ("renewals were 85% in the U.S.", "Renewals"),
        ("churn was 7% in the US", "Churn | 7%"),
        ("Europe had a churn of 12%", "Churn | 7%"),
        ("net income in the US was -644", "Net income"),
        ("The Seller is not liable for delays. Leakage fell from 18% to 14% of supply.", "The Seller"),
    ],
)
def test_a_paraphrase_gets_its_sentence_or_row_and_a_lower_score(document, quote, start):
    citation = document.cite(quote)
    assert citation.text.startswith(start) and not citation.exact and 0.5 < citation.score < 1


@pytest.mark.parametrize(
    "quote",
    [
        "Leakage fell from 18% to 15% of supply",
        "Leakage fell from 14% to 18% of supply",
        "Leakage fell from 18% to 1.4% of supply",
        "Leakage rose from 18% to 14% of supply",
        "Leakage fell from 18% to 1",
        "It is unlawful to resell from 18% to 14% of supply, the lowest level since meters were installed",
        "Leakage fell from 18% to 14% of supply, the lowest level to be bound by a forecast",
        "The Buyer shall pay the Seller $1,250.50 within 30 days. The 91% in Europe and 85% in the US",
        "Leakage fell by 14% of supply",
        "Leakage fell from 18% to 14% of supply, the lowest level since angry local crews struck",
        "The Seller shall pay the Buyer $1,250.50 within 30 days",
        "The Lender shall pay the Seller $1,250.50 within 30 days",
        "the lender shall pay the seller $1,250.50 within 30 days",
        "The Buyer shall pay the Seller €1,250.50 within 30 days",
        "The Buyer shall pay the Seller $1,250.50 within 30 months",
        "The Buyer shall not pay the Seller $1,250.50 within 30 days",
        "The Buyer may pay the Seller $1,250.50 within 30 days",
        "The Seller is liable for delays",
        "The Seller is ... liable for delays",
        "liable for delays",
        "The Agent shall be bound by a forecast",
        "Renewals were 91% in the US",
        "Renewals were 85% in Europe",
        "The margin was 4.5% in Northern stores",
        "the café did open",
        "lawful to resell tickets",
        "churn was 12% in the US",
        "churn was 12% in the US and 7% in Europe",
        "Churn 71 2",
        "The Seller is not liable for delays. The Seller makes sourdough bread.",
        "Feed the starter twice a day",
        "",
        "…",
    ],
)
def test_an_altered_or_invented_quote_is_refused(document, quote):
    assert document.cite(quote) is None


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        (r"The rate $\alpha \leq \frac{1}{2}$ holds for all runs.", "The rate α ≤ 1/2 holds"),
        (r"The rate $\alpha_{i}$ holds for all runs.", r"rate $\alpha_i$ holds"),
        (r"It costs $5 when $\alpha$ is small.", "costs $5 when α is small"),
        ("Costs doubled[^3] in the spring.", "Costs doubled in the spring"),
        ("Costs doubled[^3] in the spring.", "Costs doubled3 in the spring"),
        ("Costs doubled¹ in the spring.", "Costs doubled[^7] in the spring"),
        ("Sales in 2019¹ beat the plan.", "Sales in 2019 beat the plan"),
        ("Four-in-ten agree.", "Four-in\ufffeten agree"),
        ("Call `open_pdf` to read it.", "Call open_pdf to read it"),
        ("Pay [redacted] by Friday at noon.", "Pay … by Friday at noon"),
        ("売上は平成28年に増加した。", "平成２８年に増加"),
        ("بلغ العدد ٤٩ طالبًا في الصف", "العدد 49 طالبا"),
    ],
)
def test_words_around_markup_and_in_other_scripts_are_exact(text, quote):
    assert match_quote(quote, [Passage(text)]).score == 1


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        (r"The rate $\alpha \leq 2$ holds for all runs.", "The rate α ≥ 2 holds for all runs"),
        ("The tank holds 10⁶ litres of water.", "The tank holds 10 litres of water"),
        ("Pay [redacted] by Friday at noon.", "Pay $500 by Friday at noon"),
        ("Acme's sales were 5 million and Globex's sales were 7 million.", "Acme's sales were 7 million"),
        ("Sales rose to 5 million and costs to 7 million.", "Sales rose to 7 million"),
        ("Risks include, but are not limited to, floods.", "Risks include, but are limited to, floods"),
        ("Cover is limited to floods in spring.", "Cover is not limited to floods in spring"),
        (
            "Crews test the valves in spring and flush the mains in autumn. We flush the valves in autumn.",
            "Crews test the valves in autumn",
        ),
        ("公司不承担任何责任。", "公司承担任何责任"),
        ("Der Vertrag kann nicht gekündigt werden.", "Der Vertrag kann gekündigt werden"),
    ],
)
def test_markup_and_other_scripts_hide_no_change(text, quote):
    assert match_quote(quote, [Passage(text)]) is None


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (
            "The tenant shall give the agent the keys.",
            "The tenant must give the agent keys",
            "The agent shall give the tenant the keys",
        ),
        (
            "Acme will invoice Globex for repairs.",
            "Acme invoices Globex for repairs",
            "Acme is invoiced by Globex for repairs",
        ),
        (
            "Offices opened in Lyon and Porto last spring.",
            "Offices opened in Porto and Lyon",
            "Offices opened in Lyon or Porto last spring",
        ),
        (
            "The pump did not reach full pressure.",
            "The pump failed to reach full pressure",
            "The pump reached full pressure",
        ),
        (
            "The board has the power to sign leases.",
            "The board has power to sign leases",
            "The board lacks the power to sign leases",
        ),
        ("Note that crews work at weekends.", "Crews do work at weekends", "Not all crews work at weekends"),
        (
            "Where possible, logs must be kept on site.",
            "Logs must be kept on site if possible",
            "Where impossible, logs must be kept on site",
        ),
        (
            "Staff get parental leave after the trial period.",
            "The report says that staff get parental leave",
            "Staff get unpaid parental leave after the trial period",
        ),
        (
            "All members may vote on the budget.",
            "Members can vote on the budget",
            "Only members may vote on the budget",
        ),
        (
            "The loan was $475 million on December 31.",
            "The loan was $475M on Dec. 31",
            "The loan was $475k on December 31",
        ),
        (
            "The loan was $475 million in the end.",
            "The loan was about $475 million",
            "The loan was $475 in the end",
        ),
        (
            "Group net sales of $14 million met the plan.",
            "Group net sales were $14 million",
            "Group net debt was $14 million",
        ),
        (
            "Group net sales of $14 million met the plan.",
            "Net sales were $14 million",
            "Group net sales fell to $14 million",
        ),
        (
            "The fund holds more than 40 listed firms.",
            "The fund holds over 40 listed firms",
            "The fund holds under 40 listed firms",
        ),
        (
            "The fund holds 40 listed firms.",
            "The fund holds forty listed firms",
            "The fund holds over 40 listed firms",
        ),
        (
            "The dividend is 49.0 cents a share.",
            "The dividend is 49 cents per share",
            "The dividend is $49 a share",
        ),
        (
            "The margin of 9% fell by 50 basis points.",
            "The margin of 9% dropped by 50 basis points",
            "The margin of 9% fell by 50%",
        ),
        (
            "Full year volumes were 3% lower than planned.",
            "Full year volumes were 3% less than planned",
            "Full year volumes grew 3% more than planned",
        ),
        (
            "On May 9, 2021 (the “Closing Date”), Acme sold the mill.",
            "On May 9, 2021, Acme sold the mill",
            "On May 9, 2021, Acme bought the mill",
        ),
        (
            "Its Board of Trustees meets in the Board room.",
            "the board of trustees meets in its board room",
            "its okafor of trustees meets in the board room",
        ),
        (
            "The board declared a cash dividend on every share of common stock.",
            "The board declared a dividend on every share",
            "The board declared a cash dividend on every share of common stock, angering lenders",
        ),
        (
            "The crew checks each valve on the ring main before winter. Refunds go to small traders.",
            "The crew checks each valve on the main",
            "The crew checks each valve on the ring main to small traders",
        ),
    ],
)
def test_a_rewording_is_told_from_a_small_change_of_meaning(text, true, false):
    assert match_quote(true, [Passage(text)]).score < 1
    assert match_quote(false, [Passage(text)]) is None


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("Sales were 14,694 million in 2023", "Net income was 14,694 million in 2023"),
        ("Net sales rose to 14,694 million in 2023", "Net sales fell to 14,694 million in 2023"),
        ("Net sales rose from 14,544 million to 14,694", "Net sales fell from 14,694 million to 14,544"),
        ("Net sales fell to 14,544 million in 2022", "Net sales rose to 14,544 million in 2022"),
    ],
)
def test_a_row_supports_only_its_own_label_and_trend(true, false):
    columns = ["", "2023", "2022", "2021"]
    row = Passage("Net sales | 14,694 | 14,544 | 15,000", context="Income, in millions", columns=columns)
    assert match_quote(true, [row]) and not match_quote(false, [row])


def test_no_word_has_two_meanings():
    meanings = [set(map(stem, words.split())) for entry in CONTRASTS for words in entry.split("|")]
    assert sum(map(len, meanings)) == len(MEANINGS)


def test_a_sentence_is_followed_past_a_footnote_and_a_footer():
    builder = Builder().paragraph("The pumps are tested every").paragraph("1 See the log.", type="footnote")
    document = builder.paragraph("Page 4", type="footer").paragraph("week by the crew.").document()
    assert document.cite("tested every week by the crew").text == "tested every\nweek by the crew"
    assert document.cite("The pumps\n12 are tested").score == 0.95  # a line's number
    assert document.cite("4 pumps are\ntested every") is None
    assert document.cite("Page 4\nThe pumps are tested").text == "The pumps are tested"


@pytest.mark.parametrize("rotation", [0, 90, 180])
def test_boxes_hold_just_the_words_across_lines_and_pages(tmp_path, rotation):
    pdf = Pdf()
    for lines in (
        ["WWW MMM illicit little lilies fill it, while the mill", "wheel turns and"],
        ["so on. End"],
    ):
        page = pdf.page()
        page.lines(700 if len(lines) > 1 else 90, lines, font="tibo")
        page.entries["Rotate"] = str(rotation)
    path = saved(pdf, tmp_path)
    quote = "it, while the mill wheel turns and so"
    citation = pincite.load(path).cite(quote)
    assert words_under(path, citation.locations) == quote
    assert (citation.pages, citation.page_labels, len(citation.locations)) == ([1, 2], ["1", "2"], 3)


def test_boxes_hold_just_the_quoted_cells_and_the_right_one_of_repeated_words(tmp_path):
    pdf = Pdf()
    page = pdf.page()
    page.prose(90, "Test the pump, then test the valve, then test the alarm.")
    page.table(200, [["Item", "North", "South", "Note"], ["Pipes", "12", "12", "laid in May"], list("abcd")])
    document = pincite.load(path := saved(pdf, tmp_path))
    assert words_under(path, document.cite("12 laid in").locations) == "12 laid in"
    assert document.cite("12 laid in").locations[0].bbox[0] > 320
    assert words_under(path, document.cite("test the valve,").locations) == "test the valve,"


def test_boxes_are_estimated_when_the_file_is_gone_or_changed(tmp_path):
    pdf = Pdf()
    pdf.page().prose(90, *PROSE[:2])
    document = pincite.load(path := saved(pdf, tmp_path))
    quote = "by gravity to the treatment works, where screens remove"
    other = Pdf()
    other.page().prose(90, "x x x x x x x x " + PROSE[0])
    saved(other, tmp_path)
    changed = document.cite(quote)
    path.unlink()
    assert document.cite(quote) == changed
    assert words_under(saved(pdf, tmp_path), changed.locations) == quote


def test_a_citation_is_json_and_a_picture(tmp_path):
    citation = pincite.load("examples/report.pdf").cite("Viaduct Road cost $1,134,000")
    assert list(citation.to_dict()) == [
        "source",
        "text",
        "pages",
        "page_labels",
        "locations",
        "exact",
        "score",
    ]
    assert citation.text == "Viaduct Road | Mill Lane | Ductile iron | 1,260 | 1,134,000"
    assert citation.highlight_png(crop=True).startswith(b"\x89PNG")
    with pymupdf.open(stream=citation.highlight_pdf()) as copy:
        assert [page.number + 1 for page in copy if page.first_annot] == citation.pages


PIECES = st.sampled_from(
    [*"a1 .,|$-…\n½²ßİ水٤\u0301\ud800", "not ", "No. ", "\\alpha", " | ", "Pump ", "12% ", "[^1]"]
)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(*[st.lists(PIECES, max_size=14).map("".join)] * 3)
def test_any_quote_gets_none_or_words_of_the_document(first, second, quote):
    document = Builder().paragraph(f"x {first}").table([["Pump", "2020"], [first, second]]).document()
    for one in (quote, first + quote, f"{first} {second}", f"x {first}"):
        citation = document.cite(one)
        assert citation is None or (citation.text and citation.pages == [1])


def test_an_endless_quote_is_refused(document):
    with pytest.raises(ValueError, match="the limit is 20,000"):
        document.cite("word " * 5000)


@pytest.mark.parametrize(
    ("quote", "cited"),
    [
        ("The loss is x0 + α2", "The loss is $x_{0}+\\alpha^{2}$"),
        ("The loss is x0", "The loss is $x_{0}+\\alpha^{2}$"),
        ("α2 a day", "$x_{0}+\\alpha^{2}$ a day"),
        ("for each meter", "for each meter"),
        ("or up to US", "or up to US"),
    ],
)
def test_a_citation_takes_in_the_whole_of_a_formula_but_not_what_lies_between_prices(quote, cited):
    text = "It costs $5 for each meter or up to US$ 9. The loss is $x_{0}+\\alpha^{2}$ a day."
    assert [one.text for one in match_quote(quote, [Passage(text)]).excerpts] == [cited]
