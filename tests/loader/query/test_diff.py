"""What changed between two versions of a document."""

import random

import pytest

import pincite
from pincite.loader.query.alignment import differences
from tests.commands import run
from tests.documents import Builder
from tests.pdfs import PROSE, Pdf, page_with_gap
from tests.work import calls_made


def saved(pdf, path):
    path.write_bytes(pdf.to_bytes())
    return path


def version(sections, width=468, per_page=9):
    pdf = Pdf()
    for number, (title, paragraphs) in enumerate(sections.items()):
        if number % per_page == 0:
            page, y = pdf.page(), 70
            page.text(300, 770, f"Page {len(pdf.pages)}", size=8)
        y = page.prose(page.heading(y, title), *paragraphs, width=width)
    return pdf


OLD = {"Sources": PROSE[:2], "Treatment": PROSE[2:4], "Supply": PROSE[4:6]}


def test_reflow_and_repagination_are_no_change(tmp_path):
    joined = OLD | {"Sources": [" ".join(PROSE[:2])]}
    paths = saved(version(OLD), tmp_path / "a.pdf"), saved(version(joined, 260, 1), tmp_path / "b.pdf")
    assert run("diff", *paths).stdout == "No changes.\n"


def test_changes_are_told_by_section_with_both_pages(tmp_path):
    edited = [PROSE[2].replace("once a day", "twice a day"), PROSE[3]]
    new = {"Sources": PROSE[:1], "Treatment": edited, "Supply": PROSE[4:6], "Billing": PROSE[8:]}
    paths = saved(version(OLD), tmp_path / "a.pdf"), saved(version(new, 300, 1), tmp_path / "b.pdf")
    removed, changed, added = pincite.diff(*map(pincite.load, paths))
    assert removed == pincite.Change("removed", ("Sources",), PROSE[1], "", 1, None)
    assert (changed.kind, changed.section, changed.old_page, changed.new_page) == (
        "changed",
        ("Treatment",),
        1,
        2,
    )
    assert changed.old.startswith("Each bed") and changed.new == changed.old.replace("once", "twice")
    assert added == pincite.Change("added", ("Billing",), "", f"Billing {PROSE[8]}", None, 4)
    assert "Treatment\n  changed: old page 1, new page 2\n    - Each bed" in run("diff", *paths).stdout
    assert len(run("diff", *paths, "--json").stdout.splitlines()) == 3


def test_a_changed_cell_is_told_as_its_row():
    old, new = Pdf(), Pdf()
    for pdf, cost in ((old, "-90"), (new, "90")):
        pdf.page().table(100, [["Item", "Cost"], ["Valve", cost], ["Pump", "400"]], (72, 200, 300))
    assert [(c.old, c.new) for c in pincite.diff(old.load(), new.load())] == [("Valve | -90", "Valve | 90")]


def test_the_shape_of_a_bullet_is_no_change():
    def version(bullet):
        pdf, page, y = page_with_gap(60)
        page.lines(y, [f"{bullet} Flush the mains", f"{bullet} Test the valves"])
        return pdf.load()

    assert pincite.diff(version("•"), version("·")) == []


def test_a_sign_in_a_cell_is_compared():
    def version(sign):
        pdf, page, y = page_with_gap(90)
        page.table(y, [["Station", "Manned"], ["Harbour", sign], ["Ridge", "yes"]], edges=(72, 220, 320))
        return pdf.load()

    (change,) = pincite.diff(version("•"), version("·"))
    assert (change.old, change.new) == ("Harbour | •", "Harbour | ·")


def test_work_grows_in_proportion_to_a_long_paragraph():
    def versions(count):
        old = [f"Meter {number} was read in spring." for number in range(count)]
        new = [text.replace("spring", "autumn") if n % 5 == 2 else text for n, text in enumerate(old)]
        return [Builder().paragraph(" ".join(texts)).document() for texts in (old, new)]

    short, long = versions(600), versions(3000)
    assert calls_made(pincite.diff, *long) < 6 * calls_made(pincite.diff, *short)
    expected = [f"Meter {number} was read in autumn." for number in range(2, 3000, 5)]
    assert [change.new for change in pincite.diff(*long)] == expected


@pytest.mark.parametrize("vocabulary", [1, 3, 30, 10_000])
def test_what_lies_between_the_differences_is_equal(vocabulary):
    chance = random.Random(vocabulary)
    old = [str(chance.randrange(vocabulary)) for _ in range(3000)]
    new = list(old)
    for _ in range(40):
        start = chance.randrange(len(new))
        new[start : start + chance.randrange(4)] = ["new"] * chance.randrange(4)
    patched = list(old)
    found = list(differences(old, new))
    for old_part, new_part in reversed(found):
        patched[old_part] = new[new_part]
    assert patched == new
    if vocabulary > 3:
        assert sum(len(old[part]) for part, _ in found) <= 3 * 40
