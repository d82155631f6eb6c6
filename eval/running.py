"""Runs parsers over files, and remembers what is slow to compute."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from eval.parsers import PARSERS, Job, Output, timed

PROJECT = Path(__file__).parent.parent
DEFAULT_CACHE = user_cache_path("pincite-eval", appauthor=False)


def cache_file(cache: Path, *key: str | bytes) -> Path:
    """The place for a result that depends on nothing but `key`."""
    cache.mkdir(parents=True, exist_ok=True)
    return cache / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.json"


def remember(file: Path, result: object) -> None:
    """Write it whole or not at all: runs share the cache."""
    # Not Pincite's own writer: its imports would count in the peak memory of each process started from here.
    partial = file.with_suffix(f".{os.getpid()}")
    partial.write_text(json.dumps(result))
    partial.replace(file)


def installed_peers(python: Path) -> dict[str, str]:
    """The version of each peer that `python` has."""
    versions = json.loads(subprocess.check_output([python, "-m", "eval.parsers"], cwd=PROJECT))
    return {name: versions[name] for name in PARSERS if name != "pincite" and name in versions}


def run_pincite(jobs: list[Job]) -> list[Output]:
    convert = PARSERS["pincite"]()
    timed(convert, jobs[0])  # imports on first use are not the first file's cost
    return [timed(convert, job) for job in jobs]


def run_peer(name: str, version: str, python: Path, jobs: list[Job], cache: Path) -> list[Output]:
    """Convert only the files that this version of the peer has not seen; times are those of that run."""
    files = {job: cache_file(cache, name, version, Path(job.path).read_bytes()) for job in jobs}
    if missing := [job for job in jobs if not files[job].exists()]:
        print(f"{name}: converting {len(missing)} files", file=sys.stderr)
        for job, output in zip(missing, _convert_apart(name, python, missing), strict=True):
            remember(files[job], output)
    return [Output(*json.loads(files[job].read_text())) for job in jobs]


def _convert_apart(name: str, python: Path, jobs: list[Job]) -> Iterator[Output]:
    command = [str(python), "-m", "eval.parsers", name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=PROJECT) as peer:
        assert peer.stdin and peer.stdout
        with peer.stdin:
            peer.stdin.write(json.dumps(jobs).encode())
        yield from (Output(*json.loads(line)) for line in peer.stdout)
    if peer.returncode:
        raise subprocess.CalledProcessError(peer.returncode, command)
