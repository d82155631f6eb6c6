"""Times chunking, indexing, an idle sync and search in a large index: `python -m eval.index_speed FOLDER`."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from importlib import import_module
from itertools import cycle
from pathlib import Path

import chromadb
import click
import numpy as np

import pincite
from eval.retrieval_baselines import split_pages
from pincite.chunking import get_tokenizer
from pincite.chunking.hub import DEFAULT_MODEL, model_file
from pincite.chunking.tokens import encoder, read_tokenizer
from pincite.indexing.evaluation import read_questions
from pincite.indexing.models.embedders import load_embedder, normalized
from pincite.indexing.storage.records import FileRecord, StoredFile
from pincite.indexing.storage.sink import SETTINGS
from pincite.indexing.storage.store import Store
from pincite.indexing.sync.preparing import Preparer
from pincite.indexing.sync.settings import Settings

SAMPLE_PDF = Path(__file__).parent.parent / "examples/form.pdf"
REAL_VECTORS = 300


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def command_seconds(*arguments: object) -> float:
    """The best of three runs of the command, as a whole process."""
    command = [str(Path(sys.executable).with_name("pincite")), *map(str, arguments)]
    return min(seconds(partial(subprocess.run, command, check=True, capture_output=True)) for _ in range(3))


def time_chunking(documents: list[pincite.Document], name: str | None, limit: int) -> None:
    tokenizer = get_tokenizer(name)
    splitter = import_module("langchain_text_splitters").RecursiveCharacterTextSplitter(
        chunk_size=limit, chunk_overlap=0, length_function=tokenizer.count
    )
    texts = [document.to_text() for document in documents]
    pages = sum(document.page_count for document in documents)
    chunk = partial(pincite.chunk, max_tokens=limit, tokenizer=tokenizer)
    ours = seconds(lambda: [len(chunk(document)) for document in documents], time.process_time)
    theirs = seconds(lambda: [len(splitter.split_text(text)) for text in texts], time.process_time)
    print(
        f"chunking, {name or 'default tokenizer'}, {limit} tokens: {1000 * ours / pages:.2f} ms a page; "
        f"recursive splitter {1000 * theirs / pages:.2f} ({theirs / ours:.1f}x)"
    )


def usual_index(pdf: Path, location: Path) -> None:
    """Page text, the recursive splitter, and fp32 MiniLM padded to 256 tokens, as Chroma runs it."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    session = import_module("onnxruntime").InferenceSession(model_file(DEFAULT_MODEL, ["onnx/model.onnx"]))
    encode = encoder(read_tokenizer(DEFAULT_MODEL))
    collection = chromadb.PersistentClient(
        location, chromadb.Settings(anonymized_telemetry=False)
    ).create_collection("usual", embedding_function=None)
    texts = [passage.text for passage in split_pages(pdf)]
    for start in range(0, len(texts), 32):
        batch = texts[start : start + 32]
        ids = np.array([[*encode(text).ids, *[0] * 256][:256] for text in batch], np.int64)
        mask = (ids > 0).astype(np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        vectors = (states * mask[:, :, None]).sum(axis=1).astype(np.float32)
        collection.add([str(start + n) for n in range(len(batch))], normalized(vectors), documents=batch)


def time_indexing(document: pincite.Document, scratch: Path) -> None:
    pdf = Path(document.source)
    model_file(DEFAULT_MODEL, ["onnx/model.onnx"])  # downloads are not part of it
    with pincite.Index(scratch / "ours") as index:
        ours = document.page_count / seconds(partial(index.sync, pdf))
    theirs = document.page_count / seconds(partial(usual_index, pdf, scratch / "usual"))
    print(
        f"indexing {pdf.name}: {ours:.1f} pages a second; the usual way {theirs:.1f} ({ours / theirs:.1f}x)"
    )


def fill(location: Path, documents: list[pincite.Document], size: int) -> None:
    """Copies of the documents up to `size` chunks, with mixes of a few real vectors, to save an hour."""
    settings, embedder, chance = Settings(), load_embedder(), np.random.default_rng(0)
    files = [Preparer(FileRecord(document.source), settings.chunker())(document) for document in documents]
    texts = [chunk.embed_text for file in files for chunk in file.chunks]
    real = np.array(embedder.embed_documents(texts[:: max(1, len(texts) // REAL_VECTORS)]))
    store = Store(location, create=True)
    with store.writing(None):
        store.set(SETTINGS, asdict(settings))
        for number, file in enumerate(cycle(files)):
            chunks = file.chunks
            if size <= 0:
                break
            vectors = normalized(
                sum(real[chance.integers(len(real), size=len(chunks))] / part for part in (1, 2, 3))
            )
            record = replace(file.record, path=f"/{number}/{Path(file.record.path).name}")
            by_text = dict(zip((chunk.embed_text for chunk in chunks), vectors, strict=True))
            store.put(StoredFile(settings.applied(record, {}), chunks, by_text, rows=file.rows))
            size -= len(chunks)
    store.close()


@click.command(context_settings={"show_default": True})
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--chunks", default=100_000, help="The size of the large index.")
@click.option("--keep", type=Path, help="Keep the large index here, and use it again.")
def main(folder: Path, chunks: int, keep: Path | None) -> None:
    """Time the index on the PDFs and the questions.jsonl in FOLDER."""
    documents = [pincite.load(path) for path in pincite.find_pdfs(folder)]
    gc.freeze()  # neither side should pay for walking the loaded documents
    time_chunking(documents, None, 256)
    time_chunking(documents, "cl100k_base", 512)
    with tempfile.TemporaryDirectory() as scratch:
        nearest = min(documents, key=lambda document: abs(document.page_count - 100))
        with tempfile.TemporaryDirectory() as indexes:
            time_indexing(nearest, Path(indexes))
        for number in range(1000):
            Path(scratch, f"{number}.pdf").write_bytes(SAMPLE_PDF.read_bytes())
        idle = command_seconds("index", scratch, "--index", Path(scratch, "small"))
        print(f"`pincite index` of 1,000 unchanged files: {idle:.2f} s")
        large = keep or Path(scratch, "large")
        if not large.exists():
            fill(large, documents, chunks)
        questions = [question.question for question in read_questions(folder / "questions.jsonl")]
        with pincite.Index(large) as index:
            index.search("warm up")
            times = [1000 * seconds(partial(index.search, question)) for question in questions]
        median, slow = np.percentile(times, [50, 95])
        print(f"search in {chunks:,} chunks: median {median:.0f} ms, p95 {slow:.0f} ms")
        for location in (Path(scratch, "small"), large):
            cold = command_seconds("search", questions[0], "--index", location)
            print(f"`pincite search`, cold, {location.name} index: {cold:.2f} s")


if __name__ == "__main__":
    main()
