"""Small PDFs that ask for a great deal of work."""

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
