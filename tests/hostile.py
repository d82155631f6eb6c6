"""Small PDFs that ask for a great deal of work, and damaged copies of sound ones."""

import random
import re

import pymupdf


def pdf_of(content, pages=1):
    """Every page shows the same content, in which /helv is a font."""
    pdf = pymupdf.open()
    page = pdf.new_page()
    page.insert_text((72, 72), ".")
    pdf.update_stream(page.get_contents()[0], content.encode())
    for _ in range(pages - 1):
        pdf.fullcopy_page(0)
    return pdf


def multiplied(content, depth):
    """A page that draws the content ten to the power of `depth` times, through forms within forms."""
    pdf = pdf_of("/Inner Do")
    resources = int(pdf.xref_get_key(pdf[0].xref, "Resources")[1].split()[0])
    fonts, inner = pdf.xref_get_key(resources, "Font")[1], ""
    for level in range(depth + 1):
        form = pdf.get_new_xref()
        pdf.update_object(form, f"<</Subtype/Form/BBox[0 0 595 842]/Resources<</Font {fonts}{inner}>>>>")
        pdf.update_stream(form, ("/Inner Do " * 10 if level else content).encode())
        inner = f"/XObject<</Inner {form} 0 R>>"
    pdf.xref_set_key(resources, "XObject", f"<</Inner {form} 0 R>>")
    return pdf.tobytes()


def endless():
    return multiplied("q Q", 14)


def voracious():
    return multiplied(f"BT /helv 1 Tf 72 400 Td ({'water ' * 100}) Tj ET", 12)


_PARTS = [
    re.compile(pattern)
    for pattern in (
        rb"(?<=[ \[\n])-?\d*\.?\d+(?=[ \]/>])",  # numbers
        rb"\d+ 0 R",
        rb"/\w+",
        rb"\([^()]{0,99}\)|<\w{2,99}>",
        rb"<<|>>|\[|\]|\b(?:BT|ET|q|Q|re|cm|Tm|Tf|TJ|BDC|EMC|stream|endobj)\b",
    )
]
_ODD = (
    b"0|-1|0.00001|99999|-99999|2147483648|3" + b"0" * 38 + b"|null|true|[]|[[1]]|<<>>|()|/X|/#ff|1 0 R|"
    b"(\\377\\376\\000\\330)|<FEFFD800>|"
).split(b"|")


def unpacked(path):
    """The file without compression, so that a mutation can reach its objects and content."""
    return pymupdf.open(path).tobytes(expand=255, garbage=1)


def mutated(data, seed):
    """The file with some values swapped or made absurd, some bytes changed, or a part cut out."""
    chance = random.Random(seed)
    kind = chance.randrange(len(_PARTS) + 2)
    if kind < len(_PARTS):
        found = list(_PARTS[kind].finditer(data))
        chosen = chance.sample(found, min(len(found), chance.choice([1, 5, 25, 100])))
        for match in sorted(chosen, key=lambda match: -match.start()):
            other = chance.choice(_ODD) if chance.random() < 0.6 else chance.choice(found)[0]
            data = data[: match.start()] + other + data[match.end() :]
        return data
    if kind == len(_PARTS):
        changed = bytearray(data)
        for _ in range(chance.choice([10, 100, 1000])):
            changed[chance.randrange(len(data))] = chance.randrange(256)
        return bytes(changed)
    start = chance.randrange(len(data))
    return data[:start] + data[start + chance.choice([10, 1000, len(data)]) :]


def every_output(document):
    return document.to_markdown() + document.to_html() + document.to_json() + str(document.by_page())
