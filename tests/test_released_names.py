"""Every name that the docs of 0.1.0 show still imports from where they show it. Only add to these lists."""

import pkgutil

import pytest

NAMES = {
    "pincite": """
        Annotation Box Caption Cell Change ChangedFileError Chunk CrashError DamagedPdfError Document
        DownloadError Element EmptyFileError Field Footnote FormTable Heading Hit Image Index
        LabelNotFoundError LimitError Limits Link ListBlock ListItem LoadError Location NotPdfError
        PageRangeError PasswordError PinciteError Region Report Row Table UnreadPageError UnreadableFileError
        WriteError annotated_pdf chunk convert_many diff find_pdfs highlight_pdf highlight_png inspect load
        load_many read_forms to_top_left
    """,
    "pincite.chunking": "Tokenizer",
    "pincite.indexing": """
        ClusterError EmbedderError IndexFormatError IndexLockedError StorageError SyncReport sync_on_ray
    """,
    "pincite.langchain": "PinciteEmbeddings PinciteLoader PinciteParser PinciteRetriever locations",
    "pincite.loader": "ocr_available",
    "pincite.server": "create_app",
    "pincite:Chunk": "from_dict highlight_pdf highlight_png to_dict",
    "pincite:Document": """
        above below by_page content find highlight_pdf highlight_png left_of region right_of tables to_dict
        to_html to_json to_markdown to_text
    """,
    "pincite:FormTable": "rejects rows select to_csv to_jsonl to_sql",
    "pincite:Hit": "highlight_pdf highlight_png snippet to_dict",
    "pincite:Index": "chunks close files get remove search sync widen",
    "pincite:Table": "data grid to_csv to_dataframe to_dicts to_json",
}


@pytest.mark.parametrize("place", NAMES)
def test_a_released_name_is_where_its_docs_show_it(place):
    owner = pkgutil.resolve_name(place)
    assert [name for name in NAMES[place].split() if not hasattr(owner, name)] == []
