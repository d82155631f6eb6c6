"""Builds forms for tests, on top of `tests.pdfs`."""

from tests.pdfs import Pdf


class Form:
    def __init__(self):
        self.pdf = Pdf()
        self.page = self.pdf.page()
        self.widgets = []
        self.fields = []
        self.xfa = ""

    def widget(self, box, entries, *, is_field=True):
        x0, y0, x1, y1 = box
        rect = f"[{x0} {792 - y1} {x1} {792 - y0}]"
        reference = self.pdf.add(
            f"<</Type/Annot /Subtype/Widget /F 4 /Rect{rect} /DA(/Helv 10 Tf) {entries}>>"
        )
        self.widgets.append(reference)
        self.fields += [reference] * is_field
        return reference

    def entry(self, y, label, name, value, entries="/FT/Tx"):
        self.page.text(72, y, label)
        self.widget((220, y - 11, 460, y + 4), f"/T({name}) /V({value}) {entries}")

    def button(self, x, y, label, state, is_on, entries, **options):
        self.page.text(x + 16, y, label)
        look = self.pdf.add("<</Subtype/Form /BBox[0 0 10 10]>>", "")
        shown = f"/AS/{state if is_on else 'Off'} /AP<</N<</{state} {look} /Off {look}>>>>"
        return self.widget((x, y - 9, x + 10, y + 1), f"{shown} {entries}", **options)

    def packets(self, **packets):
        streams = (f"({name}) {self.pdf.add('<<>>', text)}" for name, text in packets.items())
        self.xfa = f"/XFA[{' '.join(streams)}]"

    def to_bytes(self):
        self.page.entries["Annots"] = f"[{' '.join(self.widgets)}]"
        self.pdf.catalog["AcroForm"] = f"<</Fields[{' '.join(self.fields)}] {self.xfa}>>"
        return self.pdf.to_bytes()


def filled(path, *entries):
    """Writes a form of text fields, each given as its label, name and value."""
    form = Form()
    for row, entry in enumerate(entries):
        form.entry(100 + 30 * row, *entry)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(form.to_bytes())
    return path
