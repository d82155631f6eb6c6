import json

import pytest

import pincite
from tests.commands import EXAMPLES, run
from tests.documents import Builder
from tests.pdfs import PROSE


@pytest.fixture(scope="module")
def filing():
    built = Builder().heading("Item 7").heading("Part II")
    built.heading("Item 7. Management’s Discussion", 2).heading("Overview", 3).paragraph(PROSE[0])
    built.heading("2.1.3 Valves", 3).heading("2.1 Pumps", 3).paragraph(PROSE[1])
    built.paragraph("Page 9", type="footer")
    built.heading("Item 7A. Disclosures About Market Risk", 2).heading("Overview", 3).paragraph("Short.")
    return built.heading("第2章 配水管").paragraph("漏水を調べる。").document()


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("Item 7", "Item 7. Management’s Discussion"),
        ("ITEM 7a.", "Item 7A. Disclosures About Market Risk"),
        ("management's discussion", "Item 7. Management’s Discussion"),
        ("market risk", "Item 7A. Disclosures About Market Risk"),
        ("2.1", "2.1 Pumps"),
        ("配水管", "第2章 配水管"),
        (2, "Part II"),
    ],
)
def test_a_section_is_found_by_its_title_a_part_of_it_or_its_id(filing, name, title):
    assert filing.section(name).elements[0].text == title


def test_a_section_ends_before_the_next_heading_of_its_level(filing):
    texts = [element.text for element in filing.section("Item 7").elements[1:]]
    assert texts == ["Overview", PROSE[0], "2.1.3 Valves", "2.1 Pumps", PROSE[1]]


def test_an_outer_heading_chooses_between_equal_titles(filing):
    assert filing.section("Overview").elements[1].text == PROSE[0]
    assert filing.section("Part II > Item 7A > Overview").to_markdown() == "### Overview\n\nShort.\n"


@pytest.mark.parametrize("name", ["Item 8", "", "Item 7A > Pumps", 99])
def test_an_unknown_section_is_an_error(filing, name):
    with pytest.raises(pincite.SectionNotFoundError, match=r"^manual\.pdf: no section is named"):
        filing.section(name)


def test_the_error_names_the_nearest_title(filing):
    with pytest.raises(pincite.SectionNotFoundError, match="did you mean 'Overview'"):
        filing.section("Overveiw")


def test_a_footnote_goes_with_the_section_that_refers_to_it():
    document = (
        Builder().heading("Pumps").paragraph("Tested.¹").heading("Valves").paragraph("Shut.").document()
    )
    note = pincite.Footnote(type="footnote", page=1, bbox=(0, 0, 9, 9), text="¹ Weekly.", id=9, linked_id=2)
    document.elements.append(note)
    assert note in document.section("Pumps").elements and note not in document.section("Valves").elements


def test_a_section_is_a_document_of_its_own_pages():
    document = pincite.load(EXAMPLES / "report.pdf")
    listed = next(one for one in document.sections() if one.title == "3 Mains renewal")
    section = document.section(listed.id)
    assert [page["page"] for page in section.by_page()] == list(
        range(listed.first_page, listed.last_page + 1)
    )
    assert listed.words == len(section.to_text().replace(" | ", " ").split())
    assert section.cite("Viaduct Road, Mill Lane") and not section.cite("Burst mains fell from 212")
    assert pincite.chunk(pincite.Document.from_json(section.to_json())) == pincite.chunk(section)


def test_the_outline_command_prints_the_tree():
    lines = run("outline", EXAMPLES / "report.pdf").stdout.splitlines()
    assert lines[3].startswith("  2.1 Night flow monitoring  (page ") and lines[3].endswith(" words)")
    (line,) = run("outline", EXAMPLES / "report.pdf", "--json", "--depth", "1").stdout.splitlines()
    titles = [section["title"] for section in json.loads(line)["sections"]]
    assert titles[1:3] == ["1 Summary", "2 Finding and fixing leaks"] and len(titles) == 5


def test_parse_prints_one_section_and_reports_files_without_it():
    result = run("parse", EXAMPLES / "paper.pdf", EXAMPLES / "report.pdf", "--section", "2.3 pressure")
    assert result.stdout == pincite.load(EXAMPLES / "report.pdf").section("2.3").to_markdown()
    assert result.exit_code == 1 and "paper.pdf: no section is named '2.3 pressure'" in result.stderr
