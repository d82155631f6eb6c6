"""The shapes of text that hint at a role."""

import re

from pincite.loader.model.numbers import CURRENCY as CURRENCY
from pincite.loader.model.numbers import NUMBER as NUMBER

BULLETS = "•·●○◦▪▫■□‣⁃∙❖➢➤►▶▸◆◇♦✓✔☐☑☒➔→⚫⦁\ue000-\uf8ff"
_ENUMERATOR = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5})"
_SECTION = r"§ ?\d+[a-z]?(?:\.\d+)*\.?"  # without a number, the sign is a bullet of Wingdings
_MARKER = (
    rf"{_SECTION}|[-–—*o§+]|\(?{_ENUMERATOR}\)|{_ENUMERATOR}\.|\[\d{{1,3}}\]|[０-９]{{1,2}}|（\d{{1,2}}）"
)
LIST_MARKER = re.compile(rf"[{BULLETS}]|(?:{_MARKER})(?= )")
ONLY_MARKER = re.compile(rf"[{BULLETS}]|{_MARKER}|\d{{1,2}}(?:\.\d{{1,2}})+\.?")
BULLET = re.compile(f"[{BULLETS}]")

SECTION_NUMBER = re.compile(
    r"(?:\d{1,2}|[A-Z](?=\.)|[IVX]{1,5}(?=[. ]))((?:\.\d{1,2})*)"
    r"(?:\.[a-z])?(?:[.):]| ?[-–])? (?=[^\W\d]|[\"“'‘(])"
)
NAMED_SECTION = re.compile(
    r"(?i)(part|chapter|section|appendix|annex|article|item|unit|module|lesson|schedule|exhibit|note) "
    r"(?:\d{1,3}[a-z]?|[ivx]{1,5}|[a-z])(?:\.\d+)*(?=$|[ .:–—-])"
)
# Sections that papers and reports have at their top level; the short ones have no subsections.
_CONTENTS = "(?:table of )?contents?|table des matières|sommaire|inhalt(?:sverzeichnis)?|índice"
_SHORT = f"abstract|key ?words|acknowledge?ments?|résumé|resumen|resumo|abstrak|{_CONTENTS}"
CONTENTS_TITLE = re.compile(rf"(?i)(?:{_CONTENTS})\W*$")
SHORT_SECTION = re.compile(rf"(?i)(?:{_SHORT})\W*$")
MAIN_SECTION = re.compile(
    rf"(?i)(?:{_SHORT}|introduction|(?:materials and )?methods|methodology|results(?: and discussion)?"
    r"|discussion|conclusions?|references|bibliography|appendix|appendices)\W*$"
)
# The title of a financial statement or an auditor's report, with the firm's name before it and a unit after.
ACCOUNTS_TITLE = re.compile(
    r"(?:[A-Z]\S* |and |plc |& ){0,9}(?=[A-Z])(?i:balance sheets?|(?:income|cash flow) statements?"
    r"|statements? of (?:\S+ ){0,4}(?:income|loss|operations|earnings|cash flows?|equity|financial position)"
    r"|notes to (?:\S+ ){0,4}financial statements"
    r"|report of independent (?:\w+ ){0,3}(?:firm|auditors?|accountants)|independent auditor.{1,2} report)"
    r"(?: ?\((?!(?i:cont)).*)?"
)
CAPTION = re.compile(
    r"(?i)(?:(table|tab\.|tabla|tableau|tabelle|tabela|tabel|tablo|таблица|表)"
    r"|fig(?:ure|ura|\.)?|chart|graph|diagram|exhibit|illustration|plate|photo|image|map|scheme|listing"
    r"|abb(?:ildung|\.)|gambar|şekil|рис(?:унок|\.)|图|図)"
    r" ?(?:(?:[A-Z]{1,2}[.-]?)?\d+(?:[.-]\d+)*[a-z]?\b|[IVX]+\b|:|(?<=(?-i:TABLE))\.)"
)
NOTE_SIGNS = "⁰¹²³⁴⁵⁶⁷⁸⁹*∗†‡"
NOTE_MARKER = re.compile(r"[⁰¹²³⁴-⁹]+|\d{1,3}(?=\.? ?[^\d\W]|\.? \W)|[*∗†‡§]{1,3}(?!(?<=§) ?\d)")
SOURCE_NOTE = re.compile(r"(?i)(?:sources?|notes?) ?:")

YEAR = re.compile(r"(?:19|20)\d\d\D{0,4}")
LEADER = re.compile(r"(?: ?[.·…_]){4,} ?|…{2,}")
PAGE_NUMBER = re.compile(
    r"(?i)[-–—|\[( ]*(?:page|p\.|seite|página|pagina)? ?(?:[A-Z]-|- ?)?(?:\d{1,4}|[ivx]{1,6})"
    r"(?: ?(?:of|/|von|de|sur) ?\d{1,4})?[-–—|\]). ]*"
)
_LAST_NUMBER = re.compile(r"[ .…](\d{1,4}|[ivx]{1,5})$")


def ends_in_page_number(text: str) -> str | None:
    """The number that the text ends in, if it could be a page's."""
    match = _LAST_NUMBER.search(text[-7:]) if text[-1] in "0123456789ivx" else None
    return match[1] if match else None
