"""What the commands that write CSV share."""

import click

# Without this mark, Excel reads a CSV file in the computer's legacy encoding.
BYTE_ORDER_MARK = "\ufeff"


def _checked_delimiter(context: click.Context, option: click.Parameter, text: str) -> str:
    text = "\t" if text in ("tab", r"\t") else text
    if len(text) != 1 or text in '"\r\n':
        raise click.BadParameter('must be one character other than a quote, or "tab"')
    return text


delimiter_option = click.option(
    "--delimiter", default=",", callback=_checked_delimiter, help='For CSV: one character, or "tab".'
)
