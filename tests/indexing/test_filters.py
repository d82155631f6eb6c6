import pytest

from pincite.indexing.search.filters import select_files
from pincite.indexing.storage.records import FileRecord
from tests.work import calls_made


@pytest.mark.parametrize(
    ("spelling", "is_found"),
    [
        ("{}/report.pdf", True),
        ("{}", True),
        ("{}/*.pdf", True),
        ("{}/report.PDF", True),
        ("gone-{}.pdf", False),
    ],
)
def test_each_of_many_names_costs_the_same(spelling, is_found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def job(count):
        known = [FileRecord(str(tmp_path / f"docs/{number}/report.pdf")) for number in range(count)]
        return known, [spelling.format(number) for number in range(0, count, 2)]

    known, wanted = job(500)
    assert select_files(known, wanted) == {record.path for record in known[::2] if is_found}
    assert calls_made(select_files, known, wanted) < 6 * calls_made(select_files, *job(100))
