import json

import numpy as np
from click.testing import CliRunner

from eval import first_answer, retrieval, retrieval_weights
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


def test_weights_are_fitted_to_the_signal_that_marks_the_answers(capsys):
    chance = np.random.default_rng(0)

    def asked(number):
        signals = chance.normal(size=(8, len(retrieval_weights.FITTED)))
        is_right = signals[:, 2] == signals[:, 2].max()
        return retrieval_weights.Asked(
            "ab"[number % 2], str(number), signals, 0, np.arange(8), is_right, None
        )

    retrieval_weights.report([asked(number) for number in range(60)])
    weights, _, *left_out = capsys.readouterr().out.splitlines()
    assert np.argmax([float(one.split()[1]) for one in weights.split(", ")]) == 2
    assert all("hit@5 1.000" in line for line in left_out[:2])
