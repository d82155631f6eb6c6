"""The `mcp` command. Its heavy imports wait until it runs."""

from typing import Any

from pincite.cli import main
from pincite.cli.options import GivenPaths, optional_paths_argument
from pincite.cli.syncing import embedder_option, index_option, open_index, sync_options
from pincite.cli.watching import Watcher


@main.command()
@optional_paths_argument
@index_option
@embedder_option
@sync_options
def mcp(paths: GivenPaths, location: str, embedder: str | None, **options: Any) -> None:
    """Let an assistant read the index, over MCP. With PATHs, sync and follow those, and offer only them."""
    from pincite.agents.tools import Tools
    from pincite.mcp import Server

    with open_index(location, embedder, create=bool(paths)) as index:
        watcher = Watcher(index, paths, options)
        # A link to a file is indexed under its own path or its target's.
        scope = [one for path in paths for one in (path.absolute(), path.resolve())] or None
        tools = Tools(index, files=scope, password=options["password"], state=watcher.remark)
        with watcher.in_background():
            Server(tools).run()
