"""Past a limit a file is refused by name. Below it, large and damaged files load."""

import io
import os
import random
import subprocess
import sys
from contextlib import ExitStack

import pytest

import pincite
from pincite.loader import Limits, convert_many
from pincite.loader.model.errors import CrashError, LimitError
from pincite.loader.pipeline import page as reading
from tests import hostile
from tests.commands import EXAMPLES, run
from tests.pdfs import PROSE, Pdf, texts

PAPER = EXAMPLES / "paper.pdf"


def printed(x, y, text):
    return f"BT /helv 9 Tf {x} {y} Td ({text}) Tj ET\n"


def test_a_file_that_is_too_large_is_not_read(tmp_path):
    with (path := tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(3_000_000_000)
    result = run("parse", path, PAPER)
    assert (result.exit_code, result.stderr) == (
        1,
        f"pincite: {path}: is larger than the limit of 2,000 MB\n",
    )
    assert pincite.load(PAPER).to_markdown() in result.stdout
    for source in (PAPER.read_bytes(), io.BytesIO(PAPER.read_bytes())):
        with pytest.raises(LimitError, match="larger"):
            pincite.load(source, limits=Limits(file_bytes=1000))


def test_the_limit_on_pages_counts_those_asked_for():
    with pytest.raises(LimitError, match=r"paper\.pdf: has 2 pages; the limit is 1 at a time"):
        pincite.load(PAPER, limits=Limits(pages=1))
    assert len(pincite.load(PAPER, pages=2, limits=Limits(pages=1)).pages) == 1


@pytest.mark.parametrize("content", ["9 9 5 5 re f", printed(72, 400, "water")])
def test_a_page_with_too_many_objects_is_refused(content):
    data = hostile.multiplied(content, 3)
    with pytest.raises(LimitError, match="page 1 is past the limit of 100 objects"):
        pincite.load(data, limits=Limits(page_objects=100))
    assert pincite.load(data, ocr="off").pages


def test_tags_may_nest_deeply_but_not_without_end():
    def nested(depth):
        pdf = Pdf()
        page = pdf.page()
        with ExitStack() as tags:
            for _ in range(depth):
                tags.enter_context(pdf.tag("Sect"))
            with pdf.tag("P"):
                page.prose(100, PROSE[0])
        return pdf.to_bytes()

    assert texts(pincite.load(nested(150), use_struct_tree=True)) == PROSE[:1]
    with pytest.raises(LimitError, match="tags are nested"):
        pincite.load(nested(220), use_struct_tree=True)


def test_a_file_that_takes_too_long_is_refused():
    with pytest.raises(LimitError, match="takes longer"):
        pincite.load(PAPER, limits=Limits(file_seconds=1e-9))


def test_a_vast_page_is_rendered_with_few_pixels(tmp_path):
    pdf = hostile.pdf_of("q 90000 0 0 90000 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q")
    pdf[0].set_mediabox((0, 0, 90000, 90000))
    (path := tmp_path / "vast.pdf").write_bytes(pdf.tobytes())
    ((_, document),) = pincite.load_many([path], images=tmp_path, limits=Limits(memory_bytes=1_000_000_000))
    assert [element.type for element in document.elements] == ["image"]
    assert len(list(tmp_path.glob("*.png"))) == 1


def test_a_fault_in_the_loader_is_a_typed_error_with_its_cause(monkeypatch):
    monkeypatch.setattr(reading, "analyse_page", lambda *_, **__: [][0])
    with pytest.raises(CrashError, match=r"paper\.pdf: the loader failed") as caught:
        pincite.load(PAPER)
    assert isinstance(caught.value.__cause__, IndexError)


def test_a_pipe_in_a_folder_is_passed_over(tmp_path):
    os.mkfifo(tmp_path / "pipe.pdf")
    assert list(pincite.find_pdfs(tmp_path)) == []


def test_a_page_of_65000_paths_loads():
    chance = random.Random(1)
    places = [(chance.randrange(20, 570), chance.randrange(20, 700)) for _ in range(65_000)]
    paths = "".join(f"{x} {y} m {x + 5} {y + 9} l S\n" for x, y in places)
    document = pincite.load(hostile.pdf_of(printed(72, 760, PROSE[0][:99]) + paths).tobytes(), ocr="off")
    assert [element.type for element in document.elements] == ["paragraph", "image"]


def test_3000_pages_load_in_little_memory(tmp_path):
    hostile.pdf_of(printed(72, 400, "The mains are flushed in spring."), 3000).save(
        path := tmp_path / "a.pdf"
    )
    ((_, document),) = pincite.load_many([path], ocr="off", limits=Limits(memory_bytes=400_000_000))
    assert [element.page for element in document.elements] == list(range(1, 3001))


def test_a_mutated_file_gives_a_document_or_a_typed_error(tmp_path):
    sound = [hostile.unpacked(path) for path in sorted(EXAMPLES.glob("*.pdf"))]
    paths = [tmp_path / f"{seed}.pdf" for seed in range(120)]
    for seed, path in enumerate(paths):
        path.write_bytes(hostile.mutated(sound[seed % len(sound)], seed))
    limits = Limits(page_seconds=60, memory_bytes=1_000_000_000)
    results = [result for _, result in convert_many(paths, hostile.every_output, ocr="off", limits=limits)]
    assert [result for result in results if isinstance(result, CrashError | LimitError)] == []
    assert sum(isinstance(result, str) for result in results) > 80


def test_parsing_opens_no_socket_and_loads_no_heavy_library():
    script = """if True:
        import os, sys
        sys.addaudithook(lambda event, _: event.startswith("socket.") and os._exit(9))
        import pincite.cli
        pincite.load(sys.argv[1]).to_json()
        assert not {"chromadb", "onnxruntime", "numpy", "langchain_core"} & set(sys.modules)
        pincite.cli.main(["parse", sys.argv[1]])
    """
    assert subprocess.run([sys.executable, "-c", script, PAPER], stdout=subprocess.PIPE).returncode == 0


def test_without_the_audit_only_the_report_differs():
    data = hostile.pdf_of(
        f"{printed(72, 700, 'Shown')} 0 0 9 9 re W n {printed(72, 400, 'Clipped')}"
    ).tobytes()
    audited, quick = pincite.load(data), pincite.load(data, audit=False)
    assert audited.elements == quick.elements
    assert [part.text for part in audited.report.pages[0].set_aside] == ["Clipped"]
    assert quick.report.pages[0].set_aside == []
