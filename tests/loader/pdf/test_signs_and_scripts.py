"""Text that is drawn one way and read another: symbols, vowel signs, ruby, fractions and web addresses."""

import unicodedata

import pymupdf
import pytest

import pincite
from pincite.loader.layout.lines import build_lines
from pincite.loader.model.page_content import Span, Style
from pincite.loader.text.bidi import in_logical_order
from tests.pdfs import PROSE, Pdf, page_with_gap, texts


def line_in_font(name, before, shown, after=""):
    """A line whose middle is in a font of that name, with a Unicode map that gives `shown`."""
    pdf, page, y = page_with_gap()
    stand_ins = dict(
        zip(dict.fromkeys(shown), "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", strict=False)
    )
    page.runs(y, before, ("".join(map(stand_ins.get, shown)), {"font": "serif"}), after)
    for letter, stand_in in stand_ins.items():
        pdf.fonts["serif"][pdf.encode(stand_in, "serif")] = letter.encode("utf-16-be").hex()
    with pymupdf.open(stream=pdf.to_bytes()) as file:
        for xref in range(1, file.xref_length()):
            if "Nimbus" in file.xref_get_key(xref, "BaseFont")[1]:
                file.xref_set_key(xref, "BaseFont", f"/{name}")
            if "Nimbus" in file.xref_get_key(xref, "FontName")[1]:
                file.xref_set_key(xref, "FontName", f"/{name}")
        return pincite.load(file.tobytes(), ocr="off")


@pytest.mark.parametrize("font", ["SymbolMT", "Symbol", "CIDFont+F3"])
@pytest.mark.parametrize("code, sign", [("\uf06d", "µ"), ("\uf0b3", "≥"), ("\uf0b0", "°"), ("\uf057", "Ω")])
def test_the_symbol_fonts_private_codes_become_signs(font, code, sign):
    assert f"The limit is 5 {sign} at most." in texts(
        line_in_font(font, "The limit is 5 ", code, " at most.")
    )


@pytest.mark.parametrize(
    "drawn, spoken",
    [
        ("िदन की िस्थित", "दिन की स्थिति"),
        ("दिन की स्थिति", "दिन की स्थिति"),
        ("অধিকার বিষয়", "অধিকার বিষয়"),
        ("িদন েদশ", "দিন দেশ"),
    ],
)
def test_a_vowel_sign_comes_after_its_consonants(drawn, spoken):
    assert spoken in line_in_font("Mangal", "Read: ", drawn).to_text()


@pytest.mark.parametrize(
    "font, codes",
    [
        ("KrutiDev010", "Hkkjr ljdkj dk ea=ky; vkSj"),
        ("Old", "g]kfn ;/sf/ sfof{no ldlt k|b]z gu/ lgj]bg jflif{s k|ltj]bg ;+:yf lzIff"),
    ],
)
def test_an_old_indic_font_on_ascii_codes_is_not_given_as_latin(font, codes):
    doc = line_in_font(font, "", codes)
    assert codes.split()[1] not in doc.to_text()
    assert PROSE[0] in texts(doc)
    assert "garbled" in doc.report.pages[0].flags


def test_ruby_is_set_aside_and_the_sentence_stays_whole():
    pdf = Pdf()
    page = pdf.page()
    for y, line, readings in (
        (100, "水は山から町へ流れ", {0: "みず", 2: "やま"}),
        (126, "て海に出ます。", {1: "うみ"}),
    ):
        for place, reading in readings.items():
            page.text(72 + 14 * place, y - 13.5, reading, "japan", 7)
        page.text(72, y, line, "japan", 14)
    doc = pdf.load()
    assert "".join(texts(doc)) == "水は山から町へ流れて海に出ます。"
    assert [(part.reason, part.text) for part in doc.report.pages[0].set_aside] == [
        ("ruby", "みず やま うみ")
    ]


@pytest.mark.parametrize(
    "before, read", [("Use a pipe of ", "Use a pipe of 5/16"), ("Use a pipe of 2", "Use a pipe of 2 5/16")]
)
def test_a_stacked_fraction_reads_as_a_fraction_in_its_place(before, read):
    pdf, page, y = page_with_gap()
    x = page.text(72, y + 10, before) + 1
    page.text(x + 4, y + 5.5, "5", size=7, align=0.5)
    page.rule(x, y + 7, x + 8, y + 7)
    page.text(x + 4, y + 13.5, "16", size=7, align=0.5)
    page.text(x + 9, y + 10, " inch for the branch.")
    assert f"{read} inch for the branch." in texts(pdf.load())


@pytest.mark.parametrize(
    "end, start, whole",
    [
        ("https://example.org/water-", "quality/tests", "https://example.org/water-quality/tests"),
        ("https://example.org/forms/", "meter.pdf", "https://example.org/forms/meter.pdf"),
        ("tests@water-", "board.example.org", "tests@water-board.example.org"),
        ("lab-", "tests@example.org", "lab-tests@example.org"),
        ("lab.tests@", "example.org", "lab.tests@example.org"),
        ("tests@example.", "org", "tests@example.org"),
        ("www.example.", "org", "www.example.org"),
        ("tests@example.org.", "Or", "tests@example.org. Or"),
        ("www.example.", "org/meters", "www.example.org/meters"),
        ("https://example.org/find?id=", "204", "https://example.org/find?id=204"),
        ("https://example.org/forms/", "or", "https://example.org/forms/ or"),
    ],
)
def test_a_web_address_that_wraps_comes_out_whole(end, start, whole):
    pdf, page, y = page_with_gap()
    lead = "Every result of the weekly tests is published in full for all to read at"
    page.lines(y, [f"{lead} {end}", f"{start} in the town library."])
    assert f"{whole} in the town" in pdf.load().to_text()


@pytest.mark.parametrize(
    "before, after",
    [
        ("The valve was sold to", "for a small sum."),
        ("Account holder:", ""),
        ("", "signed for the delivery."),
    ],
)
def test_a_bar_where_words_were_removed_shows_that_they_are_missing(before, after):
    pdf, page, y = page_with_gap()
    x = page.text(72, y + 10, before) + 3
    page.box(x, y + 1, x + 80, y + 12, (0, 0, 0))
    page.text(x + 83, y + 10, after)
    assert f"{before} [redacted] {after}".strip() in pdf.load().to_text()


def test_the_black_bars_of_a_chart_are_no_redactions():
    pdf, page, y = page_with_gap(80)
    for index, (name, length) in enumerate([("Harbour", 120), ("Ridge", 60), ("Dock", 200)]):
        page.text(146, y + 10 + 18 * index, name, align=1)
        page.box(150, y + 18 * index, 150 + length, y + 12 + 18 * index, (0, 0, 0))
    assert "[redacted]" not in pdf.load().to_text()


@pytest.mark.parametrize("font, code", [("RupeeForadian", "`"), ("Rupee", "`"), ("ITFRupee-Bold", "H")])
def test_the_sign_of_a_rupee_font_is_a_rupee(font, code):
    assert "It costs ₹250 a year." in texts(line_in_font(font, "It costs ", code, "250 a year."))


@pytest.mark.parametrize("font, code", [("Webdings", "6"), ("Wingdings3", "u"), ("Wingdings", "Ø")])
def test_a_picture_on_the_code_of_a_letter_is_a_bullet(font, code):
    assert "\n- Press the key.\n" in line_in_font(font, "", code, " Press the key.").to_markdown()


@pytest.mark.parametrize("signs, opening", [("666", "- "), ("nnn", "- "), ("567", "5 "), ("xxx", "x ")])
@pytest.mark.parametrize("font, size", [("helv", 9), ("tiro", 13)])
def test_a_font_that_prints_only_one_sign_before_steps_prints_bullets(signs, opening, font, size):
    pdf, page, y = page_with_gap(80)
    for step, text in enumerate(["Open the lid.", "Press the key.", "Wait for the light."]):
        page.text(72, y + 1.5 * size * step, signs[step], "hebi", size)
        page.text(72 + 1.2 * size, y + 1.5 * size * step, text, font, size)
    assert f"{opening}Open the lid." in pdf.load().to_markdown()


@pytest.mark.parametrize("font, size", [("helv", 9), ("tiro", 12)])
def test_a_section_keeps_its_sign(font, size):
    pdf, page, y = page_with_gap(80)
    rules = ["§ 2 The gate is locked at dusk.", "§ 3a No fires may be lit.", "§ 12.4 Dogs stay on a lead."]
    page.prose(y, *rules, font=font, size=size)
    markdown = pdf.load().to_markdown()
    assert all(f"{rule}\n" in markdown for rule in rules)


@pytest.mark.parametrize("font, code, box", [("Wingdings", "ý", "☒"), ("Wingdings2", "£", "☐")])
def test_a_box_that_opens_a_line_keeps_its_state(font, code, box):
    assert f"{box} Annual report" in line_in_font(font, "", code, " Annual report").to_text()


@pytest.mark.parametrize(
    "font, text",
    [("Mangal", "(ानी का Nहाव तेज़ है और )ाँव का (ुल Nंद है"), ("NotoSansBengali", "আ:ার Nাড়ি ন)ীর (াশে")],
)
def test_an_indic_font_that_gives_ascii_for_some_letters_is_left_out(font, text):
    doc = line_in_font(font, "", text)
    assert text.split()[0] not in doc.to_text()
    assert "garbled" in doc.report.pages[0].flags


@pytest.mark.parametrize(
    "drawn, read",
    [
        (["היום", " ", "12", ".", "5", "%", " ", "הנחה"], "הנחה 12.5% היום"),
        (["בלבד", " ", "$", "40", " ", "מחיר"], "מחיר $40 בלבד"),
        (["חדש", " ", ")", "Pump", " ", "3", "(", " ", "מהדגם"], "מהדגם (Pump 3) חדש"),
        ([".", "היום", " ", "info@example.com", " ", "אל"], "אל info@example.com היום."),
        (["اليوم", " ", "%", "15", " ", "خصم"], "خصم 15% اليوم"),
    ],
)
def test_numbers_keep_their_signs_in_right_to_left_text(drawn, read):
    assert "".join(in_logical_order(drawn, from_right=False)) == read


def test_a_line_of_mixed_directions_is_one_in_whatever_order_it_is_painted():
    drawn = [("ליום", 100, 120), ("40", 123, 133), ("של", 136, 148), ("קנס", 151, 168), ("קובע", 171, 195)]
    spans = [Span(text, x0, 0, x1, 10, Style("", 10)) for text, x0, x1 in drawn]
    lines = build_lines([spans[n] for n in (1, 4, 0, 3, 2)], mirrored=False)
    assert [line.text for line in lines] == ["קובע קנס של 40 ליום"]


@pytest.mark.parametrize("size, spacing", [(16, 3), (28, 8)])
@pytest.mark.parametrize(
    "title",
    ["Uniﬁed water plan", "ﬁnal report", "Oﬃce hours", "2 Staﬀ rota", "2024 OUTLOOK", "Q3 results: up 12%"],
)
def test_a_letter_spaced_title_may_have_ligatures_and_numbers(title, size, spacing):
    pdf = Pdf()
    page = pdf.page()
    page.prose(page.heading(80, title, size, "serif", state=f"{spacing} Tc"), *PROSE[:3])
    assert texts(pdf.load())[0] == unicodedata.normalize("NFKC", title)
