import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pincite import DownloadError
from pincite.chunking.hub import DEFAULT_MODEL, ENGLISH_MODEL, MULTILINGUAL_MODEL, model_file
from pincite.indexing import EmbedderError, Index
from pincite.indexing.models.embedders import load_embedder
from pincite.indexing.models.rerankers import load_reranker
from tests.indexes import write_pdf
from tests.indexing.http_servers import serving
from tests.pdfs import PROSE


def model_folder(folder, configs=()):
    """The default model's weights in a folder, with other settings."""
    (folder / "1_Pooling").mkdir(parents=True)
    (folder / "model.onnx").symlink_to(model_file(DEFAULT_MODEL, ["onnx/model_quantized.onnx"]))
    (folder / "tokenizer.json").symlink_to(model_file(DEFAULT_MODEL, ["tokenizer.json"]))
    for name, values in dict(configs).items():
        (folder / name).write_text(json.dumps(values))
    return str(folder)


def test_a_vector_does_not_depend_on_its_batch():
    embedder = load_embedder()
    assert embedder.embed_documents(PROSE[:3])[1] == embedder.embed_query(PROSE[1])
    assert np.linalg.norm(embedder.embed_query("pump")) == pytest.approx(1)


def test_the_multilingual_model_gives_the_cosines_on_its_model_card():
    embedder = load_embedder(MULTILINGUAL_MODEL)
    queries = ["What is the tallest mountain in Japan?", "ドイツの首都はどこですか？"]
    passage = "富士山は、静岡県と山梨県にまたがる活火山で、標高3776.12 mで日本最高峰の独立峰である。"
    cosines = np.array(embedder.embed_documents(queries)) @ embedder.embed_query(passage)
    assert cosines == pytest.approx([0.8869, 0.7534], abs=0.005)


def test_granites_english_model_finds_the_answer():
    embedder = load_embedder(ENGLISH_MODEL)
    cosines = np.array(embedder.embed_documents(PROSE)) @ embedder.embed_query("How are leaks found?")
    assert np.argmax(cosines) == 5


def test_a_damaged_copy_of_a_safetensors_model_is_one_line(tmp_path):
    for name in ("config.json", "tokenizer.json"):
        (tmp_path / name).symlink_to(model_file(MULTILINGUAL_MODEL, [name]))
    with model_file(MULTILINGUAL_MODEL, ["model.safetensors"]).open("rb") as whole:
        (tmp_path / "model.safetensors").write_bytes(whole.read(100_000))
    with pytest.raises(EmbedderError, match=r"model\.safetensors: damaged"):
        load_embedder(str(tmp_path))


def test_prefixes_and_limit_come_from_the_models_files(tmp_path):
    configs = {
        "sentence_bert_config.json": {"max_seq_length": 64},
        "config_sentence_transformers.json": {"prompts": {"query": "ask: ", "document": "tell: "}},
    }
    name, plain = model_folder(tmp_path / "model", configs), load_embedder()
    assert load_embedder(name).embed_query("pump") == plain.embed_query("ask: pump")
    assert load_embedder(name).embed_documents(["pump"]) == [plain.embed_query("tell: pump")]
    with Index(tmp_path / "index", embedder=name) as index:
        index.sync(write_pdf(tmp_path / "a.pdf", ["Filters"]))
    with Index(tmp_path / "index") as index:
        assert 40 < max(hit.chunk.tokens for hit in index.search("coal")) <= 62


def test_pooling_comes_from_the_files_or_the_family(tmp_path):
    stated = model_folder(tmp_path / "model", {"1_Pooling/config.json": {"pooling_mode_cls_token": True}})
    vectors = [
        load_embedder(name).embed_query("pump") for name in (stated, model_folder(tmp_path / "bge-small"))
    ]
    assert vectors[0] == vectors[1] != load_embedder().embed_query("pump")
    assert load_embedder(model_folder(tmp_path / "e5-small")).embed_query("a") == load_embedder().embed_query(
        "query: a"
    )


@pytest.mark.parametrize(
    ("name", "config", "step"),
    [
        (
            "1_Pooling/config.json",
            {"pooling_mode_lasttoken": True, "pooling_mode_cls_token": False},
            "lasttoken",
        ),
        ("1_Pooling/config.json", {"pooling_mode": "max"}, "max"),
        (
            "1_Pooling/config.json",
            {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": True},
            "cls_token and",
        ),
        (
            "modules.json",
            [{"type": f"sentence_transformers.models.{n}"} for n in ("Pooling", "Dense")],
            "Dense",
        ),
    ],
)
def test_pooling_that_cannot_be_done_is_refused(tmp_path, name, config, step):
    with pytest.raises(EmbedderError, match=f"its pooling .*{step}.*use sentence-transformers:"):
        load_embedder(model_folder(tmp_path / "model", {name: config}))


def test_a_folder_without_a_model_is_one_line(tmp_path):
    with pytest.raises(DownloadError, match=r"has no .*model\.onnx.*sentence-transformers:"):
        load_embedder(str(tmp_path))
    (tmp_path / "model.onnx").write_text("junk")
    (tmp_path / "tokenizer.json").symlink_to(model_file(DEFAULT_MODEL, ["tokenizer.json"]))
    with pytest.raises(EmbedderError, match="not a model"):
        load_embedder(str(tmp_path))


def test_the_default_reranker_prefers_the_answer():
    try:
        rerank = load_reranker()
    except DownloadError as error:
        pytest.skip(str(error))
    assert np.argmax(rerank("How are leaks found?", PROSE)) == 5


def split_weights(folder):
    """The files of the default model as a large one has them, with its weights beside its graph."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.optimized_model_filepath = str(folder / "model.onnx")
    options.add_session_config_entry(
        "session.optimized_model_external_initializers_file_name", "model.onnx_data"
    )
    onnxruntime.InferenceSession(model_file(DEFAULT_MODEL, ["onnx/model_quantized.onnx"]), options)
    files = {f"onnx/{name}": (folder / name).read_bytes() for name in ("model.onnx", "model.onnx_data")}
    return files | {"tokenizer.json": model_file(DEFAULT_MODEL, ["tokenizer.json"]).read_bytes()}


def test_a_hub_model_with_its_weights_apart_loads_and_keeps_its_revision(tmp_path):
    load_embedder()  # which turns ONNX Runtime's telemetry off
    first, second = "1" * 40, "2" * 40
    commits = {first: split_weights(tmp_path), second: {"onnx/model.onnx": b"another model"}}
    latest = [first]

    def hub(request):
        revision, _, name = request.path.partition("/resolve/")[2].partition("/")
        commit = latest[0] if revision == "main" else revision
        if name not in commits.get(commit, {}):
            return 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}, b""
        data = commits[commit][name]
        return 200, {"X-Repo-Commit": commit, "ETag": hashlib.sha256(data).hexdigest()}, data

    def search(cache, *arguments):
        command = [Path(sys.executable).with_name("pincite"), "search", "disinfection", *arguments]
        variables = os.environ | {"HF_ENDPOINT": url, "HF_HUB_CACHE": str(tmp_path / cache)}
        return subprocess.check_output(command, cwd=tmp_path, env=variables, text=True)

    write_pdf(tmp_path / "a.pdf", ["Billing", "Chlorine"])
    with serving(hub) as url:
        hits = search("one machine", "a.pdf", "--embedder", "works/large")
        assert hits.startswith("1. a.pdf, page 2")
        latest[0] = second
        assert search("another machine") == hits
