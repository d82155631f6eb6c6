"""What the commands that write CSV share."""

import click

from pincite.cli.options import checked

# Without this mark, Excel reads a CSV file in the computer's legacy encoding.
BYTE_ORDER_MARK = "\ufeff"


def _delimiter(text: str) -> str:
    text = "\t" if text in ("tab", r"\t") else text
    if len(text) != 1 or text in '"\r\n':
        raise ValueError('must be one character other than a quote, or "tab"')
    return text


delimiter_option = click.option(
    "--delimiter", default=",", callback=checked(_delimiter), help='For CSV: one character, or "tab".'
)
