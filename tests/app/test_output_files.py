"""What the commands may overwrite, and how they name what they write."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pincite
from tests.commands import run
from tests.forms import filled
from tests.loader.ocr.test_scans import original, pasted, picture_of
from tests.pdfs import Pdf


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def write_pdf(name, cost="90"):
    pdf = Pdf()
    page = pdf.page()
    page.table(100, [["Item", "Cost"], ["Valve", cost], ["Pump", "400"]], (72, 200, 300))
    page.picture(72, 300, 216, 372)
    (path := Path(name)).parent.mkdir(exist_ok=True)
    path.write_bytes(pdf.to_bytes())
    return path


SEARCH = "search valve docs --embedder none --file a.pdf"
WRITERS = {
    "parse docs -o out": "a.md",
    "parse docs -o out --format pdf": "a.pdf",
    "parse docs/a.pdf -o out/copy.pdf --format pdf": "copy.pdf",
    "tables docs -o out": "a-table1.csv",
    f"{SEARCH} --png out": "hit-1-a.png",
    f"{SEARCH} --pdf out": "hit-1-a.pdf",
}


@pytest.mark.parametrize(("command", "name"), WRITERS.items())
def test_anothers_file_needs_asking_and_our_own_does_not(command, name):
    write_pdf("docs/a.pdf")
    target = write_pdf(f"out/{name}", "the user's own")
    theirs = target.read_bytes()
    refused = run(*command.split())
    assert refused.exit_code == 1 and f"{target}: kept" in refused.stderr and target.read_bytes() == theirs
    assert run(*command.split(), "--overwrite").exit_code == 0
    first = target.read_bytes()
    write_pdf("docs/a.pdf", "95")
    assert run(*command.split()).exit_code == 0
    assert theirs != first != target.read_bytes() and list(Path("out").iterdir()) == [target]


def test_an_edited_output_is_kept_and_the_rest_are_written():
    for name in "ab":
        write_pdf(f"docs/{name}.pdf")
    run("parse", "docs", "-o", "docs")
    Path("docs/a.md").write_text("my corrections")
    write_pdf("docs/b.pdf", "95")
    assert run("parse", "docs", "-o", "docs").exit_code == 1
    assert Path("docs/a.md").read_text() == "my corrections" and "95" in Path("docs/b.md").read_text()


def test_equal_output_and_a_file_that_is_named_need_no_asking():
    Path("a.md").write_text(pincite.load(write_pdf("a.pdf")).to_markdown(), "utf-8")
    Path("notes.md").write_text("old notes")
    assert (
        run("parse", "a.pdf", "-o", ".").exit_code == run("parse", "a.pdf", "-o", "notes.md").exit_code == 0
    )
    assert Path("notes.md").read_bytes() == Path("a.md").read_bytes()


# A hard link stands in for a name in another case, which on macOS is the same file too.
@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize(
    "command",
    [
        "parse SCAN.PDF --format pdf -o .",
        "forms SCAN.PDF -o SCAN.PDF",
        "forms SCAN.PDF -o SCAN.pdf",
        "forms SCAN.PDF --rejects SCAN.pdf",
    ],
)
def test_an_input_is_never_overwritten_under_any_name(command, link):
    data = filled(Path("SCAN.PDF"), ("Site:", "f1", "Quay")).read_bytes()
    if not Path("SCAN.pdf").exists():
        link("SCAN.PDF", "SCAN.pdf")
    result = run(*command.split(), "--overwrite")
    assert result.exit_code == 1 and "is an input" in result.stderr and Path("SCAN.PDF").read_bytes() == data


def test_forms_keeps_a_pdf_that_a_shell_pattern_put_after_the_option():
    data = filled(Path("a.pdf"), ("Site:", "f1", "Quay")).read_bytes()
    assert run("forms", "-o", "a.pdf", shutil.copy("a.pdf", "b.pdf")).exit_code == 1
    assert Path("a.pdf").read_bytes() == data


def test_annotated_copies_inside_the_input_folder_are_no_input_of_the_next_run():
    write_pdf("docs/a.pdf")
    for _ in range(2):
        assert run("parse", "docs", "--format", "pdf", "-o", "docs/out").exit_code == 0
    assert sorted(map(str, Path("docs").rglob("*.pdf"))) == ["docs/a.pdf", "docs/out/a.pdf"]


@pytest.mark.parametrize("picks", [[], ["--column", "Site"]])
@pytest.mark.parametrize("source", ["absent", "empty", "bad.pdf", "plain.pdf"])
def test_a_run_that_read_no_form_keeps_the_table(source, picks):
    run("forms", filled(Path("a.pdf"), ("Site:", "f1", "Quay")), "-o", "out.csv")
    Path("empty").mkdir()
    Path("bad.pdf").write_text("a letter")
    write_pdf("plain.pdf")
    assert run("forms", source, "-o", "out.csv", *picks).exit_code != 0
    assert "Quay" in Path("out.csv").read_text("utf-8")


def test_an_unread_scan_keeps_the_text_of_an_earlier_run():
    run("parse", write_pdf("a.pdf"), "-o", "out")
    Path("a.pdf").write_bytes(pasted(picture_of(original())))
    result = run("parse", "a.pdf", "-o", "out", "--ocr", "off")
    assert result.exit_code == 1 and "nothing was read" in result.stderr
    assert "Valve" in Path("out/a.md").read_text()


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("owner", [0, 1234])
def test_a_target_keeps_its_mode_owner_and_links(link, owner):
    (real := Path("real.md")).write_text("old")
    real.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(real, owner, 1234)
    before = real.stat()
    link(real, "link.md")
    assert run("parse", write_pdf("a.pdf"), "-o", "link.md").exit_code == 0
    after = real.stat()
    assert "Valve" in real.read_text() and real.samefile("link.md")
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)


def test_a_pipe_and_redirected_standard_output_are_written_to_and_not_replaced():
    form = filled(Path("a.pdf"), ("Site:", "f1", "Quay"))
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert run("forms", form, "-o", "pipe").exit_code == 0
    assert b"Quay" in os.read(reader, 1000) and Path("pipe").is_fifo()
    os.close(reader)

    Path("log").write_text("earlier\n")
    Path("stdout").symlink_to("/dev/stdout")
    with Path("log").open("a") as log:
        command = [Path(sys.executable).with_name("pincite"), "forms", form, "-o", "stdout"]
        subprocess.run(command, stdout=log, check=True)
    assert Path("log").read_text("utf-8") == "earlier\n\ufefffile,Site\na.pdf,Quay\n"


@pytest.mark.parametrize("command", ["parse --format pages", "tables"])
def test_every_file_gets_an_output_whatever_its_name(command):
    long = "é" * 125
    names = ["..pdf", "...pdf", ".pdf", f"{long}a.pdf", f"{long}b.pdf", "z.pdf"]
    for number, name in enumerate(names):
        write_pdf(f"docs/{name}", f"9{number}")
    for paths in (["docs"], [f"docs/{name}" for name in names]):
        assert run(*command.split(), *paths, "-o", "out").exit_code == 0
        assert len({path.read_bytes() for path in Path("out").iterdir()}) == len(names)


def test_an_output_that_cannot_be_written_does_not_stop_the_tables():
    Path("out/a-table1.csv").mkdir(parents=True)
    assert run("tables", write_pdf("a.pdf"), write_pdf("b.pdf"), "-o", "out").exit_code == 1
    assert Path("out/b-table1.csv").is_file()


def test_an_edited_picture_is_replaced_only_on_request():
    command = ["parse", write_pdf("a.pdf"), "--images", "images"]
    assert run(*command).exit_code == run(*command).exit_code == 0
    (image,) = Path("images").iterdir()
    exported = image.read_bytes()
    image.write_bytes(b"retouched")
    pincite.load("a.pdf", images="images")
    result = run(*command)
    assert result.exit_code == 1 and f"{image}: kept" in result.stderr and image.name in result.stdout
    assert image.read_bytes() == b"retouched"
    assert run(*command, "--overwrite").exit_code == 0 and image.read_bytes() == exported


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
@pytest.mark.parametrize("arguments", [["parse", "a.pdf"], ["--help"]])
def test_output_to_a_full_disk_is_one_line(arguments):
    write_pdf("a.pdf")
    with Path("/dev/full").open("w") as full:
        command = [Path(sys.executable).with_name("pincite"), *arguments]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert result.stderr == "pincite: the output: cannot be written: no space left on device\n"


def test_images_on_another_drive_are_linked_by_their_full_path(monkeypatch):
    def across_drives(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", across_drives)
    assert (
        run("parse", write_pdf("a.pdf"), "-o", "out", "--images", "images", "--format", "json").exit_code == 0
    )
    (image,) = Path("images").iterdir()
    assert f'"source": "{image.absolute()}"' in Path("out/a.json").read_text()


@pytest.mark.parametrize("kind", ["html", "json", "pages"])
def test_a_file_name_cannot_command_the_terminal(kind):
    shown = run("parse", write_pdf("a\x1b[2J\x9b\x7f.pdf"), "--format", kind).stdout
    assert "[2J" in shown and not set("\x1b\x9b\x7f") & set(shown)
