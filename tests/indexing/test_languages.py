"""An index suits the language of its files without being told."""

import logging

import pymupdf
import pytest

from pincite import DownloadError
from pincite.chunking.hub import DEFAULT_MODEL, MULTILINGUAL_MODEL
from pincite.indexing import EmbedderError, Index
from pincite.indexing.models.embedders import EARLIER_ALIASES
from pincite.indexing.storage.languages import language_of
from pincite.indexing.storage.sink import SETTINGS
from pincite.indexing.sync import settings
from tests.commands import run
from tests.indexes import TOPICS, WordEmbeddings, ids_in_chroma, write_pdf

LEASE = {
    "Miete": "Die Miete ist bis zum dritten Werktag auf das Konto der Vermieterin zu überweisen.",
    "Tiere": "Hunde und Katzen dürfen nur mit einer schriftlichen Erlaubnis gehalten werden.",
    "Fristen": "Bei den Verträgen für die Häuser gilt eine Frist von drei Monaten zum Ende des Jahres.",
}
PETS = "Kann ich ein Haustier mitbringen?"


def write_lines(path, lines):
    with pymupdf.open() as pdf:
        for line in lines:
            pdf.new_page().insert_htmlbox((72, 200, 520, 400), f"<p>{line}</p>")
        pdf.save(path)
    return path


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "The die is cast in Los Angeles, and sent to La Paz by de Vries."),
        ("de", LEASE["Fristen"]),
        ("fr", "Le loyer est payable au début du mois, et les charges sont comprises."),
        ("es", "El contrato se renueva por un año si las partes no dicen lo contrario."),
        ("pt", "O contrato é renovado por um ano, se uma das partes não o denunciar."),
        ("nl", "De huur wordt voor het begin van de maand op een rekening betaald."),
        ("uk", "Препарат приймають під час їжі або після неї, якщо це призначив лікар."),
        ("ru", "Договор продлевается на год, если стороны не заявили о его расторжении или отказе."),
        ("xx", "診療報酬の算定方法について定める。"),
        ("", "Invoice 10439 Washers 12 Bolts 40 Total 52"),
    ],
)
def test_a_texts_language_is_told(language, text):
    assert language_of([text]) == language


def test_a_new_index_picks_its_embedder_by_most_of_its_text_and_says_which(tmp_path):
    write_pdf(tmp_path / "docs/a.pdf", ["Filters"])
    write_pdf(tmp_path / "docs/b.pdf", LEASE)
    result = run("search", PETS, tmp_path / "docs", "--index", tmp_path / "index")
    assert f"the new index uses the multilingual embedder, {MULTILINGUAL_MODEL}" in result.stderr
    assert "Hunde" in result.stdout.partition("\n2. ")[0]
    with Index(tmp_path / "index") as index:
        assert "Hunde" in index.search("May I keep a pet?")[0].chunk.text
        assert not index.search(PETS)[0].is_weak
        assert all(hit.is_weak for hit in index.search("Wie backe ich ein Brot mit Sauerteig?"))
        assert index.sync(tmp_path / "docs").embedded == 0


def test_a_little_foreign_text_changes_nothing(tmp_path, caplog):
    write_pdf(tmp_path / "docs/a.pdf", {"Miete": LEASE["Miete"]})
    write_pdf(tmp_path / "docs/b.pdf", TOPICS)
    with Index(tmp_path / "index") as index:
        index.sync(tmp_path / "docs", embed=False)
        assert index.settings.embedder == DEFAULT_MODEL
    assert not [record for record in caplog.records if record.levelno > logging.INFO]


def test_without_the_multilingual_model_a_new_index_takes_the_english_one(tmp_path, monkeypatch, caplog):
    def longest_passage(name, revision):
        if name == MULTILINGUAL_MODEL:
            raise DownloadError("out of reach")
        return 256

    monkeypatch.setattr(settings, "longest_passage", longest_passage)
    with Index(tmp_path / "index") as index:
        index.add(write_pdf(tmp_path / "a.pdf", LEASE))
        assert index.settings.embedder == DEFAULT_MODEL
    assert "out of reach" in caplog.text and "--reembed multilingual" in caplog.text


def test_an_index_that_has_turned_foreign_names_the_command_that_mends_it(tmp_path, caplog):
    files = write_pdf(tmp_path / "a.pdf", ["Filters"]), write_pdf(tmp_path / "b.pdf", LEASE)
    with Index(tmp_path / "index") as index:
        for file in files:
            index.add(file)
            file.unlink()
        assert all(hit.is_weak for hit in index.search("Wie backe ich ein Brot mit Sauerteig?"))
        (warning,) = (record.message for record in caplog.records if record.levelno > logging.INFO)
        result = run(*warning.partition(": pincite ")[2].split())
        assert (result.exit_code, result.stderr) == (0, f"Chunks embedded: {len(index.chunks())}.\n")
        assert index.settings.embedder == MULTILINGUAL_MODEL
        assert "Hunde" in index.search(PETS, mode="vector")[0].chunk.text
        assert ids_in_chroma(tmp_path / "index") == sorted(chunk.id for chunk in index.chunks())


def test_reembedding_changes_the_vectors_length_and_nothing_if_the_embedder_fails(tmp_path):
    broken = WordEmbeddings("broken")
    broken.embed_query = lambda text: 1 / 0
    with Index(tmp_path / "index", embedder=None) as index:
        index.sync(write_pdf(tmp_path / "a.pdf", ["Filters", "Chlorine"]))
        assert index.reembed(WordEmbeddings()) == 2
        with pytest.raises(ZeroDivisionError):
            index.reembed(broken)
        assert index.search("crushed coal", mode="vector")[0].chunk.pages == [1]
        assert index.reembed("default") == 2
        assert index.search("disinfection", mode="vector")[0].chunk.pages == [2]
        assert index.sync(tmp_path / "a.pdf").unchanged


def test_an_earlier_index_keeps_the_model_that_multilingual_meant(tmp_path):
    earlier = EARLIER_ALIASES["multilingual"]
    with Index(tmp_path / "index", embedder=None) as index:
        index._store.set(SETTINGS, {"embedder": earlier})
    with Index(tmp_path / "index", embedder="multilingual") as index:
        assert index.settings.embedder == earlier
    with pytest.raises(EmbedderError, match="--reembed"):
        Index(tmp_path / "index", embedder=MULTILINGUAL_MODEL)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    write_pdf(folder / "de.pdf", LEASE)
    write_lines(folder / "fr.pdf", ["Les baux sont résiliés par une lettre, et le dépôt est rendu."])
    write_lines(folder / "es.pdf", ["Las obligaciones del inquilino se cumplen con el pago de la renta."])
    write_lines(folder / "ru.pdf", ["Условия договоров не меняются, если о том не сказано в приложении."])
    write_lines(folder / "en.pdf", ["The Hausers and their friend Vertragen live in a house by the sea."])
    with Index(folder / "index", embedder=None) as index:
        index.sync(folder)
        yield index


@pytest.mark.parametrize(
    ("query", "file", "marked"),
    [
        ("Vertrag", "de", "Verträgen"),
        ("Wo ist das Haus?", "de", "Häuser"),
        ("résiliation", "fr", "résiliés"),
        ("obligación", "es", "obligaciones"),
        ("договором", "ru", "договоров"),
    ],
)
def test_words_are_stemmed_in_each_files_own_language(mixed, query, file, marked):
    (hit,) = mixed.search(query)
    assert hit.chunk.source.endswith(f"{file}.pdf")
    assert {text for text, is_match in hit.snippet() if is_match} == {marked}
    assert not hit.is_weak
