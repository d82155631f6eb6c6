"""Keeps control characters, which a file name may hold, from commanding a terminal."""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")


def for_terminal(text: str) -> str:
    """The text on one line, with each control character spelled out as in Python."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def shell_command(words: Sequence[str]) -> str:
    """The command as it is typed on this system."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def escaped_json(text: str) -> str:
    """JSON text with the control characters that `json.dumps` leaves as they are escaped too."""
    return _CONTROLS.sub(lambda match: match[0] if match[0] == "\n" else json.dumps(match[0])[1:-1], text)


def json_line(values: object) -> str:
    """One line of JSON, in which control characters are escaped and all others stay readable."""
    return escaped_json(json.dumps(values, ensure_ascii=False)) + "\n"
