"""The command that shows an index in the browser. Its heavy imports wait until it runs."""

import os
import socket
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from pincite.cli import main
from pincite.cli.options import (
    GivenPaths,
    flag,
    optional_paths_argument,
)
from pincite.cli.syncing import embedder_option, index_option, open_index, sync_options
from pincite.cli.watching import REMEMBERED, Watcher
from pincite.loader.export.escaping import for_terminal
from pincite.loader.model.errors import PinciteError, system_cause


def _checked_origins(context: click.Context, option: click.Parameter, urls: tuple[str, ...]) -> list[str]:
    origins = [url.rstrip("/") for url in urls]
    for origin in origins:
        parts = urlsplit(origin)
        if not parts.netloc or parts.path or "*" in origin:
            raise click.BadParameter(f"{origin!r} is no origin such as http://localhost:5173")
    return origins


@main.command()
@optional_paths_argument
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free one."
)
@flag("--open", "opens", help="Open the page in the browser.")
@click.option(
    "--allow-origin",
    "origins",
    metavar="URL",
    multiple=True,
    callback=_checked_origins,
    help="Let your own front end at this origin use the API. Repeatable.",
)
@index_option
@embedder_option
@sync_options
def serve(
    paths: GivenPaths,
    port: int,
    opens: bool,
    origins: list[str],
    location: str,
    embedder: str | None,
    **reading: Any,
) -> None:
    """Search the index on a local web page, and see each hit on its page. Syncs and follows any PATHs."""
    import uvicorn

    from pincite.indexing.storage.records import own_path
    from pincite.server import create_app, sign_in_link
    from pincite.server.security import HOST
    from pincite.server.tokens import TOKEN_VARIABLE, token_file

    _check_paths(paths)
    with _listening(HOST, port) as listener, open_index(location, embedder, create=bool(paths)) as index:
        app = create_app(index, password=reading["password"], origins=origins)
        url = f"http://{HOST}:{listener.getsockname()[1]}/"
        app.state.credentials.on_sign_in = lambda: click.echo(
            f"A browser has signed in. For another, open {sign_in_link(app, url)}", err=True
        )
        watcher = Watcher(index, paths, reading)
        app.state.sync_state = lambda: watcher.state
        app.state.sync_problems = watcher.problems
        app.state.sync_file = partial(index.sync, embed=False, **reading | REMEMBERED)
        app.state.is_embedding = True
        followed = [own_path(str(path)) for path in paths]
        app.state.advice = replace(app.state.advice, followed=followed, options=_lasting_options())
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
        with suppress(KeyboardInterrupt), ExitStack() as cleanup:
            cleanup.enter_context(watcher.in_background())
            watcher.wait_for_a_short_sync()
            if watcher.has_failed:
                raise click.exceptions.Exit(1)
            if not os.environ.get(TOKEN_VARIABLE):
                click.echo(f"The token for programs is in {for_terminal(str(token_file(index)))}", err=True)
            click.echo(f"Pincite is at {sign_in_link(app, url)} (Ctrl-C stops it)", err=True)
            if opens:
                click.launch(cleanup.enter_context(_redirect_page(sign_in_link(app, url))).as_uri())
            uvicorn.Server(config).run([listener])


def _lasting_options() -> list[object]:
    """Those to give again in another run. The password is a secret, and the index remembers how to read."""
    context = click.get_current_context()
    words = list(context.meta.get("flags", []))
    for name in ("include", "embedder", "workers"):
        if value := context.params.get(name):
            words += [f"--{name}", value]
    return words


def _check_paths(paths: Sequence[Path]) -> None:
    """A mistyped path would otherwise leave an empty index behind, and be served."""
    for path in paths:
        try:
            path.stat()
        except OSError as error:
            raise PinciteError(f"{path}: {system_cause(error)}") from error


@contextmanager
def _redirect_page(link: str) -> Iterator[Path]:
    """A private file that leads to the link, as any account can read the browser's command line."""
    with tempfile.TemporaryDirectory(prefix="pincite-") as folder:
        page = Path(folder, "open.html")
        page.write_text(f'<!DOCTYPE html><meta http-equiv="refresh" content="0;url={link}">')
        yield page


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise PinciteError(f"port {port}: {cause}; choose another with --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or each answer waits some 40 ms
    return listener
