import json

import pymupdf
import pytest

import pincite
from tests.commands import EXAMPLES, run
from tests.pdfs import PROSE, Pdf


def saying(text):
    pdf = Pdf()
    pdf.page().prose(90, text)
    return pdf.to_bytes()


def locked():
    with pymupdf.open(stream=saying(PROSE[0])) as pdf:
        return pdf.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame", owner_pw="owner")


BAD = {
    "missing": (None, pincite.UnreadableFileError, "no such file"),
    "empty": (b"", pincite.EmptyFileError, "empty"),
    "letter": (b"Dear customer,", pincite.NotPdfError, "not a PDF"),
    "locked": (locked(), pincite.PasswordError, "password"),
    "wreck": (b"%PDF-1.7\n1 0 obj <<", pincite.DamagedPdfError, "damaged"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_is_named_with_its_cause_and_the_rest_is_done(tmp_path, name):
    content, kind, cause = BAD[name]
    path = tmp_path / "bad.pdf"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(kind) as caught:
        pincite.load(path)
    assert caught.value.source == str(path) and cause in caught.value.cause

    result = run("parse", path, EXAMPLES / "paper.pdf")
    assert result.exit_code == 1
    assert result.stderr == f"pincite: {caught.value}\n"
    assert result.stdout == pincite.load(EXAMPLES / "paper.pdf").to_markdown()


@pytest.mark.parametrize("args", [["--pages", "0"], ["--format", "docx"], ["--format", "pdf"]])
def test_wrong_usage_exits_2(args):
    assert run("parse", EXAMPLES, *args).exit_code == 2


def test_subfolders_are_mirrored_and_no_output_overwrites_another(tmp_path):
    names = ["one/a.pdf", "one/a-2.pdf", "one/sub/a.PDF", "one/v1.2.pdf", "two/a.pdf", "three/A.pdf"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(saying(f"It is {name}."))
    out = tmp_path / "out"
    assert run("parse", tmp_path / "one", tmp_path / "two", tmp_path / names[-1], "-o", out).exit_code == 0
    written = {str(p.relative_to(out)): p.read_text().split()[-1][:-1] for p in out.rglob("*") if p.is_file()}
    assert written == dict(
        zip(["a.md", "a-2.md", "sub/a.md", "v1.2.md", "a-3.md", "A-4.md"], names, strict=True)
    )


def test_an_output_that_cannot_be_written_is_named_and_leaves_nothing(tmp_path):
    (tmp_path / "form.md").mkdir()
    result = run("parse", EXAMPLES, "-o", tmp_path)
    assert result.exit_code == 1 and "form.md: cannot be written" in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["form.md", "paper.md", "report.md"]


@pytest.mark.parametrize(("kind", "suffix"), [("text", "txt"), ("html", "html"), ("json", "json")])
def test_the_command_writes_what_the_library_does(tmp_path, kind, suffix):
    run("parse", EXAMPLES / "report.pdf", "--format", kind, "-o", tmp_path)
    document = pincite.load(EXAMPLES / "report.pdf")
    assert (tmp_path / f"report.{suffix}").read_text("utf-8") == getattr(document, f"to_{kind}")()


def test_json_of_several_files_is_one_a_line():
    lines = run("parse", EXAMPLES, "--format", "json").stdout.splitlines()
    assert [json.loads(line)["file name"] for line in lines] == ["form.pdf", "paper.pdf", "report.pdf"]


def test_one_file_goes_to_a_name_with_its_formats_suffix(tmp_path):
    for _ in range(2):
        assert run("parse", EXAMPLES / "paper.pdf", "-o", tmp_path / "my.notes.md").exit_code == 0
    assert (tmp_path / "my.notes.md").read_text("utf-8") == run("parse", EXAMPLES / "paper.pdf").stdout


@pytest.mark.parametrize("command", ["parse", "tables"])
def test_a_file_in_place_of_the_output_folder_is_wrong_usage(tmp_path, command):
    (taken := tmp_path / "notes.txt").write_text("mine")
    assert run(command, EXAMPLES / "paper.pdf", "-o", taken).exit_code == 2
    assert taken.read_text() == "mine"


@pytest.mark.parametrize(
    ("command", "path", "name", "advice"),
    [
        ("parse", "paper.pdf", "out.json", "fits --format"),
        ("parse", ".", "all.md", "give one PDF"),
        ("tables", "paper.pdf", "out.csv", "redirect the output"),
    ],
)
def test_no_folder_is_made_where_a_file_was_meant(tmp_path, command, path, name, advice):
    result = run(command, EXAMPLES / path, "-o", tmp_path / name)
    assert result.exit_code == 2 and advice in result.stderr and not (tmp_path / name).exists()
    (tmp_path / name).mkdir()
    assert run(command, EXAMPLES / path, "-o", tmp_path / name).exit_code == 0
