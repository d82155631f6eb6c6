import subprocess
import sys
from pathlib import Path

import pytest

import pincite
import pincite.langchain

FORM = Path(__file__).parents[2] / "examples/form.pdf"
NEEDED_BY_NO_LOAD = {
    "chromadb",
    "langchain_core.retrievers",
    "pincite.forms",
    "pincite.indexing",
    "pincite.loader.query.diff",
    "pincite.loader.query.quotes",
    "pincite.loader.query.sections",
}


@pytest.mark.parametrize(
    "program",
    [
        "import pincite; pincite.load(pdf).to_markdown()",
        "from pincite.cli import main; main(['parse', pdf], standalone_mode=False)",
        "from pincite.langchain import PinciteLoader; PinciteLoader(pdf, mode='page').load()",
    ],
)
def test_a_load_imports_only_what_it_needs(program):
    code = f"import sys; pdf = sys.argv[1]; {program}; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code, FORM], text=True).split())
    assert "pincite.loader.api" in modules
    assert not modules & NEEDED_BY_NO_LOAD


@pytest.mark.parametrize("program", ["import pincite", "from pincite import Index"])
def test_the_pipeline_waits_for_the_first_load(program):
    modules = subprocess.check_output(
        [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"], text=True
    )
    assert "pincite.loader.pipeline" not in modules.split()


@pytest.mark.parametrize("package", [pincite, pincite.langchain])
def test_every_public_name_is_found(package):
    assert all(getattr(package, name) for name in package.__all__)
    assert not hasattr(package, "no_such_name")
