"""A PDF here is its `.tex` file by pdflatex, or `samples.json` as `python -m eval.retypeset` sets it."""

import json
from functools import cache
from pathlib import Path

import pymupdf
import pytest

import pincite
from eval import markdown
from eval.latex import flattened
from tests.pdfs import PROSE, Pdf, texts

HERE = Path(__file__).parent
SAMPLES = json.loads((HERE / "samples.json").read_text())


@cache
def load(name):
    return pincite.load(HERE / f"{name}.pdf", ocr="off")


def formulas_of(doc):
    return [formula for element in doc.elements for formula in element.formulas]


@pytest.mark.parametrize("engine", ["pdftex-unmapped", "pdftex-bitmap", "pdftex-times", "luatex"])
def test_every_structure_is_read_from_each_engine(engine):
    found = formulas_of(load(engine))
    assert [flattened(formula.latex) for formula in found] == [flattened(s["latex"]) for s in SAMPLES]
    assert [formula.is_display for formula in found] == [sample["kind"] == "display" for sample in SAMPLES]
    assert [formula.latex for formula in found] == markdown.formulas(load(engine).to_markdown())


def test_typst_is_read_though_it_sets_cases_without_a_column_gap():
    found = [flattened(formula.latex) for formula in formulas_of(load("typst"))]
    differing = [
        s["latex"] for s, tokens in zip(SAMPLES, found, strict=True) if flattened(s["latex"]) != tokens
    ]
    assert [latex for latex in differing if "cases" not in latex] == []


def test_latex_is_spelled_as_a_person_would():
    text = load("pdftex-unmapped").to_markdown()
    assert r"argument. $x=\sqrt{-\frac{p^{2}}{q}}$ Nothing" in text
    assert "\n\n" + r"$$\sum_{i=1}^{n}x_{i}^{2}\leq\prod_{k=0}^{\infty}(1+a_{k})$$" + "\n\n" in text
    assert r"$\hat{\theta}\in\mathbb{R}^{d}$" in text
    assert r"$\mathcal{L}(\mathbf{w})=\overline{AB}$" in text


def test_equation_numbers_are_tags():
    displayed = texts(load("paper"), "formula")
    assert displayed[0] == r"$$E=mc^{2}\tag{1}$$"
    assert displayed[1] == r"$$\begin{aligned}u&=a+b \\ &\leq 2\max(a,b).\end{aligned}\tag{2}$$"


def test_prices_powers_and_chemistry_stay_text():
    assert r"costs \$5 or \$6 for 10³ tonnes of CO₂, at −3 degrees" in load("paper").to_markdown()
    assert "costs $5 or $6" in load("paper").to_text()


def test_prose_around_a_formula_stays_outside_it():
    assert r"an $n$-dimensional space (where $n\geq 2$), the $k$th value" in load("paper").to_markdown()


def test_a_formula_broken_at_the_end_of_a_line_is_one():
    (element,) = [element for element in load("paper").elements if "x_{12}" in element.text]
    assert element.formulas[-1].latex.replace(" ", "") == "s=" + "+".join(f"x_{{{n}}}" for n in range(1, 21))
    assert element.formulas[-1].markup in element.text
    assert element.lines[-1].end == len(element.text)


def test_a_table_keeps_its_rules_and_its_numbers():
    (table,) = load("paper").tables
    assert table.grid() == [["Rate", "Error"], [r"$\alpha_{1}$", "0.5 ± 0.1"], [r"$\alpha_{2}$", "−0.25"]]


def test_glyphs_stay_among_the_printed_words_and_none_is_lost():
    doc = load("pdftex-unmapped")
    formula = formulas_of(doc)[1]
    assert {"∑", "∏", "∞"} <= set(doc.region(formula.page, formula.bbox).text)
    assert all("lost" not in page.characters.set_aside and not page.flags for page in doc.report.pages)


def test_an_unknown_glyph_is_marked_in_place_and_in_the_report():
    with pymupdf.open(HERE / "pdftex-unmapped.pdf") as pdf:
        for number in range(1, pdf.xref_length()):
            if pdf.xref_is_stream(number) and b"/infinity put" in (font := pdf.xref_stream(number)):
                pdf.update_stream(number, font.replace(b"/infinity put", b"/mysteryX put"))
        doc = pincite.load(pdf.tobytes(), ocr="off")
    assert r"\prod_{k=0}^{\text{[?]}}" in doc.to_markdown()
    assert not formulas_of(doc)[1].is_sure
    assert "unsure formula" in doc.report.pages[0].flags


def test_a_blacked_out_formula_does_not_leak():
    formula = formulas_of(load("paper"))[0]
    with pymupdf.open(HERE / "paper.pdf") as pdf:
        left, bottom, right, top = formula.bbox
        height = pdf[0].rect.height
        pdf[0].draw_rect((left - 1, height - top - 1, right + 1, height - bottom + 1), fill=(0, 0, 0))
        text = pincite.load(pdf.tobytes(), ocr="off").to_markdown()
    assert formula.latex == r"q_{77}=\beta"
    assert "[redacted]" in text and "77" not in text and "beta" not in text


def test_a_chunk_does_not_cut_a_formula_that_fits():
    doc = load("pdftex-unmapped")
    chunks = pincite.chunk(doc, max_tokens=96)
    for formula in formulas_of(doc):
        assert any(formula.markup in chunk.text for chunk in chunks), formula.latex


def test_dollar_signs_that_could_pair_are_escaped():
    pdf = Pdf()
    page = pdf.page()
    y = page.prose(90, "It was $5 and is now $6. " + PROSE[0])
    page.prose(y + 20, "One costs $7. " + PROSE[1])
    text = pdf.load().to_markdown()
    assert r"It was \$5 and is now \$6." in text and "One costs $7." in text


def test_formulas_survive_json():
    doc = load("paper")
    again = pincite.Document.from_json(doc.to_json())
    assert again.to_markdown() == doc.to_markdown()
    assert [formula.printed for formula in formulas_of(again)] == [
        formula.printed for formula in formulas_of(doc)
    ]


def test_a_formula_is_cited_by_its_latex():
    doc = load("paper")
    citation = doc.cite(r"The secret is $q_{77}=\beta$ for now")
    left, _, right, _ = formulas_of(doc)[0].bbox
    assert citation.exact and citation.locations[0].bbox[0] < left < right < citation.locations[0].bbox[2]


@pytest.mark.parametrize("query", ["β", "beta"])
def test_a_greek_letter_is_found_by_its_sign_and_its_name(query, tmp_path):
    with pincite.Index(tmp_path, embedder=None) as index:
        index.sync(HERE / "paper.pdf")
        assert r"\beta" in index.search(query)[0].chunk.text


def test_the_lines_beside_a_drop_cap_are_not_its_scripts():
    with pymupdf.open(HERE / "paper.pdf") as pdf:
        lines = [
            "ATER [1] is a free-flowing good that",
            "reaches the works (WTW) and its",
        ]
        pdf[0].insert_text((74, 62), "W", fontsize=29, fontname="tibo")
        pdf[0].insert_text((102, 50), lines, fontsize=10, fontname="tiro", lineheight=1.2)
        doc = pincite.load(pdf.tobytes(), ocr="off")
    assert [formula.latex for formula in formulas_of(doc)] == [f.latex for f in formulas_of(load("paper"))]
    assert all(line in doc.to_text(keep_furniture=True) for line in lines)


def test_cases_end_before_what_follows_and_a_tall_bracket_pairs_with_its_like():
    assert [formula.latex for formula in formulas_of(load("fences"))] == [
        r"g=\begin{cases}1 & \text{if }x>0 \\ 0 & \text{if }x<0\end{cases}"
        r"\quad A=\begin{bmatrix}a & b \\ c & d\end{bmatrix}",
        r"y=\left[f(x)\right]+\oint_{C}\vec{F}\cdot d\vec{r}",
    ]
    assert "\u20d7" not in load("fences").to_text()


def test_a_backslash_in_a_name_or_a_path_makes_no_formula():
    doc = load("backslashes")
    assert r"The \newsubfloat command reads C:\Users\data before" in doc.to_text()
    assert [formula.latex for formula in formulas_of(doc)] == [r"x\in A\backslash B"]
