"""What changed between two versions of a document."""

import pincite
from tests.commands import run
from tests.pdfs import PROSE, Pdf, page_with_gap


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
