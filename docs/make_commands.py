"""Writes commands.md from the command's own help: `python -m docs.make_commands`."""

from pathlib import Path

import click

from pincite.cli import main

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """\
# Commands

A PATH is a PDF, or a folder that is searched recursively for `.pdf` in any case. Data goes to standard
output as UTF-8, and messages to standard error. A password can also come from `PINCITE_PASSWORD`.

| Exit status | Means |
| --- | --- |
| 0 | All done |
| 1 | Some file failed. Each is named with its cause, and the rest were done |
| 2 | Wrong usage |

This page is made from the commands' help by `python -m docs.make_commands`.
"""


def section(name: str, command: click.Command) -> str:
    context = click.Context(command, info_name=name)
    records = filter(None, (param.get_help_record(context) for param in command.params))
    cells = ((option, " ".join(text.split())) for option, text in records)
    rows = ("| `{}` | {} |".format(*(cell.replace("|", r"\|") for cell in pair)) for pair in cells)
    usage = " ".join(["pincite", name, *command.collect_usage_pieces(context)])
    summary = " ".join((command.help or "").split())
    return "\n".join(
        [f"## {name}", "", f"`{usage}`", "", summary, "", "| Option | Does |", "| --- | --- |", *rows, ""]
    )


def reference() -> str:
    return "\n".join([INTRODUCTION, *(section(*item) for item in main.commands.items())])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
