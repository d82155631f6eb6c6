"""The token that the API requires, and the one-time codes that give it to a browser."""

import hashlib
import os
import re
import secrets
import stat
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_state_path

from pincite.indexing import Index
from pincite.loader.model.errors import PinciteError, WriteError, system_cause

TOKEN_VARIABLE = "PINCITE_TOKEN"
_FITS_A_HEADER = re.compile(r"[!-~]+")


class Credentials:
    """A server's token, and the sign-in codes that have not been used yet."""

    def __init__(self, token: str) -> None:
        if not _FITS_A_HEADER.fullmatch(token):
            raise PinciteError("the token must be ASCII letters, digits or punctuation, with no spaces")
        self._token = token
        self._codes: list[str] = []
        self.on_sign_in: Callable[[], None] = lambda: None

    def accepts(self, token: str) -> bool:
        return _is_same(token, self._token)

    def new_code(self) -> str:
        self._codes.append(code := secrets.token_urlsafe(16))
        return code

    def redeem(self, given: str) -> str | None:
        """The token, the first time that a code is given; else None."""
        for code in self._codes:
            if _is_same(given, code):
                self._codes.remove(code)
                self.on_sign_in()
                return self._token
        return None


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def index_token(index: Index) -> str:
    """`$PINCITE_TOKEN`, or else a random token that is made once for this index and user."""
    if given := os.environ.get(TOKEN_VARIABLE):
        return given
    path = token_file(index)
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), mode=0o600):  # servers that start together share one
            if not _is_private(path) or not path.read_text().strip():
                path.unlink(missing_ok=True)  # another account may have it open
                path.touch(0o600, exist_ok=False)
                path.write_text(secrets.token_urlsafe(32) + "\n")
            return path.read_text().strip()
    except OSError as error:
        raise WriteError(f"{path}: {system_cause(error)}; set {TOKEN_VARIABLE} instead") from error


def absolute_location(index: Index) -> str:
    """The index's URL or path, such that it holds in any working folder."""
    given = os.fspath(index.location)
    return given.rstrip("/") if "://" in given else str(Path(given).expanduser().resolve())


def token_file(index: Index) -> Path:
    """Where the index's token is kept: not in the index, which may be read-only, shared or copied."""
    digest = hashlib.sha256(os.fsencode(absolute_location(index))).hexdigest()[:16]
    return user_state_path("pincite", appauthor=False) / "tokens" / digest


def _is_private(path: Path) -> bool:
    """Whether the file is there, and no other account can have read or written it."""
    if not path.is_file():
        return False
    if sys.platform == "win32":  # it has no modes, and a user's profile is closed to others
        return True
    status = path.stat()
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IRWXG | stat.S_IRWXO)
