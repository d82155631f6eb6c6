"""Counts work, for tests of how it grows with the input."""

import sys


def calls_made(function, *arguments, **options):
    """How many functions are called, and generators resumed, in this thread while `function` runs."""
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += event in ("call", "c_call")

    sys.setprofile(count)
    try:
        function(*arguments, **options)
    finally:
        sys.setprofile(None)
    return calls
