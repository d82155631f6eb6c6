"""Updates an index's Chroma collection from a new process, for a process in which Chroma cannot run."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from pincite.indexing.errors import IndexLockedError, StorageError
from pincite.indexing.storage import chroma
from pincite.indexing.storage.catalog import Catalog
from pincite.indexing.storage.lock import WRITING, holding


def publish_in_new_process(folder: Path) -> None:
    """Call it without the write lock: the new process takes that, as it may outlive the caller."""
    if getattr(sys, "frozen", False) or not sys.executable:
        return  # there is no Python to start, and search does without the collection
    search_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    with tempfile.TemporaryDirectory() as without_dotenv:
        result = subprocess.run(
            [sys.executable, "-c", f"from {__name__} import main; main()", folder],
            cwd=without_dotenv,
            env=os.environ | {"PYTHONPATH": search_path},
            capture_output=True,
            text=True,
            errors="replace",
        )
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2] or f"exit status {result.returncode}"
        raise StorageError(f"{folder}: cannot update the Chroma collection: {cause}")


def main() -> None:
    folder = Path(sys.argv[1])
    # Windows needs SYSTEMROOT to load its network libraries. Any other variable may be a setting of Chroma's.
    for name in os.environ.keys() - {"SYSTEMROOT", "USERPROFILE", "HOME"}:
        del os.environ[name]
    # A writer that holds the lock now will publish when it is done.
    with suppress(IndexLockedError), holding(folder, WRITING, 0), closing(Catalog(folder)) as catalog:
        chroma.publish(catalog)
