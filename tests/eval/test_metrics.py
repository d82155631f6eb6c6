import json

import pytest

from eval import markdown
from eval.markdown import Cell
from eval.set_metrics import icdar, missing_words, readoc
from eval.structure_metrics import business, outlines, plain, slides
from eval.tree_metrics import dp_bench

PIPE = "| Site | Flow |\n| --- | ---: |\n| North | 12 |\n"
HTML = "<table><tr><th>Site</th><th>Flow</th></tr><tr><td>North</td><td>12</td></tr></table>\n"


def test_a_pipe_table_scores_as_its_html():
    assert dp_bench(HTML, PIPE) == {"overall": 1, "NID": 1, "TEDS": 1}


def test_cells_are_read_with_escaped_pipes_entities_breaks_and_blanks():
    (table,) = markdown.tables("| a \\| b | R&amp;D |\n|-|-|\n|| one<br>two |")
    assert table == [[Cell("a | b"), Cell("R&D")], [Cell(""), Cell("one two")]]


def test_a_pipe_in_prose_above_a_rule_is_no_table():
    assert markdown.tables("this | that\n---\nmore") == []


def test_teds_charges_a_changed_cell_by_its_edit_distance_and_a_changed_span_in_full():
    assert dp_bench(HTML, HTML.replace("12", "13"))["TEDS"] == pytest.approx(1 - 0.5 / 7)
    assert dp_bench(HTML, HTML.replace("<td>12", '<td colspan="2">12'))["TEDS"] == pytest.approx(1 - 1 / 7)
    assert dp_bench(HTML, "Site Flow North 12")["TEDS"] == 0


def test_mhs_ignores_levels_and_is_zero_without_a_heading():
    truth = "# Pumps\nThey run at night.\n# Valves\nThey stay open."
    assert dp_bench(truth, truth.replace("#", "###"))["MHS"] == 1
    assert dp_bench(truth, truth.replace("# ", ""))["MHS"] == 0
    assert dp_bench(truth, "# Pumps\nThey run at night.")["MHS"] == pytest.approx(1 - 2 / 5)


def test_the_cache_tells_outputs_apart(tmp_path):
    for found in [PIPE.replace("12", "13"), PIPE.replace("North", "South")] * 2:
        assert dp_bench(HTML, found, tmp_path) == dp_bench(HTML, found)
    assert len(list(tmp_path.iterdir())) == 2


def test_relations_follow_spans_and_skip_blank_cells():
    cells = [("Site", 0, 0, 2), ("Flow", 0, 1, 1), ("May", 1, 1, 1), ("North", 2, 0, 1), ("1.2", 2, 1, 1)]
    keys = ("text", "row", "column", "row span")
    truth = json.dumps(
        [{"cells": [dict(zip(keys, cell, strict=True)) | {"column span": 1} for cell in cells]}]
    )
    spanned = "<table><tr><td rowspan=2>SITE<td>Flow<tr><td>May<tr><td>North<td>1.2</table>"
    assert icdar(truth, spanned) == {"relation F1": 1}
    flat = "|Site|Flow|\n|-|-|\n||May|\n|North|1.2|"
    assert icdar(truth, flat)["relation F1"] == pytest.approx(2 * 5 / (6 + 5))


def test_headings_are_compared_without_numbers_emphasis_or_code():
    found = "## **2.1 <u>Set-up</u>**\n```sh\n# a comment\n```\n## IV. Use"
    assert readoc("# Setup\n# Use", found) == {"heading F1": 1, "parent F1": 1}


def test_a_title_is_nobodys_parent_but_a_section_is():
    truth = "# Title\n## Methods\n### Sites"
    assert readoc(truth, "# Title\n# Methods\n## Sites")["parent F1"] == 1
    assert readoc(truth, "# Title\n## Methods\n## Sites")["parent F1"] == pytest.approx(2 / 3)


def test_coverage_allows_cleaning_but_counts_each_lost_word():
    layer = "The ﬁrst measure-\nment of R&D: the well-\nknown 東京 table"
    missing, total = missing_words(layer, "<td>The first measurement of R&amp;D well-known 東京</td>")
    assert (dict(missing), total) == ({"the": 1, "table": 1}, 13)


OUTLINE = "# 1 Treatment\n## 1.1 Settling\n## 1.2 Filtering\n# 2 Supply"


def test_an_outline_is_compared_without_front_matter_numbers_or_minor_headings():
    found = (
        "# Handbook\n## Contents\n## Chapter 1 Treatment\n### Settling\n#### Basins\n### Filtering\n## Supply"
    )
    assert outlines(OUTLINE, found) == {"tree F1": 1, "recall": 1}


def test_a_false_heading_costs_itself_and_the_sections_that_it_takes():
    found = OUTLINE.replace("## 1.2", "# Page header\n## 1.2")
    assert outlines(OUTLINE, found) == {"tree F1": pytest.approx(2 * 3 / (4 + 5)), "recall": 1}


def test_business_pages_count_headings_and_whole_paragraphs():
    first, second = "The basins are drained and scraped each spring. " * 3, "Pumps run only at night. " * 5
    labelled = [("heading", "Basins"), ("heading", "Pumps"), ("paragraph", first), ("list item", second)]
    truth = json.dumps([{"label": label, "text": text} for label, text in labelled])
    found = f"# Basins\n{first}\n\n{second[:60]}\n\nA stray sentence from another column.\n\n{second[60:]}"
    assert business(truth, found) == {"heading F1": (2, 3), "unbroken": (1, 2)}


def test_a_slides_paragraph_is_filed_under_its_own_title_through_minor_headings():
    first, second = (
        "Burst mains fell by a fifth in the northern supply zone",
        "Every meter is now read twice in each calendar year",
    )
    truth = json.dumps([{"title": "Leaks", "frames": [[first]]}, {"title": "Meters", "frames": [[second]]}])
    right = f"# Leaks\n\n## North\n\n{first}\n\n## Meters\n\n{second}"
    assert slides(truth, right) == {"filed": (2, 2), "unbroken": (2, 2)}
    wrong = f"# Leaks\n\n{first[:20]}\n\nMeters\n\n{second}\n\n{first[20:]}"
    assert slides(truth, wrong) == {"filed": (0, 2), "unbroken": (1, 2)}


def test_plain_text_has_no_links_commands_or_script_forms():
    assert plain(r"[Flow](http://example.org) in $\mathrm{m}^3$ or m³") == "flowinm3orm3"
