import unicodedata

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pincite
from pincite.loader.query.passages import Passage
from pincite.loader.query.quotes.matching import find_quote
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


def match_quote(quote, passages):
    return next(find_quote(quote, passages), None)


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
        ("installed. The Buyer", "installed.\nThe Buyer"),
        ("| Churn | 7% | 12% |", "Churn | 7% | 12%"),
        ("<td>Net income</td><td>(644)</td>", "Net income | (644)"),
    ],
)
def test_the_printed_wording_is_exact_however_it_is_copied(document, quote, printed):
    citation = document.cite(quote)
    assert (citation.text, citation.exact, citation.score) == (printed, True, 1)


CLAUSES = (
    "It is not true that the Seller covers damage. The Tenant may, at its own cost, sublet the flat without "
    "consent. The insurer pays for damage, unless it is caused by flooding, to the home. Rent, as Section 8 "
    "sets out, is due monthly. Fees, which are 5% of sales, go to Acme Inc. The Agent keeps the books."
)


@pytest.mark.parametrize(
    ("quote", "sentence"),
    [
        ("the Seller covers damage", "It is not true that the Seller covers damage."),
        ("sublet the flat", "The Tenant may, at its own cost, sublet the flat without consent."),
        ("12%", "Churn | 7% | 12%"),
        ("installed. The Buyer", f"{TEXT[0]}\nThe Buyer shall pay the Seller $1,250.50 within 30 days."),
        ("tested weekly", "The pumps, unless idle, are\ntested weekly."),
        ("Costs doubled", "Costs doubled.¹"),
    ],
)
def test_a_citation_has_the_whole_sentence_or_row(quote, sentence):
    builder = Builder().paragraph(CLAUSES, *TEXT, "The pumps, unless idle, are", "tested weekly.")
    assert (
        builder.paragraph("Costs doubled.¹ Sales did not.").table(TABLE).document().cite(quote).sentence
        == sentence
    )


@pytest.mark.parametrize(
    ("quote", "printed"),
    [
        ("The Tenant may ... sublet the flat", "The Tenant may … sublet the flat"),
        ("Rent […] is due monthly.", "Rent … is due monthly."),
        ("The Tenant may ... pays for damage", None),
        ("The insurer pays for damage ... to the home", None),
        ("Fees ... go to Acme", None),
        ("go to Acme ... keeps the books", None),
        ("It is ... true that", None),
        ("sublet the flat.", None),
        ("Net ... (644)", None),
    ],
)
def test_an_ellipsis_stays_in_its_sentence_and_skips_no_number_negation_or_condition(quote, printed):
    citation = Builder().paragraph(CLAUSES).table(TABLE).document().cite(quote)
    assert (citation and citation.text) == printed and not (citation and citation.exact)


@pytest.mark.parametrize(
    ("printed", "other"),
    [
        ("BBB-", "BBB+"),
        ("BBB-", "BBB"),
        ("1/2", "1-2"),
        ("½", "12"),
        ("10³", "103"),
        ("5 mW", "5 MW"),
        ("8 Mb", "8 MB"),
        ("☐ Yes", "☒ Yes"),
        ("5 ± 2", "5 + 2"),
        ("x ≠ y", "x = y"),
        ("$a+b+c=d$", "$a-b-c=d$"),
        ("(341,754)", "341,754"),
        ("− 0.43", "0.43"),
        ("1.250", "1,250"),
        ("3:15", "3.15"),
        ("5% of it", "5 of it"),
        ("not able", "notable"),
    ],
)
def test_signs_and_forms_that_carry_meaning_must_agree(printed, other):
    for one, another in (printed, other), (other, printed):
        for form in ("It is {} today", "It is {}"):
            passages = [Passage(f"It is {one} today")]
            assert match_quote(form.format(one), passages) and not match_quote(form.format(another), passages)


def test_struck_out_words_are_not_confirmed():
    document = Builder().paragraph("The deposit is [struck out: refundable in full] kept by us.").document()
    assert not document.cite("The deposit is refundable") and not document.cite("refundable in full")
    assert "[struck out: refundable in full]" in document.cite("The deposit is kept by us").sentence


def test_words_do_not_run_from_one_label_of_a_chart_into_the_next():
    document = Builder().paragraph("Flow is shown below.").document()
    labels = "North\n412\nSouth\nWater lost in the\nsummer"
    document.elements.append(pincite.Image(type="image", page=1, bbox=(9, 9, 99, 99), text=labels, id=2))
    for cite in (document.cite, lambda quote: pincite.cite(quote, among=pincite.chunk(document))):
        assert cite("South") and cite("lost in the summer")
        assert not cite("412 South") and not cite("shown below. North")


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
        "Leakage dropped to 14 percent of supply",
        "churn was 7% in the US",
        "income (644) 1,020",
        "Net income 644 1,020",
        "Leakage fell ... to 14% of supply",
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
        ("売上は平成28年に増加した。", "平成２８年に増加"),
        ("این کتاب یکی است", "اين كتاب يكي است"),
        (
            "Masks cut COVID-19¹² cases,³,⁴ and deaths [5, 6] by 2.5⁷ points.",
            "cut COVID-19 cases, and deaths by 2.5 points",
        ),
        ("It grew in spring.12 It fell later.", "It grew in spring. It fell"),
        ("It is 5 ± 2 or ½ of 10³.", "5 +/- 2 or 1/2 of 10^3"),
        ("Il coûte 1 250,50 € en tout.", "coûte 1250,50 €"),
        ("بلغ العدد ٤٩ طالبًا في الصف", "العدد 49 طالبا"),
    ],
)
def test_words_around_markup_and_in_other_scripts_are_exact(text, quote):
    assert match_quote(quote, [Passage(text)]).is_exact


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
        ("The loan was $475 million.", "The loan was $475"),
        ("公司不承担任何责任。", "公司承担任何责任"),
        ("Der Vertrag kann nicht gekündigt werden.", "Der Vertrag kann gekündigt werden"),
    ],
)
def test_markup_and_other_scripts_hide_no_change(text, quote):
    assert match_quote(quote, [Passage(text)]) is None


def test_a_sentence_is_followed_past_a_footnote_and_a_footer():
    builder = Builder().paragraph("The pumps are tested every").paragraph("1 See the log.", type="footnote")
    document = builder.paragraph("Page 4", type="footer").paragraph("week by the crew.").document()
    assert document.cite("tested every week by the crew").text == "tested every\nweek by the crew"
    assert document.cite("4 pumps are\ntested every") is None
    assert document.cite("tested every\nPage 4\nweek").text == "tested every\nweek"
    assert document.cite("Page 4").sentence == "Page 4"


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
    citation = pincite.load("examples/report.pdf").cite("Viaduct Road, Mill Lane")
    assert list(citation.to_dict()) == [
        "source",
        "text",
        "sentence",
        "pages",
        "page_labels",
        "locations",
        "exact",
        "score",
    ]
    assert citation.sentence == "Viaduct Road | Mill Lane | Ductile iron | 1,260 | 1,134,000"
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
        assert all(found.citation.sentence for found in document.evidence(one))
        assert all(place.text for place in document.locate(12, near=one))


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
