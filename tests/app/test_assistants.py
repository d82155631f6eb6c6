"""The agent tools, through the MCP SDK's client and through LangChain."""

import asyncio
import base64
import io
import os
import re
import sys

import httpx
import numpy as np
import pymupdf
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client
from PIL import Image

import pincite
from pincite.agents.langchain import langchain_tools
from pincite.agents.tools import Tools
from tests.commands import EXAMPLES
from tests.pdfs import Pdf
from tests.servers import AUTHORIZATION, serving


def test_an_assistant_searches_reads_views_and_cites_over_mcp(tmp_path):
    arguments = ["mcp", str(EXAMPLES), "--index", str(tmp_path / "index"), "--embedder", "none"]
    server = StdioServerParameters(
        command=sys.executable,
        args=["-c", "from pincite.cli import main; main()", *arguments],
        env=dict(os.environ),
    )

    async def converse():
        async with asyncio.timeout(120), Client(server) as client:

            async def ask(tool, **arguments):
                content, *_ = (await client.call_tool(tool, arguments)).content
                return content.text if content.type == "text" else content

            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["files", "outline", "read", "search", "find", "view", "cite", "evidence"]
            while "[The index is" in (listed := await ask("files")):
                await asyncio.sleep(0.1)
            assert [line.split(" | ")[0] for line in listed.splitlines()] == [
                "form.pdf",
                "paper.pdf",
                "report.pdf",
            ]
            found = await ask("search", query="London plane cooled the pavement", k=1)
            file, hit = re.match(r"\[(\S+), p\. \S+, id ([\w-]+)", found).groups()
            assert "13.2" in await ask("read", file=file, id=hit)
            assert (await ask("view", file=file, id=hit)).mime_type == "image/png"
            assert (await ask("cite", quote="cooled the pavement most, by 13.2")).startswith(
                "Exact: paper.pdf, page 2"
            )
            missed = await ask("cite", quote="cooled the pavement most, by 14.2")
            assert missed.startswith("Not found") and "by 13.2" in missed and "number: 14.2" in missed
            refused = await client.call_tool("read", {"file": __file__})
            assert refused.is_error and "no file is named" in refused.content[0].text

    asyncio.run(converse())


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with pincite.Index(tmp_path_factory.mktemp("index"), embedder=None) as index:
        for customer, name in ("acme", "report.pdf"), ("bolt", "paper.pdf"):
            index.add((EXAMPLES / name).read_bytes(), f"{customer}/{name}", metadata={"customer": customer})
        yield index


def asker(index, **scope):
    tools = {tool.name: tool for tool in langchain_tools(index, **scope)}
    return lambda tool, **arguments: tools[tool].invoke(arguments)


def test_a_file_is_read_in_parts_that_keep_to_the_budget_and_lose_nothing(index):
    ask = asker(index)
    whole, parts, start = ask("read", file="report", max_tokens=20_000), [], 0
    while start is not None:
        parts.append(ask("read", file="report", start=start, max_tokens=200))
        start = int(more[1]) if (more := re.search(r"start=(\d+)]$", parts[-1])) else None
    assert len(parts) > 5 and all(part.startswith("[page ") and len(part) < 1400 for part in parts)
    assert set(whole.splitlines()) <= {line for part in parts for line in part.splitlines()}
    header = re.search(r"\[table, id \d+] (.*Cost.*)", whole)[1]
    assert all(header in part for part in parts if part.count(" | ") > 20 and "Road" in part)


def test_the_ids_of_an_outline_lead_to_its_sections(index):
    ask = asker(index)
    section = re.search(r"3.2 Species \(id (\d+), p. 2, \d+ tokens", ask("outline", file="paper.pdf"))[1]
    text = ask("read", file="paper.pdf", id=section)
    assert "London plane cooled" in text and "Introduction" not in text
    assert text == ask("read", file="paper.pdf", id="Species")
    assert ask("view", file="paper.pdf", pages=2)[0]["mime_type"] == "image/png"
    assert "pages 1 to" in ask("view", file="paper.pdf", pages=99)


def test_no_tool_reaches_a_file_outside_its_filter(index):
    ask, theirs = asker(index, where={"customer": "acme"}), index.search("London plane")[0].chunk
    assert "paper" not in ask("files") + ask("search", query="London plane cooled")
    assert ask("cite", quote="London plane cooled the pavement most").startswith("Not found")
    assert ask("find", words="London plane", file="*") == "Occurrences: 0. Files: 0."
    assert "paper.pdf" not in ask("evidence", claim="London plane cooled the pavement most")
    for tool in "outline", "read", "view":
        assert "no file is named" in ask(tool, file=theirs.source)
    assert "London" not in ask("read", file="report.pdf", id=theirs.id)
    assert asker(index, where={"customer": "nobody"})("search", query="London plane") == "Nothing found."


def test_files_of_one_name_are_told_apart_by_the_fewest_folders(tmp_path):
    with pincite.Index(tmp_path, embedder=None) as index:
        for folder, name in ("2022", "report.pdf"), ("2023", "paper.pdf"):
            index.add((EXAMPLES / name).read_bytes(), f"acme/filings/{folder}/q4.pdf")
        ask = asker(index)
        assert ask("search", query="London plane").startswith("[2023/q4.pdf, ")
        assert "could be 2022/q4.pdf, 2023/q4.pdf" in ask("outline", file="q4.pdf")
        assert "Species" in ask("outline", file="filings/2023/q4.pdf")


def test_a_model_gets_only_the_files_that_match_exactly(tmp_path):
    with pincite.Index(tmp_path, embedder=None) as index:
        for name in ("acme/deal.pdf", "globex/acme/deal.pdf"):
            index.add(EXAMPLES / "form.pdf", name, metadata={"customer": name.partition("/")[0]})
        assert [line.split(" | ")[0] for line in Tools(index, files="acme/*").files().splitlines()] == [
            "deal.pdf"
        ]
        with pytest.raises(pincite.PinciteError, match=r"^a name in `files` fits several files[^/]*$"):
            Tools(index, files="deal.pdf").files()
        with pytest.raises(ValueError, match="no file has the metadata key"):
            Tools(index, where={"custmer": {"$ne": "globex"}}).files()


def test_serve_offers_the_tools_over_http_behind_its_token(index):
    async def converse(url):
        async with (
            create_mcp_http_client(AUTHORIZATION) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            assert all(
                not tool.input_schema["additionalProperties"] for tool in (await client.list_tools()).tools
            )
            found = await client.call_tool("find", {"words": "1134000"})
            assert "report.pdf: 1, on p." in found.content[0].text
            picture, label = (await client.call_tool("view", {"file": "paper", "pages": 2})).content
            assert picture.mime_type == "image/png" and label.text.startswith("paper, page 2 of")
            refused = await client.call_tool("read", {"file": "paper", "page": 2})
            assert refused.is_error and "`page`" in refused.content[0].text
            assert (await client.call_tool("erase", {})).is_error

    with serving(index) as url, httpx.Client(base_url=url, trust_env=False) as plain:
        asyncio.run(converse(f"{url}/mcp"))
        assert plain.post("/mcp").status_code == 401
        assert plain.post("/mcp", headers=AUTHORIZATION | {"Sec-Fetch-Site": "cross-site"}).status_code == 403


@pytest.mark.parametrize(
    ("tool", "arguments", "told"),
    [
        ("read", {"file": "paper", "page": 2}, "`read` takes file, id, pages, start, max_tokens"),
        ("search", {"query": "plane", "files": "report.pdf"}, "`files`: Unexpected"),
        ("search", {"query": "plane", "k": "many"}, "`k`: Input should be a valid integer"),
        ("search", {"query": "plane", "types": ["tables"]}, "choose from heading"),
        ("find", {}, "`words`: Missing"),
        ("files", {"start": -1}, "`start`"),
        ("view", {"file": "paper", "pages": 0}, "count from 1"),
    ],
)
def test_a_wrong_argument_is_an_error_that_the_model_is_told(index, tool, arguments, told):
    (called,) = [one for one in langchain_tools(index) if one.name == tool]
    message = called.invoke({"type": "tool_call", "id": "1", "name": tool, "args": arguments})
    assert message.status == "error" and told in message.content and "\n" not in message.content


def test_search_takes_globs_and_filters_and_says_when_there_is_more(index):
    ask = asker(index)
    first, second = (ask("search", query="water", file="ACME/*", k=1, start=start) for start in (0, 1))
    both = ask("search", query="water", file="rep*.pdf", k=2, mode="keyword")
    assert first.endswith("start=1]") and first.splitlines()[0] != second.splitlines()[0]
    assert first.splitlines()[0] in both and second.splitlines()[0] in both
    tables = ask("search", query="plane", types="table", heading="Species")
    assert tables.count("[paper.pdf") == 1 and " | " in tables.partition("\n")[2] and "More" not in tables


@pytest.fixture(scope="module")
def accounts(tmp_path_factory):
    """Its table runs over pages 2 and 3, and page 4 is a tall scan of noise."""
    pdf = Pdf()
    page = pdf.page()
    for y, title in (90, "Consolidated Balance Sheets"), (300, "Note 3 Balance Sheet Components"):
        page.prose(page.heading(y, title), "The pumps and the mains are carried at cost. " * 6)
    for first in 0, 40:
        rows = [
            [f"Pump {number}", "1,200,000", "7,000,000", "streaming"] for number in range(first, first + 40)
        ]
        pdf.page().table(40, [["Item", "North", "South", "Note"], *rows])
    noise = np.random.default_rng(0).integers(0, 256, (1500, 500, 3), np.uint8)
    Image.fromarray(noise).save(scan := io.BytesIO(), "JPEG")
    with pymupdf.open(stream=pdf.to_bytes()) as whole:
        tall = whole.new_page(width=1000, height=3000)
        tall.insert_image(tall.rect, stream=scan.getvalue())
        data = whole.tobytes()
    with pincite.Index(tmp_path_factory.mktemp("accounts"), embedder=None) as index:
        index.add(data, "accounts.pdf", ocr="off")
        yield asker(index)


def test_find_gives_the_total_the_counts_and_every_occurrence_in_parts(accounts):
    first = accounts("find", words="Streaming")
    assert first.startswith("Occurrences: 80. Files: 1.\naccounts.pdf: 80, on p. 2 (40), 3 (40)\n")
    rest = accounts("find", words="Streaming", start=int(re.search(r"start=(\d+)]$", first)[1]))
    assert re.findall(r"Pump (\d+)", first + rest) == [str(number) for number in range(80)]


def test_a_name_that_fits_several_sections_lists_them(accounts):
    choices = accounts("read", file="accounts", id="balance sheet")
    assert "Consolidated Balance Sheets (id" in choices and "Note 3 Balance Sheet Components (id" in choices
    assert "carried at cost" in accounts("read", file="accounts", id="balance sheets")


def test_an_unread_page_is_named_where_it_matters(accounts):
    for tool, arguments in [
        ("read", {"file": "accounts", "pages": "4"}),
        ("find", {"words": "herons"}),
        ("search", {"query": "herons"}),
        ("cite", {"quote": "herons"}),
    ]:
        assert "page 4 unread" in accounts(tool, **arguments)
    assert "unread" not in accounts("read", file="accounts", pages=1)


def test_a_view_is_one_labelled_page_within_the_limits_of_clients(accounts):
    table = re.search(r"table, id (\d+)", accounts("read", file="accounts", pages=2))[1]
    for arguments, label in (
        ({"pages": 4}, "page 4 of 4"),
        ({"id": table}, f"2 of 4. {table} is on pages 2-3"),
    ):
        picture, text = accounts("view", file="accounts", **arguments)
        image = Image.open(io.BytesIO(base64.b64decode(picture["base64"])))
        assert max(image.size) <= 2000 and len(picture["base64"]) < 1_000_000 and label in text["text"]
        assert picture["mime_type"] == image.get_format_mimetype()
