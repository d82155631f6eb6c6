"""What a page costs a Ray task and its outputs: `python -m eval.cluster_costs FOLDER...`."""

import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import psutil

import pincite
from pincite.indexing.models.embedders import load_embedder, normalized
from pincite.indexing.storage.parquet import ParquetFolder
from pincite.indexing.storage.records import FileRecord
from pincite.indexing.storage.remote import Remote
from pincite.indexing.storage.server import Server
from pincite.indexing.storage.server_address import ServerAddress
from pincite.indexing.sync.preparing import Preparer
from pincite.indexing.sync.settings import Settings


@contextmanager
def chroma_server(folder: Path) -> Iterator[tuple[str, int]]:
    """The URL and the process id of a server that keeps its data in the folder."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    options = ["--path", str(folder), "--host", "127.0.0.1", "--port", str(port)]
    command = [str(Path(sys.executable).with_name("chroma")), "run", *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=folder.parent) as process:
        try:
            for _ in range(300):
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.kill()


def measure(files: list[Path], folder: Path) -> None:
    seconds: defaultdict[str, float] = defaultdict(float)

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        start = time.process_time()
        yield
        seconds[stage] += time.process_time() - start

    chunker, embedder = Settings().chunker(), load_embedder()
    parquet = ParquetFolder(Remote(str(folder / "parquet"), {}))
    pages = count = 0
    with chroma_server(folder / "chroma") as (url, pid):
        server, process = Server(ServerAddress.parse(url)), psutil.Process(pid)
        idle = sum(process.cpu_times()[:2])
        for file in files:
            with timed("load"):
                document = pincite.load(file, workers=1, audit=False, ocr="off")
            with timed("chunk and pack"):
                stored = Preparer(FileRecord(str(file)), chunker)(document)
                chunks = stored.chunks
            with timed("embed"):
                vectors = normalized([embedder.embed_documents([chunk.embed_text])[0] for chunk in chunks])
            stored.vectors = dict(zip((chunk.embed_text for chunk in chunks), vectors, strict=True))
            with timed("write Parquet"):
                parquet.put(stored)
            with timed("send to Chroma"):
                server.put(stored)
            pages, count = pages + document.page_count, count + len(chunks)
        served = sum(process.cpu_times()[:2]) - idle
    print(f"{len(files)} files, {pages} pages, {count / pages:.2f} chunks a page")
    for stage, spent in {**seconds, "Chroma server": served}.items():
        print(f"{stage:<16}{1000 * spent / pages:7.1f} ms of CPU a page")
    for name in ("parquet", "chroma"):
        size = sum(path.stat().st_size for path in (folder / name).rglob("*"))
        print(f"{name:<16}{size / 1000 / pages:7.1f} kB a page")


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--every", default=1, help="Take only every Nth file.")
def main(folders: tuple[Path, ...], every: int) -> None:
    """Measure each stage of indexing the PDFs in FOLDERS."""
    with tempfile.TemporaryDirectory() as scratch:
        measure(list(pincite.find_pdfs(folders))[::every], Path(scratch))


if __name__ == "__main__":
    main()
