import json

import pytest

import pincite
from pincite.indexing.evaluation import Question, evaluate, resized
from tests.commands import run
from tests.indexes import WordEmbeddings, write_pdf

QUESTIONS = [
    {"question": "crushed coal", "file": "works.pdf", "pages": [2], "note": "other keys are ignored"},
    {"question": "dosed in an amount", "spans": ["Chlorine is dosed at the outlet"]},
    {"question": "crushed coal", "file": "pdfs/town.pdf"},
    {"question": "crushed coal", "file": "works.pdf", "pages": 1},
]


def write_questions(path, rows):
    path.write_text("\ufeff" + "\r\n".join(map(json.dumps, rows)) + "\n\n", "utf-8")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pdf(tmp_path / "pdfs/works.pdf", ["Sources", "Filters", "Chlorine"])
    write_pdf(tmp_path / "pdfs/town.pdf", ["Leaks", "Billing"])
    write_questions(tmp_path / "q.jsonl", QUESTIONS)
    return tmp_path


def test_scores_and_misses_are_printed():
    result = run("evaluate", "q.jsonl", "pdfs", "--embedder", "none", "--misses")
    header, row, *misses = result.stdout.splitlines()
    assert header.split() == ["MAX", "TOKENS", "MODE", "HIT@1", "HIT@5", "MRR", "PINPOINT@1", "TOKENS"]
    assert row.split()[:-1] == ["default", "keyword", "0.500", "0.500", "0.500", "1.000"]
    assert misses == ["    crushed coal (not found; first came pdfs/works.pdf, page 2)"] * 2


def test_sizes_and_modes_are_compared_and_the_index_is_left_as_it_was():
    run("index", "pdfs")
    with pincite.Index() as index:
        before = index.settings, index.chunks()
    result = run(
        "evaluate", "q.jsonl", "--max-tokens", 40, "--max-tokens", 60, "--json", "-k", 2, "--own-file"
    )
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    modes = ("hybrid", "keyword", "vector")
    assert [(row["max_tokens"], row["mode"]) for row in rows] == [
        (s, m) for s in (None, 60, 40) for m in modes
    ]
    assert rows[0]["ranks"][:3] == [1, 1, 1] and rows[1]["ranks"] == [1, 1, None, None]
    assert rows[1]["hit@2"] == 0.5 and rows[6]["tokens"] <= 2 * 40 < rows[0]["tokens"]
    with pincite.Index() as index:
        assert (index.settings, index.chunks()) == before


def test_added_files_and_an_embedder_of_ones_own_are_resized_too(folder):
    with pincite.Index(embedder=WordEmbeddings()) as index:
        index.add(folder / "pdfs/works.pdf", "acme/q4.pdf", title="Acme")
        for size, trial in resized(index, [50, 30], embedder=WordEmbeddings()):
            assert size - 20 < max(chunk.tokens for chunk in trial.chunks()) <= size
            assert {chunk.title for chunk in trial.chunks()} == {"Acme"}
            assert evaluate(trial, [Question("crushed coal", "q4.pdf", [2])]).hit_rate(1) == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("question,file", "q.jsonl, line 2: not a JSON object"),
        ('{"query": "coal"}', "q.jsonl, line 2: expected an object with the text of a `question`"),
        ('{"question": "coal"}', "line 2: needs the `file` or the `spans`"),
        ('{"question": "coal", "file": "works.pdf", "pages": [0]}', "line 2: `pages` must be whole numbers"),
        ('{"question": "coal", "spans": [" "]}', "line 2: `spans` must be texts"),
        ('{"question": "coal", "file": "orks.pdf"}', "orks.pdf: not in the index"),
    ],
)
def test_a_faulty_question_gets_one_line_and_no_scores(folder, line, message):
    run("index", "pdfs", "--embedder", "none")
    (folder / "q.jsonl").write_text(f"{json.dumps(QUESTIONS[0])}\n{line}")
    result = run("evaluate", "q.jsonl")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_a_text_touches_a_span_that_it_shares_forty_letters_and_digits_with():
    def touches(text, span):
        return Question("Which law?", spans=[span]).is_answered_by("deal.pdf", [1], text)

    span = "This Agreement shall be governed by the laws of the State of Minnesota."
    assert touches("it SHALL be gov-\nerned by the laws of the State of Minn", span)
    assert not touches("governed by the laws of the State of Texas", span)
    assert touches("It ends on 1 May 2030.", "1 May, 2030")
