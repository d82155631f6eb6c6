"""Runs the command in this process, and names what some tests need."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from pincite.cli import main

EXAMPLES = Path(__file__).parent.parent / "examples"


def run(*args, **options):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False, **options)


def need(is_there, what):
    """Skip the test where `what` is absent, except in CI, which installs it."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
