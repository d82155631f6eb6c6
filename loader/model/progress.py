"""Lets a command show how far a slow file has got."""

from collections.abc import Callable

# Each is told a file's name, how many of its pages are taken, and how many it has. Any thread may call.
page_watchers: set[Callable[[str, int, int], None]] = set()
