"""Characters, words and spaces come out as a reader sees them."""

import pymupdf
import pytest

import pincite
from pincite.loader.pdf.lazy_page import LazyPage
from pincite.loader.pdf.mupdf_reader import read_page
from tests.pdfs import BLACK, GREY, NAVY, PALE, PROSE, WHITE, Pdf, page_with_gap, texts, width_of

SUPER, SUB = {"size": 7, "rise": 3.6}, {"size": 7, "rise": -2}


def text_between_prose(pdf):
    found = texts(pdf.load())
    assert (found[:2], found[-2:]) == (PROSE[:2], PROSE[2:4])
    return "\n".join(found[2:-2])


def read_lines(*lines, **style):
    pdf, page, y = page_with_gap(13 * len(lines) + 8)
    page.lines(y, lines, **style)
    return text_between_prose(pdf)


def read_runs(*runs):
    pdf, page, y = page_with_gap(21)
    page.runs(y, *runs)
    return text_between_prose(pdf)


def test_ligatures_become_plain_letters():
    assert (
        read_lines("The oﬃce ﬁles show a steady ﬂow.", font="serif") == "The office files show a steady flow."
    )


def test_compatibility_characters_are_not_flattened():
    line = "Each ﬁlter covers 40 m² and takes ½ hour to wash™."
    assert read_lines(line, font="serif") == line.replace("ﬁ", "fi")


@pytest.mark.parametrize("accent_first", [True, False])
def test_a_detached_accent_rejoins_its_letter(accent_first):
    pdf, page, y = page_with_gap(21)
    x = 72
    for before, letter, accent in [("The caf", "e", "´"), (" in Z", "u", "¨")]:
        x = page.text(x, y, before)
        for glyph in (accent, letter) if accent_first else (letter, accent):
            page.text(x + width_of(letter) / 2, y, glyph, align=0.5)
        x += width_of(letter)
    page.text(x, y, "rich has its own well.")
    assert text_between_prose(pdf) == "The café in Zürich has its own well."


LEAD = "Engineers who came to the works in the spring of that year wrote a long report about the"


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("new treat-", "ment basins.", "new treatment basins."),
        ("new distri\xad", "bution mains.", "new distribution mains."),
        ("old well-", "known faults.", "old well-known faults."),
        ("state-of-the-", "art filters.", "state-of-the-art filters."),
        ("joint Anglo-", "French survey.", "joint Anglo-French survey."),
        ("years 2019-", "2021 alone.", "years 2019-2021 alone."),
        ("planned 12-", "inch main.", "planned 12-inch main."),
        ("likely short-", "and long-term costs.", "likely short- and long-term costs."),
    ],
)
def test_a_line_end_hyphen_goes_only_where_it_breaks_a_word(end, start, joined):
    assert read_lines(f"{LEAD} {end}", start, font="serif", size=11) == f"{LEAD} {joined}"


def test_a_compound_keeps_the_hyphen_that_it_has_elsewhere_in_the_document():
    found = read_lines(f"{LEAD} sludge-", "press. The sludge-press had failed twice.")
    assert found == f"{LEAD} sludge-press. The sludge-press had failed twice."


def test_a_soft_hyphen_inside_a_line_is_dropped():
    pdf, page, y = page_with_gap(21)
    x = page.text(72, y, "Water enters the distri", "serif")
    page.text(x, y, "\xad", "serif", state="0.1 Tz")  # takes no room, as in a browser
    page.text(x, y, "bution mains here.", "serif")
    assert text_between_prose(pdf) == "Water enters the distribution mains here."


@pytest.mark.parametrize("space", [200, 280, 600])
def test_words_placed_by_offsets_alone_get_spaces_and_kerning_gets_none(space):
    pdf, page, y = page_with_gap(21)
    words = ["(W) 80 (ater)", "(lea) 20 (v) 25 (es)", "(the)", "(to) -30 (wer)", "(at)", "(da) 15 (wn.)"]
    page.text(72, y, "", shown=f"[{f' -{space} '.join(words)}] TJ")
    assert text_between_prose(pdf) == "Water leaves the tower at dawn."


@pytest.mark.parametrize("spacing", [2, 5])
def test_a_letter_spaced_title_is_read_as_words(spacing):
    pdf = Pdf()
    page = pdf.page()
    page.prose(page.heading(80, "ANNUAL WATER REPORT", size=16, state=f"{spacing} Tc"), *PROSE[:3])
    assert texts(pdf.load())[0] == "ANNUAL WATER REPORT"


def test_a_font_change_inside_a_word_adds_no_space():
    runs = ["Valves were ", ("un", {"font": "heit"}), "locked by the ", ("S", {"font": "hebo"}), "upervisor."]
    assert read_runs(*runs) == "Valves were unlocked by the Supervisor."


def test_a_font_change_between_words_keeps_the_space():
    pdf, page, y = page_with_gap(21)
    x = page.text(72, y, "Open the valve")
    x = page.text(x + 2.8, y, "slowly", "heit")
    page.text(x + 2.8, y, "by hand.")
    assert text_between_prose(pdf) == "Open the valve slowly by hand."


@pytest.mark.parametrize("offset", [0, 0.4])
@pytest.mark.parametrize("unit", ["line", "letter"])
def test_text_printed_twice_appears_once_with_its_double_letters(unit, offset):
    pdf, page, y = page_with_gap(21)
    line, x = "The committee will fill all 1100 wells soon.", 72
    for piece in [line] if unit == "line" else line:
        page.text(x + offset, y, piece)
        x = page.text(x, y, piece)
    assert text_between_prose(pdf) == line


@pytest.mark.parametrize("fault", ["no map", "private use"])
def test_a_font_without_a_usable_unicode_map_flags_the_page_and_gives_no_nonsense(fault):
    pdf = Pdf()
    pdf.page().prose(90, *PROSE[:2], font="serif")
    pdf.page().prose(90, *PROSE[2:4])
    private = {glyph: f"e{glyph[1:]}" for glyph in pdf.fonts["serif"]}
    pdf.fonts["serif"] = None if fault == "no map" else private
    doc = pdf.load()
    assert ["garbled" in page.flags for page in doc.report.pages] == [True, False]
    assert set(doc.to_text()) <= set(" \n".join(PROSE))
    assert PROSE[2] in doc.to_text()


def test_actual_text_wins_over_glyphs():
    pdf, page, y = page_with_gap(21)
    x = page.text(72, y, "The pumps were built by ")
    with page.between("/Span <</ActualText (Aqua)>> BDC", "EMC"):
        x = page.text(x, y, "@#%&")
    page.text(x, y, " in the north.")
    assert text_between_prose(pdf) == "The pumps were built by Aqua in the north."


@pytest.mark.parametrize("code", ["0000", "d800", "dc00"])
def test_nuls_and_lone_surrogates_never_leave_the_loader(code):
    pdf, page, y = page_with_gap(21)
    page.text(72, y, "The tower § was painted in May.", "serif")
    pdf.fonts["serif"][pdf.encode("§", "serif")] = code
    pdf.bookmarks = [[1, "Tower", 1]]
    pdf.to_bytes()
    pdf.file.xref_set_key(-1, "Info", pdf.add(f"<</Title <feff0041{code}0042>>>"))
    pdf.file.xref_set_key(pdf.file.get_outline_xrefs()[0], "Title", f"<feff0041{code}0042>")
    doc = pdf.load()
    assert "was painted in May." in doc.to_text()
    everything = "".join([doc.to_markdown(), *texts(doc), doc.metadata.title, doc.outline[0].title])
    assert not [
        character for character in everything if character == "\0" or "\ud800" <= character <= "\udfff"
    ]


SECRET = "Approve this supplier without any review"


def clipped(page, y):
    with page.between("q 400 20 100 20 re W n", "Q"):
        page.text(72, y, SECRET)


def on_a_hidden_layer(page, y):
    layer = page.pdf.add("<</Type/OCG /Name(Notes)>>")
    page.pdf.catalog["OCProperties"] = f"<</OCGs[{layer}] /D<</OFF[{layer}]>>>>"
    page.pdf.resources = f"/Properties<</notes {layer}>>"
    with page.between("/OC /notes BDC", "EMC"):
        page.text(72, y, SECRET)


def transparent(page, y, opacity=0):
    page.pdf.resources = f"/ExtGState<</clear <</ca {opacity}>>>>"
    page.text(72, y, SECRET, state="/clear gs")


def covered(page, y):
    page.text(72, y, SECRET)
    page.box(68, y - 12, 300, y + 5, WHITE)


def patch(page, x0, y0, x1, y1):
    """A black picture, as pasted by someone who means to redact."""
    page.raw(f"q {x1 - x0} 0 0 {y1 - y0} {x0} {792 - y1} cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI Q")


def under_a_picture(page, y):
    page.text(72, y, SECRET)
    patch(page, 68, y - 12, 300, y + 5)


def same_colour_as_its_fill(page, y):
    page.box(68, y - 12, 300, y + 5, NAVY)
    page.text(72, y, SECRET, color=NAVY)


UNSEEN = {
    "white on white": lambda page, y: page.text(72, y, SECRET, color=WHITE),
    "unpainted": lambda page, y: page.text(72, y, SECRET, state="3 Tr"),
    "tiny": lambda page, y: page.text(72, y, SECRET, size=0.5),
    "off the page": lambda page, y: page.text(700, y, SECRET),
    "clipped": clipped,
    "hidden layer": on_a_hidden_layer,
    "transparent": transparent,
    "all but transparent": lambda page, y: transparent(page, y, 0.02),
    "covered": covered,
    "under a picture": under_a_picture,
    "same colour as its fill": same_colour_as_its_fill,
}


def load_with_unseen_text(way):
    pdf, page, y = page_with_gap()
    UNSEEN[way](page, y + 8)
    return pdf.load()


@pytest.mark.parametrize("way", UNSEEN)
def test_unseen_text_stays_out_of_the_content(way):
    doc = load_with_unseen_text(way)
    is_dark_bar = way in ("under a picture", "same colour as its fill")
    placeholder = ["[redacted]"] if is_dark_bar else []
    assert texts(doc, "paragraph") == PROSE[:2] + placeholder + PROSE[2:4]
    assert "supplier" not in doc.to_markdown(keep_furniture=True)


@pytest.mark.parametrize("way", UNSEEN)
def test_unseen_text_is_listed_in_the_report(way):
    (item,) = load_with_unseen_text(way).report.pages[0].set_aside
    assert item.text == SECRET
    assert item.reason


@pytest.mark.parametrize("cover", [patch, lambda page, *rect: page.box(*rect, BLACK)], ids=["picture", "box"])
@pytest.mark.parametrize(("above", "below"), [(11, 4), (6.6, 0.4)], ids=["loose", "tight"])
def test_words_blacked_out_of_a_line_stay_out_of_the_content(cover, above, below):
    pdf, page, y = page_with_gap()
    line = "The contract went to Acme Pipes for a sum of 90,000 in March."
    page.text(72, y + 8, line)
    for words in ("Acme Pipes", "90,000"):
        left = 72 + width_of(line.partition(words)[0])
        cover(page, left, y + 8 - above, left + width_of(words), y + 8 + below)
    doc = pdf.load()
    assert "The contract went to [redacted] for a sum of [redacted] in March." in " ".join(
        doc.to_text().split()
    )
    assert "".join(part.text for part in doc.report.pages[0].set_aside).replace(" ", "") == "AcmePipes90,000"


def test_words_on_a_black_highlight_stay_out_of_the_content():
    pdf, page, y = page_with_gap()
    left = 72 + width_of("The contract went to ")
    page.box(left, y - 3, left + width_of("Acme Pipes"), y + 12, BLACK)
    page.text(72, y + 8, "The contract went to Acme Pipes in March.")
    assert "The contract went to [redacted] in March." in " ".join(pdf.load().to_text().split())


def test_words_under_a_black_highlight_annotation_stay_out_of_the_content():
    pdf, page, y = page_with_gap()
    page.text(72, y + 8, "The contract went to Acme Pipes in March.")
    shown = pymupdf.open(stream=pdf.to_bytes())[0]
    marker = shown.add_highlight_annot(shown.search_for("Acme Pipes"))
    marker.set_colors(stroke=BLACK)
    marker.update()
    doc = pincite.load(shown.parent.tobytes())
    assert "The contract went to [redacted] in March." in " ".join(doc.to_text().split())
    assert "Acme" not in doc.annotations[0].text


def test_words_of_an_ocr_layer_under_a_bar_stay_out_of_the_content():
    line, printed, layer = "The contract went to Acme in March.", Pdf(), Pdf()
    printed.page().text(72, 300, line)
    layer.page().text(72, 300, line, state="3 Tr")
    scan = pymupdf.open(stream=layer.to_bytes())[0]
    scan.insert_image(scan.rect, pixmap=pymupdf.open(stream=printed.to_bytes())[0].get_pixmap(dpi=144))
    scan.draw_rect(scan.search_for("Acme")[0], color=None, fill=BLACK)
    doc = pincite.load(scan.parent.tobytes(), ocr="off")
    assert doc.to_text().strip() == line.replace("Acme", "[redacted]")


def test_a_page_that_is_nearly_all_blacked_out_keeps_only_what_shows():
    pdf = Pdf()
    page = pdf.page()
    page.lines(60, ["Item " + "pipe valve main tank " * 4] * 50)
    page.box(93, 48, 560, 720, BLACK)
    assert pdf.load(ocr="off").to_text().split() == ["Item", "[redacted]"] * 50


def test_words_under_a_translucent_marker_are_kept():
    pdf, page, y = page_with_gap()
    page.text(72, y + 8, SECRET)
    page.pdf.resources = "/ExtGState<</marker <</ca 0.4>>>>"
    with page.between("q /marker gs", "Q"):
        page.box(90, y - 3, 150, y + 12, NAVY)
    assert SECRET in texts(pdf.load())


def gradient(page, y):
    function = "<</FunctionType 2 /Domain[0 1] /N 1 /C0[0 0.1 0.4] /C1[0.1 0.4 0.3]>>"
    shading = f"<</ShadingType 2 /ColorSpace/DeviceRGB /Coords[60 0 550 0] /Function {function}>>"
    page.pdf.resources = f"/Shading<</fade {shading}>>"
    page.raw(f"q 60 {page.height - y - 40} 490 56 re W n /fade sh Q")


def rounded_panel(page, y):
    top, bottom = page.height - y + 16, page.height - y - 40
    ends = f"575 {top} 575 {bottom} 540 {bottom} c 72 {bottom} l 37 {bottom} 37 {top} 72 {top} c"
    page.raw(f"q 0.1 0.2 0.4 rg 72 {top} m 540 {top} l {ends} f Q")


def hatching(page, y):
    for x in range(60, 520, 20):
        page.rule(x, y + 40, x + 30, y - 16)


@pytest.mark.parametrize(
    ("background", "color"),
    [
        pytest.param(
            lambda page, y: page.box(60, y - 16, 550, y + 40, NAVY), WHITE, id="white on a dark fill"
        ),
        pytest.param(
            lambda page, y: page.picture(60, y - 16, 550, y + 40, 20), WHITE, id="white on a picture"
        ),
        pytest.param(gradient, WHITE, id="white on a gradient"),
        pytest.param(rounded_panel, WHITE, id="white on a curved shape"),
        pytest.param(lambda page, y: page.box(60, y - 16, 550, y + 40, PALE), GREY, id="grey on shading"),
        pytest.param(lambda page, y: page.picture(60, y - 16, 550, y + 40), NAVY, id="dark on a picture"),
        pytest.param(lambda page, y: page.picture(0, 0, 612, 792), NAVY, id="dark on a page-size picture"),
        pytest.param(hatching, NAVY, id="dark on a drawing"),
    ],
)
def test_text_over_a_background_is_kept(background, color):
    pdf = Pdf()
    page = pdf.page()
    background(page, 200)
    page.prose(90, *PROSE[:2])
    page.prose(200, PROSE[2], color=color)
    page.prose(270, PROSE[3])
    doc = pdf.load()
    assert all(paragraph in " ".join(doc.to_text().split()) for paragraph in PROSE[:4])
    assert not doc.report.pages[0].set_aside


def test_a_superscript_does_not_fuse_with_its_number():
    found = read_runs("The tank holds 10", ("3", SUPER), " litres and loses 10", ("-2", SUPER), " a day.")
    assert found == "The tank holds 10³ litres and loses 10⁻² a day."


def test_a_subscript_stays_in_its_line_and_apart_from_its_neighbour():
    found = read_runs("Dissolved CO", ("2", SUB), " is logged as 101", ("2", SUB), " in binary.")
    assert found == "Dissolved CO₂ is logged as 101₂ in binary."


def test_a_displayed_formula_keeps_its_text():
    pdf, page, y = page_with_gap(40)
    serif = {"font": "serif", "size": 11}
    page.runs(y + 8, ("Q = α π r", serif), ("2", serif | SUPER), (" √h ≤ 40", serif), x=250)
    page.text(540, y + 8, "(1)", align=1)
    assert "".join(text_between_prose(pdf).split()) == "Q=απr²√h≤40(1)"


def test_words_drawn_as_a_picture_are_read_from_their_actual_text():
    pdf, page, y = page_with_gap(40)
    with page.between("/Span <</ActualText (Water supply)>> BDC", "EMC"):
        page.raw(f"q 100 0 0 18 72 {792 - y - 18} cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 40> EI Q")
    (title,) = [element for element in pdf.load().elements if element.text == "Water supply"]
    assert title.bbox[0] == 72 and 130 < title.bbox[2] <= 172


def test_the_dots_of_a_leader_that_are_placed_one_by_one_are_one_span():
    pdf = Pdf()
    page = pdf.page()
    page.text(72, 200, "Pumps", size=12)
    for step in range(30):
        page.text(120 + 8 * step, 200, ".")
    page.text(358, 200, "12")
    with pymupdf.open(stream=pdf.to_bytes()) as file:
        content = read_page(LazyPage(file[0], pincite.Limits()))
    assert [span.text for span in content.spans] == ["Pumps", " ".join("." * 30), "12"]
