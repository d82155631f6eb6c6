import json
import re
from functools import cache
from itertools import pairwise

import pytest
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st

from pincite import Footnote, load
from pincite.chunking import Chunk, chunk, get_tokenizer
from pincite.chunking.context import document_title
from pincite.chunking.hub import DEFAULT_MODEL, model_file
from pincite.chunking.tokens import encoder, read_tokenizer
from pincite.loader.model.formulas import Formula
from tests.documents import Builder
from tests.indexes import write_pdf
from tests.pdfs import PROSE, Pdf
from tests.work import calls_made

GPT2 = "openai-community/gpt2"


@cache
def gpt2_encoding():
    """A real tiktoken encoding, from a vocabulary that the model hub has."""
    vocabulary = json.loads(model_file(GPT2, ["tokenizer.json"]).read_bytes())["model"]["vocab"]
    visible = [byte for byte in range(256) if chr(byte).isprintable() and chr(byte) != " "]
    hidden = [byte for byte in range(256) if byte not in visible]
    byte_of = {chr(byte): byte for byte in visible} | {chr(256 + n): byte for n, byte in enumerate(hidden)}
    special = {"<|endoftext|>": vocabulary.pop("<|endoftext|>")}
    ranks = {bytes(byte_of[character] for character in token): rank for token, rank in vocabulary.items()}
    pattern = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
    return tiktoken.Encoding("gpt2-test", pat_str=pattern, mergeable_ranks=ranks, special_tokens=special)


@cache
def encode_with(model):
    return gpt2_encoding().encode_ordinary if model == "tiktoken" else encoder(read_tokenizer(model))


def test_a_word_added_to_a_vocabulary_is_counted_in_any_case():
    vocabulary = read_tokenizer(DEFAULT_MODEL)
    vocabulary.add_tokens(["XQZT"])
    (only,) = chunk(Builder().paragraph("The XQZT and the xqzt.").document(), tokenizer=vocabulary)
    assert only.tokens == len(encoder(vocabulary)(only.embed_text))


def squeezed(text):
    return re.sub(r"[\s|]", "", text)


WORDS = [
    *PROSE[0].split(),
    "<|endoftext|>",
    "[SEP]",
    "水道局の報告。",
    "é̂",
    "👩‍🔧",
    "12,345.67",
    "x" * 150,
    "Stop.",
    "\x1c",
]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=60).map(lambda words: " ".join(["A", *words]))
short_texts = st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join)
steps = st.one_of(
    st.tuples(st.just("heading"), texts, st.integers(1, 4)),
    st.tuples(st.just("paragraph"), texts),
    st.tuples(st.just("paragraph"), st.text("水道局。報告", min_size=1, max_size=300)),
    st.tuples(st.just("items"), st.lists(texts, min_size=1, max_size=4)),
    st.tuples(
        st.just("table"), st.lists(st.lists(short_texts, min_size=3, max_size=3), min_size=1), short_texts
    ),
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(steps, max_size=10),
    st.sampled_from([16, 24, 64, 256]),
    st.sampled_from([0, 0, 0.1, 0.5]),
    st.sampled_from([DEFAULT_MODEL, GPT2, "tiktoken"]),
)
def test_chunks_fit_lose_nothing_and_cite_their_text(steps, max_tokens, overlap, tokenizer):
    builder = Builder()
    for name, *arguments in steps:
        getattr(builder, name)(*arguments)
    counter = gpt2_encoding() if tokenizer == "tiktoken" else tokenizer
    chunks = chunk(
        builder.document(), max_tokens=max_tokens, overlap=int(overlap * max_tokens), tokenizer=counter
    )

    for one in chunks:
        assert one.tokens == len(encode_with(tokenizer)(one.embed_text)) <= max_tokens
        assert one.embed_text.endswith(one.text)
        assert squeezed(one.text[one.repeated :]) in squeezed("".join(builder.under(one.locations)))
    fresh = "".join(one.text[one.repeated :] for one in chunks)
    assert squeezed(fresh) == squeezed("".join(text for _, _, text in builder.printed))
    assert len({one.id for one in chunks}) == len(chunks)


def test_chunks_follow_the_heading_tree():
    builder = Builder().heading("Supply").heading("Sources", 2).paragraph(*PROSE[:2])
    chunks = chunk(
        builder.heading("Storage", 2).paragraph(*PROSE[2:4]).heading("Bills").paragraph(*PROSE[7:]).document()
    )
    assert [one.headings for one in chunks] == [["Supply", "Sources"], ["Supply", "Storage"], ["Bills"]]
    assert (
        chunks[1].embed_text == f"Waterworks Manual > Supply > Storage\n\nStorage\n\n{PROSE[2]}\n\n{PROSE[3]}"
    )


def test_small_siblings_merge_and_no_heading_stands_alone():
    builder = Builder().heading("Valves")
    for name in ("Gate", "Ball", "Check"):
        builder.heading(name, 2).paragraph(f"The {name} valve is inspected every spring.")
    (only,) = chunk(builder.heading("Index").document())
    assert only.headings == ["Valves"]
    assert only.subheadings == ["Gate", "Ball", "Check", "Index"]


def test_cuts_fall_between_paragraphs_then_between_sentences():
    by_paragraph = chunk(Builder().paragraph(*PROSE).document(), max_tokens=128)
    assert [text for one in by_paragraph for text in one.text.split("\n\n")] == PROSE
    by_sentence = chunk(Builder().paragraph(" ".join(PROSE)).document(), max_tokens=128)
    assert len(by_sentence) > 2
    assert all(one.text.endswith(".") and one.text[0].isupper() and one.tokens > 30 for one in by_sentence)


def test_unspaced_text_is_cut_at_sentences():
    chunks = chunk(Builder().paragraph("水道局は毎年報告書を出します。" * 40).document(), max_tokens=64)
    assert len(chunks) > 5
    assert all(one.text.startswith("水道局") and one.text.endswith("。") for one in chunks)


def test_a_table_is_cut_between_rows_and_repeats_caption_and_header():
    rows = [["Pump", "Site", "Hours"], *([f"P{n}", "", f"{n}00"] for n in range(90))]
    builder = Builder().table(rows, caption="Table 1: Running hours")
    chunks = chunk(builder.document(), max_tokens=96)
    assert all(one.text.startswith("Table 1: Running hours\n\nPump | Site | Hours\nP") for one in chunks)
    assert [line for one in chunks for line in one.text.splitlines()[3:]] == [
        " | ".join(row) for row in rows[1:]
    ]
    last = chunks[-1]
    assert (last.pages, last.page_labels) == ([3], ["A-3"])
    assert [squeezed(row) for row in builder.under(last.locations)] == list(
        map(squeezed, last.text.splitlines()[3:])
    )


@pytest.mark.parametrize(("caption", "boxed"), [("Table 1: Hours", ["Table 1: Hours"]), (PROSE[0], [])])
def test_a_repeated_header_has_its_own_boxes_and_a_shortened_caption_has_none(caption, boxed):
    builder = Builder().table([["Pump", "Hours"], *([f"P{n}", f"{n}00"] for n in range(25))], caption=caption)
    last = chunk(builder.document(), max_tokens=96)[-1]
    assert last.text[: last.header_length].endswith("\n\nPump | Hours")
    assert builder.under(last.locations[: last.header_boxes]) == [*boxed, "Pump Hours"]
    own_rows = last.text[last.header_length :].replace(" | ", " ").strip().splitlines()
    assert builder.under(last.locations[last.header_boxes :]) == own_rows


def test_overlap_repeats_text_and_its_boxes():
    builder = Builder().paragraph(" ".join(PROSE))
    for before, after in pairwise(chunk(builder.document(), max_tokens=100, overlap=35)):
        repeated = after.text[: after.repeated]
        assert before.text.endswith(repeated)
        assert 0 < get_tokenizer().count(repeated) <= 35
        covered = " ".join(builder.under(after.locations))
        assert after.text in covered
        assert len(covered) < len(after.text) + 140


def test_adjacent_lines_are_one_box_on_each_page():
    (only,) = chunk(Builder().paragraph(" ".join(PROSE * 2)).document(), max_tokens=2000)
    assert [at.page for at in only.locations] == only.pages == [1, 2]


def test_contents_stay_out_and_furniture_comes_once():
    builder = Builder().heading("Treatment").paragraph(PROSE[0])
    for type in ("header", "footer", "watermark"):
        builder.paragraph("Draft", type=type)
    builder.paragraph("Treatment . . . . 1", type="contents")
    assert [one.text for one in chunk(builder.document())] == [f"Treatment\n\n{PROSE[0]}", "Draft"]


def test_ids_survive_an_edit_elsewhere_and_differ_between_files(tmp_path):
    def ids(source, first):
        builder = Builder().heading("One").paragraph(first, PROSE[1]).heading("Two").paragraph(*PROSE[2:4])
        return [one.id for one in chunk(builder.document(str(source)))]

    original, edited = ids(tmp_path / "a.pdf", PROSE[0]), ids(tmp_path / "x/../a.pdf", PROSE[5])
    assert original[0] != edited[0]
    assert original[1] == edited[1]
    assert not set(original) & set(ids(tmp_path / "x/a.pdf", PROSE[0]))


@pytest.mark.parametrize(
    ("stated", "heading", "title"),
    [
        ("Annual Review", "Pumps", "Annual Review"),
        ("Microsoft Word - draft3.docx", "Pumps", "Pumps"),
        ("0000796343-16-000224", "Pumps", "Pumps"),
        ("", None, "north works 2024"),
    ],
)
def test_title_comes_from_metadata_then_cover_then_name(stated, heading, title):
    builder = Builder().heading(heading) if heading else Builder()
    assert document_title(builder.paragraph(PROSE[0]).document("in/north_works_2024.pdf", stated)) == title


@pytest.mark.parametrize(
    ("stated", "title"),
    [
        ("The Datasheet Archive Search Engine", "North Works Limited"),
        ("UNITED STATES SECURITIES AND EXCHANGE COMMISSION", "North Works Limited"),
        ("Water of the Town", "Water of the Town"),
        ("Reser", "North Works Limited"),
    ],
)
def test_boilerplate_and_an_unrelated_stated_title_name_no_document(stated, title):
    builder = Builder().heading("UNITED STATES").heading("FORM 10-K").heading("North Works Limited")
    assert document_title(builder.paragraph(*PROSE, *PROSE).document("a.pdf", stated)) == title


def test_a_heading_after_text_of_its_size_is_no_title():
    document = Builder().paragraph(" ".join(PROSE[:2])).heading("Disclaimers").document("north_works.pdf", "")
    for element in document.elements:
        element.font_size = 9
    assert document_title(document) == "north works"


def test_a_telling_file_name_joins_the_title():
    (only,) = chunk(Builder().paragraph(PROSE[0]).document("north_works_2024.pdf", "Annual Review"))
    assert only.embed_text.startswith("Annual Review (north works 2024)\n\n")


def test_json_reads_back():
    (only,) = chunk(Builder().heading("Rain").paragraph(PROSE[0]).document())
    assert Chunk.from_dict(json.loads(json.dumps(only.to_dict()))) == only


def test_work_grows_in_proportion():
    counted = []
    tokenizer = get_tokenizer()
    spy = type(tokenizer)(lambda text: counted.append(len(text)) or tokenizer.count(text))
    builder = Builder().paragraph("word " * 20_000 + "end").table([["Pump", "Hours"]] * 5_000)
    chunk(builder.document(), tokenizer=spy)
    assert sum(counted) < 4 * sum(len(text) for _, _, text in builder.printed)


@pytest.mark.parametrize("sizes", [{"max_tokens": 8}, {"overlap": 200}, {"overlap": -1}])
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(ValueError, match="must be"):
        chunk(Builder().document(), **sizes)


def test_two_pdfs_given_as_bytes_share_no_id(tmp_path):
    pdfs = [write_pdf(tmp_path / "a.pdf", ["Sources", other]).read_bytes() for other in ("Leaks", "Drought")]
    first, second = (chunk(load(data))[0] for data in pdfs)
    assert first.embed_text == second.embed_text and first.id != second.id


def test_arguments_of_the_wrong_kind_are_told_what_is_wanted():
    with pytest.raises(TypeError, match=r"pincite\.load returns, not str"):
        chunk("report.pdf")
    with pytest.raises(TypeError, match=r"Tokenizer\(count=function\)"):
        get_tokenizer(len)


def with_formulas(count):
    text = " ".join(f"Meter {n} loses $x_{{{n}}}. Y$ a day." for n in range(count))
    document = Builder().paragraph(text).document()
    (paragraph,) = document.elements
    paragraph.formulas = [
        Formula(match[1], "xn.Y", 1, paragraph.bbox, start=match.start())
        for match in re.finditer(r"\$(.*?)\$", text)
    ]
    return document


def with_footnotes(count):
    raised = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
    markers = [str(n).translate(raised) for n in range(count)]
    builder = Builder().paragraph(" ".join(f"Meter {n} was read.{markers[n]}" for n in range(count)))
    (paragraph,) = builder.elements
    for n in range(count):
        at = paragraph.text.index(f".{markers[n]}")
        page = next(line.page for line in paragraph.lines if line.end > at)
        place = {"page": page, "bbox": paragraph.bbox, "id": n + 2, "linked_id": paragraph.id}
        builder.elements.append(Footnote(type="footnote", text=f"Note {n}.", marker=str(n), **place))
    return builder.document()


@pytest.mark.parametrize(
    ("make", "whole"), [(with_formulas, "$x_{400}. Y$ a day."), (with_footnotes, "read.⁴⁰⁰\n\nNote 400.")]
)
def test_work_grows_in_proportion_to_the_formulas_and_notes_of_a_paragraph(make, whole):
    assert any(whole in one.text for one in chunk(make(600)))
    assert calls_made(chunk, make(1200)) < 4 * calls_made(chunk, make(400))


@pytest.mark.parametrize(
    ("lengths", "ending"),
    [
        ([30, 30, 30, 30], ("element", "limit")),
        ([30, 30, 30, 8], ("element", "short rest")),
        ([40, 95], ("element", "boundary")),
    ],
)
def test_a_chunk_knows_why_it_ends(lengths, ending):
    """Each paragraph has so many words, in sentences of five or fewer."""
    pdf = Pdf()
    texts = [
        " ".join("end." if n % 5 == 4 or n == size - 1 else "Word" for n in range(size)) for size in lengths
    ]
    pdf.page().prose(100, *texts)
    chunks = chunk(pdf.load(), max_tokens=120)
    assert (chunks[0].ending, chunks[-1].ending) == (ending, ("document", ""))
