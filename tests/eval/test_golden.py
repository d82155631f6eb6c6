import json
import shutil

import pytest
from click.testing import CliRunner

from eval import golden


@pytest.fixture(scope="module")
def current():
    return golden.current_output()


def test_the_sample_pdfs_give_their_golden_output(current):
    recorded = golden.recorded_output()
    constant = golden.version_to_raise(recorded, current)
    advice = f"raise {constant}, then run" if constant else "run"
    assert golden.changed_files(recorded, current) == [], f"if intended, {advice} `python -m eval.golden`"


@pytest.mark.parametrize(
    ("name", "raised", "constant"),
    [
        ("report.md", None, "PARSER_VERSION"),
        ("report.json", "chunker", "PARSER_VERSION"),
        ("report.json", "parser", None),
        ("report.chunks.json", None, "CHUNKER_VERSION"),
        ("report.chunks.json", "chunker", None),
        ("report.chunks.json", "parser", None),
    ],
)
def test_changed_output_needs_a_new_version(current, name, raised, constant):
    versions = json.loads(current[golden.VERSIONS]) | ({raised: 0} if raised else {})
    recorded = current | {name: current[name].replace("water", "wine"), golden.VERSIONS: json.dumps(versions)}
    assert name in golden.changed_files(recorded, current)
    assert golden.version_to_raise(recorded, current) == constant


def test_rounding_is_no_change_but_a_moved_box_is():
    recorded = {"a.json": '{"bbox": [72.01]}'}
    assert golden.changed_files(recorded, {"a.json": '{"bbox": [72.02]}'}) == []
    assert golden.changed_files(recorded, {"a.json": '{"bbox": [73.01]}'}) == ["a.json"]


def test_the_command_rewrites_only_under_a_new_version(tmp_path, current):
    folder = shutil.copytree(golden.GOLDEN, tmp_path / "golden")
    (folder / golden.VERSIONS).write_text(current[golden.VERSIONS])
    (folder / "form.md").write_text("older")
    refused = CliRunner().invoke(golden.main, ["--folder", str(folder)])
    assert "raise PARSER_VERSION" in refused.output and (folder / "form.md").read_text() == "older"
    (folder / golden.VERSIONS).write_text('{"parser": 0, "chunker": 0}')
    assert CliRunner().invoke(golden.main, ["--folder", str(folder)]).exit_code == 0
    assert golden.changed_files(golden.recorded_output(folder), current) == []
