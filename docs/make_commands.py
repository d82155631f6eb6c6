"""Writes the command reference from the commands' own help: `python -m docs.make_commands`."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from pincite.cli import main

PAGE = Path(__file__).parent / "reference" / "commands.md"
SHARED_BY = 4  # an option that so many commands describe alike is listed only once
INTRODUCTION = """\
# Commands

This page is generated from `pincite COMMAND --help` by `python -m docs.make_commands`.

A PATH is a PDF, or a folder that is searched recursively for `.pdf` files. Data goes to standard output as
UTF-8, and messages go to standard error. The exit status is 0 on success, 1 if any file failed (the others
are still done), and 2 for wrong usage. [Output files](output-files.md) explains what a command may replace.
"""

Option = tuple[str, str]  # its flags, and its help


def options_of(command: click.Command) -> list[Option]:
    context = click.Context(command)
    records = (param.get_help_record(context) for param in command.params if isinstance(param, click.Option))
    return [(flags, " ".join(text.split())) for flags, text in filter(None, records)]


def table(options: Iterable[Option]) -> str:
    rows = ("| `{}` | {} |".format(*(cell.replace("|", r"\|") for cell in option)) for option in options)
    return "\n".join(["| Option | Description |", "| --- | --- |", *rows])


def long_flag(option: Option) -> str:
    return next((word for word in option[0].split() if word.startswith("--")), option[0])


def section(name: str, command: click.Command, shared: list[Option]) -> str:
    usage = " ".join(["pincite", name, *command.collect_usage_pieces(click.Context(command))])
    options = options_of(command)
    parts = [f"## {name}", f"`{usage}`", " ".join((command.help or "").split())]
    if own := [option for option in options if option not in shared]:
        parts.append(table(own))
    if flags := [f"`{long_flag(option)}`" for option in options if option in shared]:
        parts.append(f"[Shared options](#shared-options): {', '.join(flags)}.")
    return "\n\n".join(parts) + "\n"


def reference() -> str:
    names = main.list_commands(click.Context(main))
    counts = Counter(option for command in main.commands.values() for option in options_of(command))
    shared: dict[str, Option] = {}
    for option, count in counts.most_common():
        if count >= SHARED_BY:
            shared.setdefault(long_flag(option), option)  # where help differs, the most common is shared
    listed = sorted(shared.values(), key=long_flag)
    sections = (section(name, main.commands[name], listed) for name in names)
    return "\n".join([INTRODUCTION, *sections, f"## Shared options\n\n{table(listed)}\n"])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
