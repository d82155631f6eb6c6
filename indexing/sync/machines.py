"""Tells apart the machines that write to one index, whose equal paths may hold different files."""

import os
import secrets
import socket
from contextlib import suppress

from pincite.indexing.storage.store import cache_folder

MACHINE_VARIABLE = "PINCITE_MACHINE"


def machine_name() -> str:
    """`PINCITE_MACHINE`, or else the host's name and a random part that is kept in the user's cache."""
    if given := os.environ.get(MACHINE_VARIABLE, "").split():
        return " ".join(given)
    file = cache_folder() / "machine"
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x") as new:  # only the first process makes it
            new.write(secrets.token_hex(4))
    with suppress(OSError):
        return f"{socket.gethostname()}-{file.read_text().strip()}"
    return socket.gethostname()
