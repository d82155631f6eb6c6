"""Builds the sample PDFs from `sources/`, and the sample scan: `python examples/make_pdfs.py`.

The organisations and figures in them are made up.
"""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

import pymupdf
from PIL import Image
from pymupdf import Page, Rect

HERE = Path(__file__).parent
LETTER = pymupdf.paper_rect("letter")
Color = tuple[float, float, float]
BLACK, WHITE, GREY = (0, 0, 0), (1, 1, 1), (0.4, 0.4, 0.4)
NAVY, PALE, GREEN = (0.08, 0.24, 0.42), (0.92, 0.95, 0.98), (0.18, 0.45, 0.27)

PAPER_CSS = """
body { margin: 0; font: 10.5pt/1.25 serif }
p { margin: 0; text-align: justify; text-indent: 12pt } p.first { text-indent: 0 }
h1 { font-size: 19pt; text-align: center; margin: 0 0 10pt }
h2 { font-size: 12.5pt; margin: 12pt 0 5pt } h3 { font-size: 10.5pt; margin: 8pt 0 3pt }
.centre { text-align: center; text-indent: 0 } sup { font-size: 7pt; line-height: 0 }
"""
PAPER_FRONT = """
<h1>How Much Shade Is Enough? Street Trees and Summer Pavement Temperature</h1>
<p class="centre">Urban Climate Group, Alderbrook Institute of Technology</p>
<h2 class="centre">Abstract</h2>
<p class="first">Cities plant trees to cool their streets, but rarely know how much canopy they need.
We logged asphalt temperature on 48 residential blocks for one summer. Shade lowered the afternoon peak by
up to 15 °C, and most of that gain was reached at 40% canopy cover. London plane cooled most,
while field maple gave the most cooling for the water it used.</p>
"""
REPORT_CSS = """
body { margin: 0; font: 10.5pt/1.4 sans-serif } p, ul, ol { margin: 0 0 8pt } ul ul, ol ul { margin: 0 }
h1 { font-size: 17pt; color: #143d6b; margin: 14pt 0 6pt }
h2 { font-size: 12.5pt; color: #143d6b; margin: 10pt 0 4pt }
.caption { font-weight: bold; font-size: 9.5pt; margin-top: 14pt }
"""


def flow(parts: Sequence[tuple[str, Sequence[tuple[int, Rect]]]], css: str, pages: int) -> pymupdf.Document:
    """Pour each piece of HTML through its frames, given as (page index, rectangle)."""
    stories = [(pymupdf.Story(html, user_css=css), frames) for html, frames in parts]
    buffer = io.BytesIO()
    writer = pymupdf.DocumentWriter(buffer)
    for index in range(pages):
        device = writer.begin_page(LETTER)
        for story, frames in stories:
            for frame in (frame for frame in frames if frame[0] == index):
                overflows, _ = story.place(frame[1])
                if overflows and frame is frames[-1]:
                    raise ValueError(f"The text does not fit on page {index + 1}")
                story.draw(device)
        writer.end_page()
    writer.close()
    pdf = pymupdf.open("pdf", buffer)
    for page in pdf.pages():
        page.wrap_contents()
    return pdf


def write(
    page: Page, x: float, y: float, text: str, font: str, size: float, color: Color = BLACK, align: float = 0
) -> None:
    """`align` is 0 where `x` is the text's left end, 0.5 for its centre and 1 for its right end."""
    left = x - align * pymupdf.Font(font).text_length(text, size)
    page.insert_text((left, y), text, fontname=font, fontsize=size, color=color)


def save(pdf: pymupdf.Document, name: str, title: str, author: str) -> None:
    pdf.set_metadata({"title": title, "author": author, "creationDate": "D:20260915090000Z"})
    pdf.subset_fonts()
    pdf.save(HERE / name, garbage=4, deflate=True, no_new_id=True)


def make_paper() -> None:
    columns = [(0, Rect(58, 250, 296, 700)), (0, Rect(316, 250, 554, 700))]
    columns += [(1, Rect(58, 262, 296, 548)), (1, Rect(316, 190, 554, 728))]
    body = (HERE / "sources/paper.html").read_text("utf-8")
    pdf = flow([(PAPER_FRONT, [(0, Rect(96, 72, 516, 255))]), (body, columns)], PAPER_CSS, 2)
    for number, page in enumerate(pdf.pages(), 1):
        write(page, 58, 44, "Alderbrook Working Papers in Urban Climate", "tiit", 9, GREY)
        write(page, 554, 44, "September 2026", "tiit", 9, GREY, align=1)
        write(page, 306, 756, str(number), "tiro", 10, align=0.5)
    page = pdf[0]
    page.draw_line((316, 706), (398, 706), width=0.4)
    write(page, 316, 714, "1", "tiro", 6)
    write(page, 321, 717, "The photographs have a resolution of ten centimetres and were", "tiro", 8.5)
    write(page, 316, 727, "taken at noon, when shadows are shortest.", "tiro", 8.5)
    draw_chart(pdf[1])
    draw_species(pdf[1])
    title = "How Much Shade Is Enough? Street Trees and Summer Pavement Temperature"
    save(pdf, "paper.pdf", title, "Urban Climate Group")


def draw_chart(page: Page) -> None:
    page.draw_polyline([(92, 74), (92, 194), (292, 194)], width=0.6, closePath=False)
    for degrees in (0, 20, 40, 60):
        write(page, 87, 197 - 2 * degrees, str(degrees), "helv", 7.5, align=1)
    for step, degrees in enumerate((56, 55, 53, 48, 43, 42, 41)):
        left = 99 + 27.5 * step
        page.draw_rect((left, 194 - 2 * degrees, left + 19, 194), color=None, fill=GREEN)
        write(page, left + 9.5, 204, str(10 * step), "helv", 7.5, align=0.5)
    write(page, 192, 216, "Canopy cover (%)", "helv", 8, align=0.5)
    page.insert_text((70, 175), "Peak temperature (°C)", fontname="helv", fontsize=8, rotate=90)
    write(page, 58, 234, "Figure 1: Peak pavement temperature falls fastest between 20%", "tiro", 9)
    write(page, 58, 245, "and 40% canopy cover.", "tiro", 9)


def draw_species(page: Page) -> None:
    rows = [
        ("Species", "Blocks", "Cooling (°C)", "Water (L/day)"),
        ("London plane", "12", "13.2", "95"),
        ("Small-leaved lime", "12", "12.4", "70"),
        ("Field maple", "12", "11.1", "40"),
        ("Honey locust", "12", "8.3", "45"),
    ]
    write(page, 316, 80, "Table 1: Cooling and irrigation by species, at 40% cover.", "tiro", 9)
    for index, (name, *values) in enumerate(rows):
        font, y = ("tiro", 106 + 15 * index) if index else ("tibo", 102)
        write(page, 318, y, name, font, 9.5)
        for right, value in zip((422, 486, 552), values, strict=True):
            write(page, right, y, value, font, 9.5, align=1)


def make_report() -> None:
    opening, renewal, plans = (HERE / "sources/report.html").read_text("utf-8").split("<hr>")
    with (HERE / "sources/mains.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    frames = [(1, Rect(72, 66, 540, 730)), (2, Rect(72, 66, 540, 260)), (3, Rect(72, 320, 540, 730))]
    parts = [(html, [frame]) for html, frame in zip((opening, renewal, plans), frames, strict=True)]
    pdf = flow(parts, REPORT_CSS, 4)
    title, author = "Annual Water Network Report 2026", "Alderbrook Water Authority"
    cover = pdf[0]
    cover.draw_rect((0, 0, 612, 360), color=None, fill=NAVY)
    write(cover, 72, 280, title, "hebo", 27, WHITE)
    write(cover, 72, 312, "Leaks, repairs and renewal of the drinking water mains", "helv", 14, WHITE)
    write(cover, 72, 410, f"Prepared by the {author} for the city council.", "helv", 11)
    draw_mains(pdf[2], 230, [header, *rows[:23]])
    draw_mains(pdf[3], 80, [header, *rows[23:]])
    for page in pdf.pages(1):
        write(page, 72, 46, f"{author} | {title}", "helv", 8.5, GREY)
        write(page, 540, 756, f"Page {page.number}", "helv", 8.5, GREY, align=1)
    pdf.set_page_labels([{"startpage": 0, "style": "r"}, {"startpage": 1, "style": "D"}])
    save(pdf, "report.pdf", title, author)


def draw_mains(page: Page, top: float, rows: Sequence[Sequence[str]]) -> None:
    edges = (72, 196, 290, 390, 465, 540)
    for index, row in enumerate(rows):
        font, color, fill = ("helv", BLACK, None if index % 2 else PALE) if index else ("hebo", WHITE, NAVY)
        y = top + 20 * index
        for column, text in enumerate(row):
            left, right = edges[column : column + 2]
            page.draw_rect((left, y, right, y + 20), color=(0.7, 0.75, 0.8), fill=fill, width=0.5)
            is_number = column >= 3
            write(page, right - 6 if is_number else left + 6, y + 13.5, text, font, 9.5, color, is_number)


def make_form() -> None:
    pdf = pymupdf.open()
    page = pdf.new_page(width=LETTER.width, height=LETTER.height)
    title, author = "Street Tree Planting Permit Application", "Alderbrook Parks Department"
    write(page, 72, 84, title, "hebo", 20, GREEN)
    write(page, 72, 108, f"Send this form to the {author} at least 30 days before planting.", "helv", 10)
    for y, heading in (
        (150, "1 Applicant"),
        (282, "2 Planting"),
        (474, "3 Site checks"),
        (586, "4 Aftercare"),
    ):
        write(page, 72, y, heading, "hebo", 13, GREEN)
        page.draw_line((72, y + 6), (540, y + 6), color=GREEN, width=0.6)
    add_entry(page, 182, "organisation", "Organisation", "Mill Lane Residents' Association")
    add_entry(page, 212, "contact_role", "Contact role", "Volunteer coordinator")
    add_entry(page, 242, "email", "Email", "trees@example.org")
    add_entry(page, 314, "site", "Planting site", "South side of Foundry Street")
    species = ("London plane", "Small-leaved lime", "Field maple", "Honey locust")
    add_entry(page, 344, "species", "Species", "Field maple", species)
    add_entry(page, 374, "tree_count", "Number of trees", "14")
    add_entry(page, 404, "planting_date", "Planting date", "2026-11-21")
    add_radios(page, 434, "ground", "Ground type", ("Verge", "Pavement", "Planter"), "Pavement")
    add_check(page, 504, "utilities_located", "Buried pipes and cables have been located", True)
    add_check(page, 526, "neighbours_told", "Neighbours have been told", True)
    add_check(page, 548, "overhead_lines", "Power lines run above the site", False)
    add_entry(page, 618, "watering", "Watering plan", "40 litres a tree each week, from May to September")
    write(
        page,
        72,
        654,
        "The applicant waters each tree for its first three summers. After that the city",
        "helv",
        10,
    )
    write(
        page,
        72,
        668,
        "takes over its care. A permit is free of charge and is valid for twelve months.",
        "helv",
        10,
    )
    save(pdf, "form.pdf", title, author)


def add_widget(page: Page, kind: int, rect: Rect, name: str, label: str, **settings: object) -> int:
    widget = pymupdf.Widget()
    common = {"field_type": kind, "rect": rect, "field_name": name, "field_label": label}
    style = {"border_color": GREY, "border_width": 0.6, "fill_color": (0.96, 0.98, 0.96)}
    vars(widget).update(common | style | settings)
    return int(page.add_widget(widget).xref)


def add_entry(page: Page, y: float, name: str, label: str, value: str, choices: Sequence[str] = ()) -> None:
    write(page, 72, y, f"{label}:", "helv", 10)
    kind = pymupdf.PDF_WIDGET_TYPE_COMBOBOX if choices else pymupdf.PDF_WIDGET_TYPE_TEXT
    rect = Rect(180, y - 13, 540, y + 7)
    add_widget(
        page, kind, rect, name, label, field_value=value, text_fontsize=10, choice_values=choices or None
    )


def add_check(page: Page, y: float, name: str, label: str, checked: bool) -> None:
    add_widget(
        page, pymupdf.PDF_WIDGET_TYPE_CHECKBOX, Rect(72, y - 10, 84, y + 2), name, label, field_value=checked
    )
    write(page, 92, y, label, "helv", 10)


def add_radios(page: Page, y: float, name: str, label: str, options: Sequence[str], chosen: str) -> None:
    """PyMuPDF makes each button a field of its own, so this moves them under one parent."""
    pdf = page.parent
    write(page, 72, y, f"{label}:", "helv", 10)
    fields = pdf.xref_get_key(pdf.pdf_catalog(), "AcroForm/Fields")[1]
    group, kids = pdf.get_new_xref(), []
    flags = pymupdf.PDF_BTN_FIELD_IS_RADIO | pymupdf.PDF_BTN_FIELD_IS_NO_TOGGLE_TO_OFF
    pdf.update_object(group, f"<</FT/Btn/Ff {flags}/T({name})/TU({label})/V/{chosen}>>")
    for index, option in enumerate(options):
        left = 180 + 110 * index
        write(page, left + 20, y, option, "helv", 10)
        rect = Rect(left, y - 10, left + 12, y + 2)
        button = add_widget(page, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON, rect, name, label, field_value=False)
        page.draw_circle((left + 6, y - 4), 5.7, color=GREY, width=0.6)
        on, off = (pdf.xref_get_key(button, f"AP/N/{state}")[1] for state in ("Yes", "Off"))
        pdf.update_object(
            button,
            f"<</Type/Annot/Subtype/Widget/F 4/Parent {group} 0 R/Rect{pdf.xref_get_key(button, 'Rect')[1]}"
            f"/AP<</N<</{option} {on}/Off {off}>>>>/AS/{option if option == chosen else 'Off'}>>",
        )
        kids.append(f"{button} 0 R")
    pdf.xref_set_key(group, "Kids", f"[{' '.join(kids)}]")
    pdf.xref_set_key(pdf.pdf_catalog(), "AcroForm/Fields", f"{fields[:-1]} {group} 0 R]")


def make_scan() -> None:
    """A notice as a scanner would save it: in grey, a little crooked, and with no text but its pixels."""
    page = pymupdf.open().new_page(width=420, height=210)
    write(page, 40, 56, "Notice of Water Shut-off", "tibo", 17)
    lines = (
        "The water supply to Foundry Street will be off on 12 November 2026,",
        "from 9:00 until 15:30, while crews replace 240 metres of main. Bottled",
        "water will be handed out at the library. Afterwards, run the cold tap",
        "for five minutes before you drink from it.",
    )
    for index, line in enumerate(lines):
        write(page, 40, 90 + 16 * index, line, "tiro", 11)
    picture = page.get_pixmap(dpi=150, colorspace=pymupdf.csGRAY).pil_image()
    crooked = picture.rotate(1.2, Image.Resampling.BICUBIC, fillcolor=255)
    crooked.save(HERE / "scan.png", dpi=(150, 150), optimize=True)


if __name__ == "__main__":
    make_paper()
    make_report()
    make_form()
    make_scan()
