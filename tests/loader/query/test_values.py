"""`locate`: a typed value, however it is printed."""

from datetime import date, datetime
from decimal import Decimal

import pytest

import pincite
from tests.documents import Builder
from tests.loader.query.test_citations import saved, words_under
from tests.pdfs import Pdf

DAY = date(2020, 2, 3)


def located(text, value):
    return [citation.text for citation in Builder().paragraph(text).document().locate(value)]


@pytest.mark.parametrize(
    ("text", "value", "printed"),
    [
        ("Summe 4.904,94 € brutto", 4904.94, "4.904,94 €"),
        ("Total 4 904,94 EUR", Decimal("4904.94"), "4 904,94 EUR"),
        ("Total CHF 4'904.94", 4904.94, "CHF 4'904.94"),
        ("Total 4 904.94 EUR", 4904.94, "4 904.94 EUR"),
        ("Tax: $4.11.", 4.11, "$4.11"),
        ("Due USD450.00 now", 450, "USD450.00"),
        ("Spots 2 450.00", 450, "450.00"),
        ("Menge 1.250 zu 2,50 €", 1250, "1.250"),
        ("Weight 1.250 at $2.50", 1.25, "1.250"),
        ("Credit 40,00- today", -40, "40,00-"),
        ("Commission ($5,486.25)", -5486.25, "($5,486.25)"),
        ("Sales of $305.8 million", 305_800_000, "$305.8 million"),
        ("vom 03.02.2020", DAY, "03.02.2020"),
        ("From 2/3/20-2/14/20", DAY, "2/3/20"),
        ("Du 03/02/2020 au 14/02/2020", DAY, "03/02/2020"),
        ("On 3/2/20, for £5", DAY, "3/2/20"),
        ("On 2/3/20, for $5", datetime(2020, 2, 3, 9), "2/3/20"),
        ("On 3 February 2020.", DAY, "3 February 2020"),
        ("On Feb. 3rd, 2020", DAY, "Feb. 3rd, 2020"),
        ("le 3 février 2020", DAY, "3 février 2020"),
        ("am 3. Februar 2020", DAY, "3. Februar 2020"),
        ("Paid 03-FEB-20", DAY, "03-FEB-20"),
        ("At 2020-02-03T09:00", DAY, "2020-02-03"),
        ("日付2020年2月3日", DAY, "2020年2月3日"),
        ("Invoice Nr.RE-2017/505 of today", "re-2017/505", "RE-2017/505"),
    ],
)
def test_a_value_is_found_however_it_is_printed(text, value, printed):
    assert located(text, value) == [printed]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Total $14.11 or 4.115", 4.11),
        ("Total 4,904.94", 904.94),
        ("Total 4,904.94", 4904),
        ("Total 4 904,94 €", 904.94),
        ("Balance -40.00", 40),
        ("Menge 1.250 zu 2,50 €", 1.25),
        ("Invoice RE-2017/505 at 10:30", 505),
        ("Invoice 2516768-1", "2516768"),
        ("On 3 February 2020", 2020),
        ("Price [struck out: $750.00]", 750),
        ("vom 02.03.2020", DAY),
        ("From 2/3/20 to 14/3/20", DAY),
        ("Version 1.3.2.20", DAY),
        ("Sold 3 marbles 2020", date(2020, 3, 3)),
    ],
)
def test_a_value_that_is_not_there_is_not_found(text, value):
    assert located(text, value) == []


def test_a_label_ranks_the_places_and_each_is_boxed_alone(tmp_path):
    pdf = Pdf()
    page = pdf.page()
    for y, label in (200, "Pump, one piece"), (240, "Deposit"), (280, "Total"):
        page.text(72, y, label)
        page.text(480, y, "$4,904.94")
    page.text(300, 400, "Balance")
    page.text(300, 414, "$4,904.94")
    document = pincite.load(path := saved(pdf, tmp_path))
    places = document.locate(4904.94)
    assert [words_under(path, place.locations) for place in places] == ["$4,904.94"] * 4
    for label, number in ("deposit", 1), ("total", 2), ("balance", 3), ("not printed", 0):
        assert document.locate(4904.94, near=label)[0] == places[number]


def test_another_type_is_refused():
    with pytest.raises(TypeError, match="not NoneType"):
        located("Total 5", None)
