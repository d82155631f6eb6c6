"""The docs' code runs, their links lead somewhere, and the command reference is current."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from docs import make_commands
from pincite.cli import main

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
GUIDES = sorted((ROOT / "docs/guides").glob("*.md"))


def name(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def commands(page):
    """The arguments of each `pincite` command that ends by itself."""
    lines = [shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()]
    return [words[1:] for words in lines if words[:1] == ["pincite"] and words[1] != "serve"]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(ROOT / "examples", folder / "examples")
    [questions] = blocks(ROOT / "docs/guides/search.md", "json")
    (folder / "questions.jsonl").write_text(questions, encoding="utf-8")
    return folder


@pytest.mark.parametrize("page", [page for page in [README, *MANUAL] if blocks(page, "python")], ids=name)
def test_the_code_runs_and_prints_something(page, project, monkeypatch, capsys):
    monkeypatch.chdir(project)
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), names)
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", [page for page in [README, *GUIDES] if commands(page)], ids=name)
def test_the_commands_succeed(page, project, monkeypatch):
    monkeypatch.chdir(project)
    for arguments in commands(page):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, (arguments, result.output)


@pytest.mark.parametrize("page", [README, ROOT / "CHANGELOG.md", *MANUAL], ids=name)
def test_links_lead_to_files_and_headings_that_exist(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_links_every_page():
    assert [name(page) for page in MANUAL if f"({name(page)})" not in prose(README)] == []


def test_the_command_reference_is_current():
    assert make_commands.PAGE.read_text(encoding="utf-8") == make_commands.reference()
