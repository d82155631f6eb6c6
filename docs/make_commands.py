"""Writes the command reference from the commands' own help: `python -m docs.make_commands`."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from pincite.cli import main

PAGE = Path(__file__).parent / "reference" / "commands.md"
SHARED_BY = 4  # an option that so many commands describe alike is listed only once
WIDTH = 120
INTRODUCTION = """\
# Commands

This page is generated from `pincite COMMAND --help`, which also lists the [shared options](#shared-options)
that each command takes.

A PATH is a file, or a folder that is searched recursively for PDFs. Data goes to standard output as UTF-8,
and messages go to standard error. The exit status is 0 on success, 1 if any file failed, and 2 for wrong
usage. One failed file does not stop the others.
"""
_RANGE = re.compile(r"\[[\d<=]*x[<>]=\d+\]|; [\d<=]*x[<>]=\d+")
_NUMBER = re.compile(r"(INTEGER|FLOAT)( RANGE)?$")

Option = tuple[str, str]  # its flags, and its help


def options_of(command: click.Command) -> list[Option]:
    """With N for any number, and without its range."""
    context = click.Context(command)
    records = (param.get_help_record(context) for param in command.params if isinstance(param, click.Option))
    return [(_NUMBER.sub("N", flags), _RANGE.sub("", text)) for flags, text in filter(None, records)]


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(" ".join(text.split()), WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def listed(options: Iterable[Option]) -> str:
    return "\n".join(wrapped(f"- `{flags}`: {text}".rstrip(": "), "  ") for flags, text in options)


def section(name: str, command: click.Command, shared: list[Option]) -> str:
    _, *arguments = command.collect_usage_pieces(click.Context(command))
    own = listed(option for option in options_of(command) if option not in shared)
    parts = [" ".join(["##", name, *arguments]), wrapped(command.help or ""), own]
    return "\n\n".join(filter(None, parts)) + "\n"


def reference() -> str:
    names = main.list_commands(click.Context(main))
    counts = Counter(option for name in names for option in options_of(main.commands[name]))
    shared = [option for option, count in counts.most_common() if count >= SHARED_BY]
    commonest = dict(reversed(shared))  # where a flag's help differs, the most common is shown
    sections = (section(name, main.commands[name], shared) for name in names)
    return "\n".join([INTRODUCTION, *sections, f"## Shared options\n\n{listed(sorted(commonest.items()))}\n"])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
