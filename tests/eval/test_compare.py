import shutil
import subprocess

import pytest
from click.testing import CliRunner

from eval import compare
from eval.running import PROJECT
from tests.commands import EXAMPLES, need

SHOUTING = """
_to_markdown = Document.to_markdown
Document.to_markdown = lambda self, **options: _to_markdown(self, **options).replace("Foundry", "FOUNDRY")
"""


@pytest.fixture
def clone(tmp_path):
    """A repository whose one commit has the project's code."""
    need(shutil.which("git"), "git")
    clone = tmp_path / "clone"
    for name in ("app", "chunking", "indexing", "loader"):
        shutil.copytree(PROJECT / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(PROJECT / "pyproject.toml", clone)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *command], cwd=clone, check=True)
    return clone


def test_shows_what_an_edit_changes_and_converts_each_version_once(clone, tmp_path):
    def run(*args):
        places = [f"--repository={clone}", f"--cache={tmp_path / 'cache'}"]
        return CliRunner().invoke(compare.main, [str(EXAMPLES / "form.pdf"), *places, *args])

    with (clone / "app/__init__.py").open("a") as code:
        code.write(SHOUTING)
    edited = run()
    assert edited.exit_code == 1 and "1 in markdown, 0 in json, 0 in chunks" in edited.stdout
    assert "+Planting site: South side of FOUNDRY Street" in edited.stdout
    assert "converting" in edited.output
    committed = run("--new=HEAD")
    assert committed.exit_code == 0 and "converting" not in committed.output
    assert "not a commit" in run("--old=nowhere").output
