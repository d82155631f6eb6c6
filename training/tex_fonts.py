"""Writes the glyph boxes by which bitmap fonts are told: `python -m training.tex_fonts`.

They come from the metrics files of the AMS's Computer Modern fonts, which every TeX installation has.
"""

import json
import re
import subprocess
from pathlib import Path

_MATHS = "cmmi10 cmmi7 cmmi5 cmmib10 cmsy10 cmsy7 cmsy5 cmex10 msbm10"
_TEXT = "cmr10 cmr7 cmr5 cmti10 cmti7 cmbx10 cmbxti10 cmsl10 cmss10 cmtt10 cmcsc10"  # to rule them out
_GLYPH = re.compile(r"^C (\d+) ; WX (\S+) ; N \S+ ; B (\S+) (\S+) (\S+) (\S+) ;", re.MULTILINE)


def boxes_of(font: str) -> list[list[int] | None]:
    path = subprocess.check_output(["kpsewhich", f"{font}.afm"], text=True).strip()
    found = {
        int(code): [round(float(n) / 10) for n in box]
        for code, *box in _GLYPH.findall(Path(path).read_text())
    }
    return [found.get(code) for code in range(128)]


if __name__ == "__main__":
    rows = [
        f'"{font.upper()}":{json.dumps(boxes_of(font), separators=(",", ":"))}'
        for font in f"{_MATHS} {_TEXT}".split()
    ]
    target = Path(__file__).parents[1] / "loader" / "pdf" / "tex_fonts.json"
    target.write_text("{\n" + ",\n".join(rows) + "\n}\n")
