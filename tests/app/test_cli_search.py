import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pincite.cli import main
from tests.indexes import free_port, write_pdf


@pytest.fixture(autouse=True)
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pdf(tmp_path / "docs/a.pdf", ["Sources", "Filters"])
    write_pdf(tmp_path / "docs/b.pdf", ["Drought"])
    return tmp_path / "docs"


def run(*arguments, code=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def objects(*arguments):
    return [json.loads(line) for line in run(*arguments).stdout.splitlines()]


def test_chunk_prints_json_lines():
    chunks = objects("chunk", "docs/a.pdf", "--max-tokens", "64", "--overlap", "10", "--pages", "2")
    assert all(chunk["tokens"] <= 64 and chunk["locations"][0]["page"] == 2 for chunk in chunks)
    assert chunks[0]["headings"] == ["Filters"]


def test_search_shows_file_page_heading_and_marks_and_embeds_once():
    first = run("search", "crushed coal", "docs", "-k", "1")
    assert first.stdout.startswith("1. docs/a.pdf, page 2\n   Filters\n")
    assert "sand and **crushed coal** catch" in first.stdout
    assert "Chunks embedded: 3" in first.stderr
    second = run("search", "crushed coal", "docs", "-k", "1")
    assert (second.stdout, second.stderr) == (first.stdout, "")


def test_paths_and_filters_narrow_the_search():
    run("index", "docs")

    def headings(*options):
        return sorted(hit["headings"][0] for hit in objects("search", "water", "--json", *options))

    assert headings() == ["Drought", "Filters", "Sources"]
    assert headings("docs/b.pdf") == headings("docs", "--file", "b.pdf") == ["Drought"]
    assert headings("--pages", "2-") == headings("--heading", "filters") == ["Filters"]
    assert objects("search", "coal", "--json", "--widen", "900")[0]["pages"] == [1, 2]


def test_a_bad_file_is_named_and_the_rest_are_searched(docs):
    (docs / "bad\x1b[31m.pdf").write_text("junk")
    result = run("search", "hoses", "docs", "--embedder", "none", code=1)
    assert "pincite: docs/bad\\x1b[31m.pdf: not a PDF" in result.stderr
    assert result.stdout.startswith("1. docs/b.pdf")


def test_files_and_remove(docs):
    run("index", "docs", "--embedder", "none")
    (docs / "a.pdf").unlink()
    assert [file["status"] for file in objects("files", "--json")] == ["missing", "current"]
    assert "[missing since it was indexed]" in run("search", "coal").stdout
    assert "c.pdf: not in the index" in run("remove", "docs/a.pdf", "c.pdf", code=1).stderr
    assert run("files").stdout.splitlines()[1].split() == ["current", "1", "1", "docs/b.pdf"]


def test_wrong_usage_and_a_missing_index(tmp_path):
    assert "no index here" in run("search", "coal", code=1).stderr
    assert "at least 16" in run("chunk", "docs", "--max-tokens", "3", code=2).stderr
    assert "at least 16" in run("index", "docs", "--max-tokens", "3", code=2).stderr
    assert not (tmp_path / ".pincite").exists()


def test_search_says_when_nothing_fits(tmp_path):
    arguments = (
        str(write_pdf(tmp_path / "works.pdf", ["Filters", "Leaks"])),
        "--index",
        str(tmp_path / "index"),
    )
    weak, good = (run("search", query, *arguments) for query in ("sourdough recipe", "crushed coal"))
    assert weak.exit_code == 0 and "Nothing fits" in weak.stderr and weak.stdout.count("[weak fit]") == 2
    assert "Nothing fits" not in good.stderr and "weak" not in good.stdout.splitlines()[0]


def run_offline(*arguments, **variables):
    """Every download goes to a closed port on this machine."""
    closed = f"http://127.0.0.1:{free_port()}"
    environment = (
        os.environ
        | {
            "HF_ENDPOINT": closed,
            "https_proxy": closed,
            "no_proxy": "127.0.0.1",
        }
        | variables
    )
    command = [sys.executable, "-c", "from pincite.cli import main; main()", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["index", "docs"], "PINCITE_MODEL_DIR"),
        (["chunk", "docs", "--tokenizer", "gpt-4o"], "TIKTOKEN_CACHE_DIR"),
    ],
)
def test_a_failed_download_says_how_to_supply_the_file(tmp_path, arguments, advice):
    result = run_offline(*arguments, HF_HUB_CACHE=str(tmp_path), TIKTOKEN_CACHE_DIR=str(tmp_path))
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1), result.stderr
    assert advice in result.stderr


def test_cached_models_need_no_network():
    run("index", "docs/a.pdf")
    assert run_offline("search", "hoses", "docs").stdout.startswith("1. docs/b.pdf")


def test_a_file_filter_takes_folder_names_and_globs_and_reports_one_that_selects_nothing(docs):
    path = write_pdf(docs / "[2024]/old/C.PDF", ["Leaks"])
    run("index", "docs", "--embedder", "none")
    for wanted in ("old", "old/", "docs/[2024]/*.pdf", "[C-D].pdf"):
        assert [hit["source"] for hit in objects("search", "the", "--file", wanted, "--json")] == [str(path)]
    assert "not in the index" in run("remove", docs.parent.name, code=1).stderr
    assert "nope.pdf: not in the index" in run("search", "the", "--file", "nope.pdf", code=1).stderr


def test_a_hit_in_a_file_that_is_gone_says_how_to_remove_it(docs):
    run("index", "docs", "--embedder", "none")
    docs.rename("renamed")
    assert "pincite remove PATH" in run("search", "coal").stderr
    run("remove", "docs")
    assert run("search", "coal").stderr == "Nothing found.\n"


def test_a_search_of_an_emptied_folder_wipes_nothing_and_says_that_its_hits_are_missing(docs):
    run("index", "docs", "--embedder", "none")
    docs.rename("unmounted")
    docs.mkdir()
    result = run("search", "coal", "docs", "--json", code=1)
    assert "pincite: docs: no PDFs there now" in result.stderr
    assert json.loads(result.stdout)["status"] == "missing"
    assert len(objects("files", "--json")) == 2


def test_metadata_goes_in_and_filters_every_command():
    run("index", "docs/a.pdf", "--embedder", "none", "--metadata", "customer=acme", "--metadata", "year=2023")
    run("add", "docs/b.pdf", "--name", "globex/a.pdf", "--metadata", "customer=007", "--title", "Rules")
    hits = objects("search", "water", "docs/a.pdf", "--json", "--where", '{"year": {"$gte": 2022}}')
    assert hits and all(hit["metadata"] == {"customer": "acme", "year": 2023} for hit in hits)
    (file,) = objects("files", "--json", "--where", "customer=007")
    assert (file["path"], file["title"], file["metadata"]) == ("globex/a.pdf", "Rules", {"customer": "007"})
    assert run("search", "hoses", "--png", "out", "--pdf", "out").stderr.count("Saved") == 2
    run("cite", "crushed coal", "--where", "customer=acme")
    run("cite", "crushed coal", "--where", "customer=007", code=1)
    assert "1 updated" in run("index", "--added", "--max-tokens", "32").stderr
    for faulty in ("", "year>=2022", "{}", '{"year": {"$near": 1}}'):
        run("remove", "--where", faulty, code=2)
    assert "give one of" in run("remove", "a.pdf", code=1).stderr
    assert run("remove", "--where", "customer=007").stderr == "Removed globex/a.pdf\n"


def test_add_says_what_it_replaces_and_remove_refuses_a_misspelt_key(docs):
    assert run("add", "docs/a.pdf", "--embedder", "none").stderr == "Added a.pdf\n"
    write_pdf(docs / "other/a.pdf", ["Leaks"])
    assert run("add", "docs/other/a.pdf", code=1).stderr.count("\n") == 1
    assert run("add", "docs/other/a.pdf", "--name", "a.pdf").stderr == "Replaced a.pdf\n"
    assert "no file has" in run("remove", "--where", '{"custmer": {"$ne": "acme"}}', code=2).stderr


def test_limits_have_flags():
    for command in (["index", "--embedder", "none"], ["add", "--embedder", "none"], ["parse"]):
        result = run(*command, "docs/a.pdf", "--max-pages", "1", "--max-megabytes", "5", code=1)
        assert "a.pdf: has 2 pages; the limit is 1" in result.stderr


def test_a_query_that_lacks_its_quotes_is_told_so():
    assert "in quotes" in run("search", "crushed", "coal", "docs", "--embedder", "none", code=1).stderr
    assert "in quotes" not in run("search", "coal", "docs").stderr
