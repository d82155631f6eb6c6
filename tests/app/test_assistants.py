"""The agent tools, through the MCP SDK's client and through LangChain."""

import asyncio
import re
import sys

import pytest
from mcp import Client, StdioServerParameters

import pincite
from pincite.agents.langchain import langchain_tools
from pincite.agents.tools import Tools
from tests.commands import EXAMPLES


def test_an_assistant_searches_reads_views_and_cites_over_mcp(tmp_path):
    arguments = ["mcp", str(EXAMPLES), "--index", str(tmp_path / "index"), "--embedder", "none"]
    server = StdioServerParameters(
        command=sys.executable, args=["-c", "from pincite.cli import main; main()", *arguments]
    )

    async def converse():
        async with asyncio.timeout(120), Client(server) as client:

            async def ask(tool, **arguments):
                (content,) = (await client.call_tool(tool, arguments)).content
                return content.text if content.type == "text" else content

            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["files", "outline", "read", "search", "view", "cite", "evidence"]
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
    assert ask("view", file="paper.pdf", page=2)[0]["mime_type"] == "image/png"
    assert "pages 1 to" in ask("view", file="paper.pdf", page=99)


def test_no_tool_reaches_a_file_outside_its_filter(index):
    ask, theirs = asker(index, where={"customer": "acme"}), index.search("London plane")[0].chunk
    assert "paper" not in ask("files") + ask("search", query="London plane cooled")
    assert ask("cite", quote="London plane cooled the pavement most").startswith("Not found")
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
