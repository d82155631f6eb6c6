import shutil

import pymupdf
import pytest
from click.testing import CliRunner

from eval import draw, parsing, speed
from tests.commands import EXAMPLES
from tests.pdfs import PROSE, Pdf


@pytest.fixture
def run(tmp_path):
    return lambda *args: CliRunner().invoke(parsing.main, [str(tmp_path), f"--cache={tmp_path}/cache", *args])


def test_scores_the_parts_lists_the_worst_file_and_writes_markdown(tmp_path, run):
    (tmp_path / "readoc").mkdir()
    for name, title in {"right": "Treatment", "wrong": "Supply"}.items():
        pdf = Pdf()
        page = pdf.page()
        page.prose(page.heading(80, title, size=18), *PROSE[:3])
        (tmp_path / f"readoc/{name}.pdf").write_bytes(pdf.to_bytes())
        (tmp_path / f"readoc/{name}.md").write_text("# Treatment")
    output = run("--set=readoc", "--worst=1", f"--output={tmp_path}/out").output
    assert "pincite all 2 0.500 0.500" in " ".join(output.split())
    assert "wrong.pdf" in output and "right.pdf" not in output
    assert (tmp_path / "out/pincite/readoc/wrong.md").read_text().startswith("# Supply")


def test_any_other_folder_is_scored_by_word_coverage(tmp_path, run):
    (tmp_path / "mine").mkdir()
    shutil.copy(EXAMPLES / "paper.pdf", tmp_path / "mine")
    header, row, *_ = run("--set=mine").output.strip().splitlines()
    assert "coverage" in header
    assert float(row.split()[3]) > 0.98


def test_a_peer_needs_its_environment(run):
    result = run("--parser=liteparse")
    assert result.exit_code == 2
    assert "--peers" in result.output


def test_draw_outlines_a_heading_in_red(tmp_path):
    picture = tmp_path / "page.png"
    CliRunner().invoke(
        draw.main, [str(EXAMPLES / "paper.pdf"), "1", "-o", str(picture)], catch_exceptions=False
    )
    assert b"\xff\0\0" in pymupdf.Pixmap(str(picture)).color_count(colors=True)


def test_the_benchmark_times_every_way_in(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "readoc", ignore=shutil.ignore_patterns("paper*", "*.py"))
    monkeypatch.setattr(speed, "MOST_RUNS", 1)
    output = CliRunner().invoke(speed.main, [str(tmp_path), "-c", "page"], catch_exceptions=False).stdout
    rows = [line.split(" | ") for line in output.splitlines() if line.startswith("| Pincite")]
    assert "`form.pdf`, 1 page" in output and len(rows) == 5
    assert all(float(row[2]) > 0 and float(row[4].strip(" |")) > 10 for row in rows)
