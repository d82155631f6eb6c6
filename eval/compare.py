"""Shows how output differs between two versions of Pincite: `python -m eval.compare FOLDER`."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import Any

import click

from eval import outputs, running

Stored = dict[str, str]  # for each kind of output, the name of its file in the cache

# An upgrade of one of these can change output with no change to Pincite.
_LIBRARIES = ("pymupdf", "pdfplumber", "pikepdf", "tokenizers")


def install(repository: Path, commit: str | None, folder: Path) -> Path:
    """Copies the package, from a commit or else the working tree, into a folder for `PYTHONPATH`."""
    source = repository
    if commit:
        archive = subprocess.run(["git", "archive", "--format=zip", commit], cwd=source, capture_output=True)
        if archive.returncode:
            raise click.UsageError(f"{commit}: not a commit of {repository}")
        source = folder / "checkout"
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(source)
    project = tomllib.loads((source / "pyproject.toml").read_text(encoding="utf-8"))
    for package, place in sorted(project["tool"]["setuptools"]["package-dir"].items()):
        target = folder.joinpath("installed", *package.split("."))
        shutil.copytree(source / place, target, ignore=shutil.ignore_patterns("__pycache__"))
    return folder / "installed"


def fingerprint(installed: Path) -> str:
    """The same for two versions with the same code and libraries, committed or not."""
    digest = hashlib.sha256(repr([metadata.version(name) for name in _LIBRARIES]).encode())
    digest.update(Path(outputs.__file__).read_bytes())
    for file in sorted(path for path in installed.rglob("*") if path.is_file()):
        digest.update(repr((file.relative_to(installed).as_posix(), file.read_bytes())).encode())
    return digest.hexdigest()


def convert(installed: Path, files: list[Path], settings: dict[str, Any], cache: Path) -> list[Stored]:
    """Each file's outputs by that version. Only the files that it has not seen are converted."""
    version, given = fingerprint(installed), json.dumps(settings)
    records = {file: running.cache_file(cache, version, given, str(file), _digest(file)) for file in files}
    if missing := [file for file in files if not records[file].exists()]:
        print(f"converting {len(missing)} files", file=sys.stderr)
        path_list = installed.with_name("paths.json")
        path_list.write_text(json.dumps(list(map(str, missing))))
        # -P keeps eval/ off the path, where its modules would shadow others.
        command = [sys.executable, "-P", outputs.__file__, str(cache), given, str(path_list)]
        environment = os.environ | {"PYTHONPATH": str(installed)}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
            assert process.stdout
            for file in missing:
                if not (line := process.stdout.readline()):
                    raise click.ClickException(f"{file}: the process that read it stopped")
                running.remember(records[file], json.loads(line))
    return [json.loads(records[file].read_text()) for file in files]


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def changed_lines(old: Path, new: Path) -> list[str]:
    """The hunks of a unified diff. Git is used because `difflib` takes minutes on a long file."""
    command = ["git", "diff", "--no-index", "--no-ext-diff", "--no-color", "-a", "-U1", str(old), str(new)]
    lines = subprocess.run(command, capture_output=True).stdout.decode().split("\n")[:-1]
    return lines[next(number for number, line in enumerate(lines) if line.startswith("@@")) :]


def print_difference(title: str, lines: list[str], most_lines: int) -> None:
    signs = [line[:1] for line in lines]
    click.secho(f"{title}: +{signs.count('+')} -{signs.count('-')}", bold=True)
    for line in lines[:most_lines]:
        click.secho(f"  {line}", fg={"+": "green", "-": "red"}.get(line[:1]))


def _pdfs(paths: tuple[Path, ...]) -> list[Path]:
    found = (sorted(path.rglob("*.[pP][dD][fF]")) if path.is_dir() else [path] for path in paths)
    return [file for files in found for file in files if file.is_file()]


@click.command(context_settings={"show_default": True})
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(True, path_type=Path))
@click.option("--old", metavar="COMMIT", default="HEAD")
@click.option("--new", metavar="COMMIT", help="[default: the working tree]")
@click.option("-k", "--kind", "kinds", multiple=True, type=click.Choice(outputs.KINDS), default=outputs.KINDS)
@click.option("-n", "--lines", default=10, help="Show this many lines of each difference.")
@click.option("--ocr/--no-ocr", default=False, help="Whether scans and pictures are read.")
@click.option("--password", default="test", help="For locked files.")
@click.option("--repository", type=Path, default=running.PROJECT, show_default=False, help="Another clone.")
@click.option(
    "--cache", type=Path, default=running.DEFAULT_CACHE / "compare", help="For each version's output."
)
def main(
    paths: tuple[Path, ...],
    old: str,
    new: str | None,
    kinds: tuple[str, ...],
    lines: int,
    ocr: bool,
    password: str,
    repository: Path,
    cache: Path,
) -> None:
    """Compare the Markdown, JSON and chunks of the PDFs in PATH. Exits 1 if any differ."""
    if not (files := _pdfs(paths)):
        raise click.UsageError("no PDF files there")
    settings = {"kinds": sorted(kinds), "ocr": "auto" if ocr else "off", "password": password}
    resolved = [file.resolve() for file in files]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as threads:
        versions = [
            install(repository, old, Path(scratch, "old")),
            install(repository, new, Path(scratch, "new")),
        ]
        before, after = threads.map(lambda version: convert(version, resolved, settings, cache), versions)
    counts = dict.fromkeys(kinds, 0)
    for file, old_names, new_names in zip(files, before, after, strict=True):
        for kind in kinds:
            if old_names[kind] != new_names[kind]:
                counts[kind] += 1
                difference = changed_lines(cache / old_names[kind], cache / new_names[kind])
                print_difference(f"{file} {kind}", difference, lines)
    click.echo(f"Of {len(files)} files, these differ: {', '.join(f'{n} in {k}' for k, n in counts.items())}.")
    sys.exit(1 if any(counts.values()) else 0)


if __name__ == "__main__":
    main()
