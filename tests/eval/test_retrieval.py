import json

from click.testing import CliRunner

from eval import first_answer, retrieval
from tests.indexes import TOPICS, write_pdf


def test_a_question_with_spans_is_asked_of_its_own_file_and_judged_by_them(tmp_path):
    for name in "ab":
        write_pdf(tmp_path / f"deals/{name}.pdf", ["Filters", "Leaks"])
    asked = {"question": "crushed coal", "file": "b.pdf", "pages": [1]}
    rows = [asked | {"spans": [TOPICS[name]]} for name in ("Filters", "Leaks")]
    (tmp_path / "deals/questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    arguments = [str(tmp_path), "--set", "deals", "--cache", str(tmp_path / "cache")]
    lines = CliRunner().invoke(retrieval.main, arguments).output.splitlines()
    (scores,) = (line.split() for line in lines if line.startswith("pincite"))
    assert [word for word in scores if len(word) == 5 and word[-1] != ")"] == ["0.500", "1.000", "0.750"]
    lines = CliRunner().invoke(first_answer.main, arguments, catch_exceptions=False).output.splitlines()
    assert [line.split()[-3] for line in lines if "hit@5" in line] == ["0.500"] * 3
    assert sum("CPU s" in line for line in lines) == 2
